/* Extends the library from outside its sources, as a new part of it would. Each scenario prints
 * "passed". It is linked with the static library, for the internal names. */
#include "core/error.h"
#include "core/handle.h"
#include "jit/built_in.h"
#include "jit/kernel.h"
#include "jit/styles/caller.h"
#include "jit/styles/domain.h"
#include "jit/styles/strips.h"
#include "ops/arguments.h"
#include "ops/views.h"
#include "runtime/submit.h"

enum { COUNT = 1 << 16 };

#define REQUIRE(condition) ND_CHECK((condition) ? ND_OK : nd_report(ND_ERR_ARGUMENT, #condition))

static int32_t last_of(nd_view view) {
    int32_t last = 0;
    ND_CHECK(nd_get(view, ND_INDEX(COUNT - 1), &last, sizeof last));
    return last;
}

/* ---- A command. It stands for a call into a library, whose plan lies outside the job. */

typedef struct planned {
    ndi_copy_plan *plan;
} planned;

static int plans_kept;

static nd_status run_plan(const ndi_backend *backend, ndi_stream stream, void *job) {
    return backend->copy(stream, ((planned *)job)->plan);
}

static void *keep_plan(const void *job) {
    planned *copy = malloc(sizeof *copy + sizeof *copy->plan);
    if (!copy) return NULL;
    copy->plan = memcpy(copy + 1, ((const planned *)job)->plan, sizeof *copy->plan);
    plans_kept++;
    return copy;
}

static void drop_plan(void *copy) {
    plans_kept--;
    free(copy);
}

static nd_status mirror(nd_view to, nd_view from) {
    static const ndi_command_kind kind = {.run = run_plan, .copy = keep_plan, .release = drop_plan};
    NDI_ENTER(__func__);
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, nd_flip(from, 0));
    if (!status) {
        ndi_copy_plan plan = ndi_plan_copy(&opened.at[0].layout, &opened.at[1].layout);
        status = ndi_submit(opened.at->queue, (ndi_command){&kind, &(planned){&plan}, "by plan"}, 2,
                            opened.at);
    }
    return ndi_close_views(&opened, status);
}

static void try_command(nd_view a, nd_view b) {
    const nd_queue queue = nd_queue_create(NULL);
    ND_CHECK(nd_fill(nd_project(a, 0, 0), 7));
    ND_CHECK(mirror(nd_on(b, queue), a));
    REQUIRE(last_of(b) == 7 && plans_kept == 0);

    ND_CHECK(nd_fill(nd_project(a, 0, 0), 8));
    ND_CHECK(nd_record_begin(queue));
    ND_CHECK(mirror(nd_on(b, queue), a));
    const nd_recording recording = nd_record_end(queue);
    REQUIRE(last_of(b) == 7 && plans_kept == 1);
    ND_CHECK(nd_replay(recording));
    REQUIRE(last_of(b) == 8);
    ND_CHECK(nd_recording_free(recording));
    REQUIRE(plans_kept == 0);
    ND_CHECK(nd_queue_free(queue));
}

/* ---- A style, which hands a user's function twice its index */

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    static const ndi_lead twice = {"int64_t", "nd_twice", "const int64_t nd_twice = 2 * nd_i[0];"};
    ndi_print_caller(out, program, signature, &twice);
    ndi_print_strips(out, program);
}

static void try_style(nd_view a) {
    static const ndi_style style = {.writes_views = true,
                                    .print_head = ndi_print_caller_head,
                                    .print_entry = print_entry,
                                    .find_entries = ndi_find_strips,
                                    .run = ndi_run_on_domain,
                                    .shape_grid = ndi_shape_strips};
    const nd_kernel kernel =
        nd_kernel_from_source("void k(auto i, int64_t twice, auto a) { a[i] = twice; }", "k", NULL);
    const nd_arg argument = ND_ARG(a);
    ndi_arguments opened;
    ndi_call call;
    ndi_program *program = NULL;
    ND_CHECK(ndi_acquire_kernel(kernel, &program));
    ND_CHECK(ndi_open_program(program, &style, 1, &argument, &opened));
    ndi_start_call(&call, &style);
    ndi_pass_arguments(&call, &opened);
    ND_CHECK(ndi_close_arguments(&opened, ndi_run(opened.program, &call, opened.queue,
                                                  &(ndi_shape){.rank = 1, .dim = a.extent.dim})));
    ndi_handle_release(kernel.handle_);
    REQUIRE(last_of(a) == 2 * (COUNT - 1));
    ND_CHECK(nd_kernel_free(kernel));
}

/* ---- Jobs, whose fields count by name and not by place */

NDK_JOB(one_order, each, NDK_CONSTANT(tens), NDK_CONSTANT(units), NDK_VALUE(int, hundreds),
        NDK_VIEW(to));
NDK_JOB(another_order, each, NDK_VIEW(to), NDK_VALUE(int, hundreds), NDK_CONSTANT(units),
        NDK_CONSTANT(tens));
NDK_JOB(misspelt, each, NDK_VIEW(to), NDK_VALUE(int, hundreds), NDK_CONSTANT(unit),
        NDK_CONSTANT(tens));

static nd_status run_digits(ndi_job job, const ndi_operand *to) {
    static ndi_program program = {
        .source =
            "namespace ops { template <class Job> ND_FN void digits(auto i, const Job &job) {\n"
            "job.to[i] = 100 * job.hundreds + 10 * Job::tens + Job::units; } }",
        .function = "ops::digits",
        .path = "<ndcuda>",
        .built_in = true};
    return ndi_run_job(&program, job, to->queue, 1, to->layout.dim);
}

static bool is_refused(nd_status status, const char *words) {
    return status && strstr(nd_last_error(), words);
}

static void try_job(nd_view a) {
    ndi_operand to;
    ND_CHECK(ndi_open(&a, NDI_WRITE, &to));
    ND_CHECK(run_digits(NDI_JOB(one_order, .hundreds = 1, .tens = 2, .units = 3, .to = to), &to));
    REQUIRE(last_of(a) == 123);
    ND_CHECK(
        run_digits(NDI_JOB(another_order, .hundreds = 4, .tens = 5, .units = 6, .to = to), &to));
    REQUIRE(last_of(a) == 456);
    REQUIRE(is_refused(run_digits(NDI_JOB(misspelt, .to = to), &to), "units"));
    REQUIRE(is_refused(run_digits(NDI_JOB(one_order, .tens = 1), &to), "`to`"));
    REQUIRE(is_refused(run_digits(NDI_JOB(one_order, .tens = 1 << 15, .to = to), &to), "`tens`"));
    REQUIRE(last_of(a) == 456);
    ndi_close(&to);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    const nd_array a = nd_field(nd_i32, ND_EXTENT(COUNT)), b = nd_field(nd_i32, ND_EXTENT(COUNT));
    if (strcmp(argv[1], "command") == 0)
        try_command(a, b);
    else if (strcmp(argv[1], "style") == 0)
        try_style(a);
    else
        try_job(a);
    ND_CHECK(nd_free(a));
    ND_CHECK(nd_free(b));
    puts("passed");
}
