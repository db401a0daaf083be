#include "jit/launch.h"

#include "core/handle.h"
#include "jit/globals.h"
#include "runtime/submit.h"

#include <stdatomic.h>

typedef struct job {
    ndi_launch launch;
    uint64_t program;            /* The handle that keeps the code loaded, or 0. */
    const ndi_variant *borrower; /* The variant, if it has loans. */
} job;

static nd_status run(const ndi_backend *backend, ndi_stream stream, void *context) {
    const job *own = context;
    if (!own->borrower) return backend->launch(stream, &own->launch);
    nd_status status = ndi_move_loans(stream, own->borrower, false);
    if (!status) status = backend->launch(stream, &own->launch);
    return status ? status : ndi_move_loans(stream, own->borrower, true);
}

static size_t padded(size_t bytes) { return (bytes + 15) & ~(size_t)15; }

/* One block: the job, the pointers to its arguments, and their values. */
static void *copy_job(const void *original) {
    const job *own = original;
    const ndi_launch *launch = &own->launch;
    size_t values = padded(sizeof *own + (size_t)launch->arg_count * sizeof(void *)),
           total = values;
    for (int i = 0; i < launch->arg_count; i++) total += padded((size_t)launch->arg_bytes[i]);
    job *copy = malloc(total);
    if (!copy) return NULL;
    *copy = *own;
    copy->launch.args = (void **)(copy + 1);
    copy->launch.arg_bytes = NULL;
    for (int i = 0; i < launch->arg_count; values += padded((size_t)launch->arg_bytes[i++]))
        copy->launch.args[i] =
            memcpy((char *)copy + values, launch->args[i], (size_t)launch->arg_bytes[i]);
    if (own->program) ndi_handle_retain(own->program);
    return copy;
}

static void release_job(void *copy) {
    const job *own = copy;
    if (own->program) ndi_handle_release(own->program);
    free(copy);
}

static const ndi_command_kind kind = {.run = run, .copy = copy_job, .release = release_job};

nd_status ndi_submit_aside(const ndi_program *program, const ndi_call *call, ndi_queue *queue,
                           const ndi_launch *launch) {
    return ndi_submit(queue,
                      (ndi_command){&kind, &(job){*launch, program->handle, NULL}, program->name},
                      call->operand_count, call->operands);
}

nd_status ndi_submit_launch(ndi_program *program, ndi_variant *variant, int entry,
                            const ndi_call *call, ndi_queue *queue, const ndi_launch *launch) {
    const unsigned *threads = launch->grid.threads;
    atomic_store_explicit(&program->entry, entry, memory_order_relaxed);
    atomic_store_explicit(&program->threads, (int)(threads[0] * threads[1] * threads[2]),
                          memory_order_relaxed);
    atomic_store_explicit(&program->dynamic_bytes, launch->grid.shared_bytes, memory_order_relaxed);
    atomic_store_explicit(&program->unlaunched, NULL, memory_order_relaxed);
    atomic_store_explicit(&program->latest, variant, memory_order_release);
    ndi_variant *runner = variant->runner ? variant->runner : variant;
    job own = {*launch, program->handle, runner->loans.size ? runner : NULL};
    own.launch.function = &runner->entries[entry];
    own.launch.name = program->name;
    return ndi_submit(queue, (ndi_command){&kind, &own, program->name}, call->operand_count,
                      call->operands);
}
