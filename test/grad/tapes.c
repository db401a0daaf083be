/* The calls on tapes, and what a tape keeps. */
#include "gradients.h"
#include "scenario.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

SUITE(tapes);

static nd_array row_of(double first, double second) {
    return array_of(nd_f64, ND_EXTENT(2), (double[]){first, second});
}

/* The loss is the sum of the squares. */
static nd_tape squares(nd_view x, nd_view loss) {
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_reduce_eval(loss, ND_SUM, "a * b", x, x));
    OK(nd_tape_end(tape));
    return tape;
}

Test(tapes, refuse_bad_inputs) {
    const nd_array x = row_of(1, 2);
    FAILS(nd_tape_begin(&x, 0).status, ND_ERR_ARGUMENT, "0 inputs");
    FAILS(nd_tape_begin(NULL, 1).status, ND_ERR_ARGUMENT, "at NULL");
    FAILS(nd_tape_begin((nd_view[]){x, counting(ND_EXTENT(2))}, 2).status, ND_ERR_TYPE,
          "input 1 holds i32");
    FAILS(nd_tape_begin((nd_view[]){x, nd_on(x, keep_queue(nd_queue_create(NULL)))}, 2).status,
          ND_ERR_ARGUMENT, "another queue");
    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    FAILS(nd_tape_begin(&x, 1).status, ND_ERR_UNSUPPORTED, "a tape");
    OK(nd_recording_free(nd_record_end(ND_DEFAULT_QUEUE)));
}

Test(tapes, refuse_calls_out_of_turn_and_bad_losses) {
    const nd_array all = array_of(nd_f64, ND_EXTENT(2, 2), (double[]){1, 2, 3, 4}),
                   loss = field(nd_f64, ND_SCALAR), late = field(nd_f64, ND_SCALAR);
    const nd_view x = nd_project(all, 1, 0);
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_reduce(loss, ND_SUM, x));
    FAILS(nd_backward(tape, loss), ND_ERR_ARGUMENT, "call nd_tape_end first");
    OK(nd_tape_end(tape));
    FAILS(nd_tape_end(tape), ND_ERR_ARGUMENT, "ended already");
    FAILS(nd_gradient(tape, x).status, ND_ERR_ARGUMENT, "until nd_backward");
    FAILS(nd_backward(tape, x), ND_ERR_EXTENT, "want one number");
    FAILS(nd_backward(tape, counting(ND_SCALAR)), ND_ERR_TYPE, "a real float");
    OK(nd_reduce(late, ND_SUM, x));
    FAILS(nd_backward(tape, late), ND_ERR_ARGUMENT, "nothing wrote to the loss");
    OK(nd_backward(tape, loss));
    HOLDS(nd_gradient(tape, nd_flip(x, 0)), double, 1, 1);
    FAILS(nd_gradient(tape, all).status, ND_ERR_ARGUMENT, "not inside an input");
    FAILS(nd_gradient(tape, nd_project(nd_project(all, 0, 0), 0, 1)).status, ND_ERR_ARGUMENT,
          "inside");
    const nd_view gradient = nd_gradient(tape, x);
    OK(nd_tape_free(tape));
    FAILS(nd_fill(gradient, 0), ND_ERR_FREED, "");
    FAILS(nd_tape_free(tape), ND_ERR_FREED, "tape");
    OK(nd_tape_free((nd_tape){0}));
}

Test(tapes, leave_arrays_and_the_last_error_alone_and_run_again) {
    const nd_array x = row_of(1, 2), losses = row_of(0, 0), constant = field(nd_f64, ND_SCALAR);
    const nd_tape tape = nd_tape_begin(&x, 1);
    FAILS(nd_eval(x, "a * b", x, field(nd_f64, ND_EXTENT(3))), ND_ERR_EXTENT, "broadcast");
    OK(nd_eval(x, "a * b", x, x));
    OK(nd_reduce(nd_project(losses, 0, 0), ND_SUM, x));
    OK(nd_reduce_eval(nd_project(losses, 0, 1), ND_SUM, "a * b", x, x));
    OK(nd_fill(constant, 1));
    OK(nd_tape_end(tape));
    for (int round = 0; round < 2; round++) {
        OK(nd_backward(tape, nd_project(losses, 0, 0)));
        HOLDS(nd_gradient(tape, x), double, 2, 4);
        OK(nd_backward(tape, nd_project(losses, 0, 1)));
        HOLDS(nd_gradient(tape, x), double, 4, 32);
    }
    OK(nd_backward(tape, constant));
    HOLDS(nd_gradient(tape, x), double, 0, 0);
    HOLDS(x, double, 1, 4);
    HOLDS(losses, double, 5, 17);
    cr_assert(strstr(nd_last_error(), "broadcast"), "%s", nd_last_error());
    OK(nd_tape_free(tape));
}

Test(tapes, are_not_fooled_by_writes_after_the_end) {
    const nd_array x = nd_clone(row_of(1, 2)), loss = field(nd_f64, ND_SCALAR);
    nd_tape tape = squares(x, loss);
    OK(nd_fill(x, 5)), OK(nd_fill(loss, 0));
    OK(nd_backward(tape, loss));
    HOLDS(nd_gradient(tape, x), double, 2, 4);
    OK(nd_tape_free(tape));

    tape = squares(x, loss);
    OK(nd_backward(tape, loss));
    OK(nd_fill(x, 6));
    FAILS(nd_backward(tape, loss), ND_ERR_ARGUMENT,
          "nd_fill has written to an array that it needs");
    OK(nd_free(x));
    HOLDS(nd_gradient(tape, x), double, 10, 10);
    OK(nd_tape_free(tape));
}

Test(tapes, do_not_rely_on_memory_that_is_the_users) {
    double *values = malloc(2 * sizeof *values);
    cr_assert(values);
    values[0] = 1, values[1] = 2;
    const nd_array x = nd_wrap(values, nd_f64, ND_EXTENT(2), NULL, NULL),
                   loss = field_in(ND_HOST, nd_f64, ND_SCALAR);
    const nd_tape tape = squares(x, loss);
    values[0] = 7;
    OK(nd_free(x));
    free(values);
    OK(nd_backward(tape, loss));
    HOLDS(nd_gradient(tape, x), double, 2, 4);
    OK(nd_tape_free(tape));
}

Test(tapes, undo_a_write_that_came_from_another_queue_or_a_replay) {
    const nd_array x = row_of(1, 2), factor = row_of(3, 4), loss = field(nd_f64, ND_SCALAR);
    const nd_queue other = keep_queue(nd_queue_create(NULL));
    OK(nd_record_begin(other));
    OK(nd_fill(nd_on(factor, other), 9));
    const nd_recording recording = nd_record_end(other);
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_eval(x, "a * b", x, factor));
    OK(nd_fill(nd_on(factor, other), 5));
    OK(nd_reduce_eval(loss, ND_SUM, "a * b", x, factor));
    OK(nd_replay(recording));
    OK(nd_tape_end(tape));
    OK(nd_backward(tape, loss));
    HOLDS(nd_on(nd_gradient(tape, x), other), double, 15, 20);
    OK(nd_tape_free(tape));
    OK(nd_recording_free(recording));
}

static void *descend(void *start) {
    const nd_options own = {.queue = nd_queue_create(NULL)};
    const nd_array x = nd_allocate(nd_f64, ND_EXTENT(2), &own),
                   loss = nd_allocate(nd_f64, ND_SCALAR, &own);
    nd_status status = nd_fill(x, *(double *)start);
    for (int step = 0; step < 20 && !status; step++) {
        const nd_tape tape = nd_tape_begin(&x, 1);
        status = nd_reduce_eval(loss, ND_SUM, "a * b", x, x);
        if (!status) status = nd_tape_end(tape);
        if (!status) status = nd_backward(tape, loss);
        if (!status) status = nd_copy(x, nd_gradient(tape, x));
        nd_tape_free(tape);
    }
    if (!status) status = nd_get(x, ND_INDEX(1), start, sizeof(double));
    nd_free(x), nd_free(loss), nd_queue_free(own.queue);
    return status ? start : NULL;
}

Test(tapes, of_two_threads_do_not_mix) {
    double first = 1, second = 3;
    pthread_t other;
    void *failed = NULL;
    cr_assert(!pthread_create(&other, NULL, descend, &first));
    cr_assert(!descend(&second) && !pthread_join(other, &failed) && !failed);
    cr_assert(first == 1 << 20 && second == 3 << 20);
}

/* ---- Memory */

static double megabytes(void) {
    OK(nd_trim());
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1e6;
}

/* Each step is given two arrays of 4 MB to write to, and changes 8 kB of one. */
Test(tapes, keep_only_what_changes) {
    const int64_t count = on_gpu() ? 1 << 14 : 1 << 19;
    const nd_array x = field(nd_f64, ND_EXTENT(count)), factor = field(nd_f64, x.extent),
                   copy = field(nd_f64, x.extent), loss = field(nd_f64, ND_SCALAR);
    const nd_kernel scale = kernel_of(
        "void k(nd::index<1> i, auto x, auto by) { x(5 * i[0]) *= *&by[i] * x(5 * i[0]); }");
    OK(nd_fill(x, 1)), OK(nd_fill(factor, -1));
    OK(nd_for_each(scale, ND_EXTENT(0), x, factor));
    const nd_tape tape = nd_tape_begin(&x, 1);
    double before = 0;
    for (int step = 0; step < 22; step++) {
        if (step == 2) before = megabytes();
        OK(nd_for_each(scale, ND_EXTENT(1000), x, factor));
        OK(nd_copy(copy, x));
        OK(nd_free(nd_clone(copy)));
        OK(nd_fill(nd_slice(x, 0, 0, 1000, 5), step < 21 ? 1 : 0.5));
        OK(nd_fill(nd_slice(factor, 0, 0, 1000, 1), 2));
    }
    cr_assert(on_gpu() || megabytes() - before < 1.5, "%.1f MB", megabytes() - before);
    OK(nd_for_each(scale, ND_EXTENT(1000), x, factor));
    OK(nd_reduce(loss, ND_SUM, x));
    HOLDS(nd_slice(gradient_by(tape, loss, x), 0, 4, 3, 1), double, 1, 0, 1);
}

/* Steps of 4 units each and an array of 44, on a device that has about 64 to give. The host's unit
 * is larger, since malloc has reserves of 64 MB. */
static void run_short_of_memory(int steps, const char *words) {
    require_plain_malloc();
    setenv("CUDASIM_MEMORY_MB", "64", 1);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    if (on_gpu() && !getenv("CUDASIM")) cr_skip_test("needs a small device");
    const int64_t unit = on_gpu() ? 1 << 20 : 4 << 20;
    const nd_array x = field(nd_f64, ND_EXTENT(unit / 2)), loss = field(nd_f64, ND_SCALAR);
    OK(nd_eval(x, "a * b + 1", x, 1.0)); /* A compiler would not fit. */
    OK(nd_reduce(loss, ND_SUM, x));
    OK(nd_trim());
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/statm", getpid());
    const rlim_t used = strtoull(RUN("cat", path).out, NULL, 10) * getpagesize();
    cr_assert(on_gpu() || !setrlimit(RLIMIT_AS, &(struct rlimit){used + 64 * unit, RLIM_INFINITY}));

    const nd_tape tape = nd_tape_begin(&x, 1);
    for (int step = 0; step < steps; step++) OK(nd_eval(x, "a * b + 1", x, 1.0));
    field(nd_u8, ND_EXTENT(44 * unit));
    OK(nd_reduce(loss, ND_SUM, x));
    FAILS(nd_tape_end(tape), ND_ERR_MEMORY, words);
    FAILS(nd_backward(tape, loss), ND_ERR_MEMORY, "the tape has failed");
    OK(nd_tape_free(tape));
    HOLDS(loss, double, (steps + 1.0) * nd_size(x));
}

Test(tapes, fail_when_memory_runs_out_and_the_program_goes_on) {
    run_short_of_memory(30, "memory");
}
Test(tapes, give_way_to_the_programs_arrays) { run_short_of_memory(12, "gave up its memory"); }

static void sparse_changes(const nd_type *real) {
    static nd_kernel kernel;
    if (!kernel.handle_)
        kernel = kernel_of(
            "void k(nd::index<1> i, auto x, auto by) { x(5 * i[0]) *= *&by[i] * x(5 * i[0]); }");
    const nd_array x = given(real, ND_EXTENT(5000)), factor = given(real, x.extent);
    for (int step = 0; step < 3; step++) OK(nd_for_each(kernel, ND_EXTENT(100 + step), x, factor));
    gives(x);
}

Test(tapes, put_back_a_few_changed_words) { check_gradient(sparse_changes); }

STEP(tape) {
    const nd_array x = nd_clone(s->x),
                   loss = nd_allocate(nd_f32, ND_SCALAR, &(nd_options){.queue = nd_queue_of(s->x)});
    const nd_kernel kernel = nd_kernel_from_source(ADD_KERNEL, "k", NULL);
    const nd_tape tape = nd_tape_begin(&x, 1);
    nd_status status = tape.status ? tape.status : nd_for_each(kernel, x.extent, x, nd_const(s->y));
    if (!status) status = nd_reduce_eval(loss, ND_SUM, "a * b", x, x);
    if (!status) status = nd_tape_refuse(s->y, "nothing");
    if (!status) status = nd_tape_end(tape);
    if (!status) status = nd_backward(tape, loss);
    if (!status) status = nd_copy(s->y, nd_gradient(tape, x));
    nd_tape_free(tape);
    return freeing_kernel(kernel, freeing(x, freeing(loss, status)));
}

STEP(tape_rule) {
    (void)s;
    const nd_kernel forward = nd_kernel_from_source(ADD_KERNEL, "k", NULL),
                    backward = nd_kernel_from_source(ADD_KERNEL, "k", NULL);
    return freeing_kernel(forward, freeing_kernel(backward, nd_tape_rule(forward, backward)));
}
