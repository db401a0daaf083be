/* Launches a kernel on ranges of items. A failed `assert` leaves the range that its thread was
 * running, and fails the launch. */
#include "core/error.h"
#include "cpu/cpu.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdatomic.h>

/* The first to fail in a launch. It points into the kernel's module. */
typedef struct assertion {
    _Atomic bool failed;
    const char *condition, *file;
    int line;
} assertion;

typedef struct way_out {
    jmp_buf place;
    assertion *first;
} way_out;

static _Thread_local way_out *current;

static void leave(const char *condition, const char *file, int line) {
    if (!current) return;
    assertion *first = current->first;
    if (!atomic_exchange(&first->failed, true))
        first->condition = condition, first->file = file, first->line = line;
    longjmp(current->place, 1);
}

void ndi_cpu_catch_assertions(void *library) {
    void (**handler)(const char *, const char *, int) = dlsym(library, "nd_failed_assert");
    if (handler)
        *handler = leave;
    else
        (void)dlerror();
}

typedef struct job {
    ndi_range_body *code;
    void **args;
    assertion *first;
} job;

static void run_range(const void *context, int64_t begin, int64_t end) {
    const job *whole = context;
    way_out own;
    own.first = whole->first;
    current = &own;
    if (!setjmp(own.place)) whole->code(whole->args, begin, end);
    current = NULL;
}

nd_status ndi_cpu_launch_items(const ndi_launch *launch) {
    assertion first = {0};
    job whole = {.args = launch->args, .first = &first};
    memcpy(&whole.code, &launch->function->code, sizeof whole.code);
    ndi_cpu_run(launch->function, &(ndi_work){run_range, &whole, launch->items,
                                              launch->weight > 0 ? launch->weight : 1, false});
    if (!first.failed) return ND_OK;
    return ndi_fail(ND_ERR_DEVICE, "%s:%d: assert(%s) failed, so the kernel's work is unfinished",
                    first.file, first.line, first.condition);
}
