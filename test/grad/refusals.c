/* What has no derivative is refused by name, but only if the loss depends on an input through it.
 */
#include "gradients.h"

SUITE(refused_gradients);

#define RAW                                                                                        \
    "__global__ void k(double *to, const double *from) { to[threadIdx.x] = 2 * "                   \
    "from[threadIdx.x]; }"

static nd_array x, y;
static const char *source;

static void begin(void) { x = given(nd_f64, ND_EXTENT(4)), y = local(nd_f64, ND_EXTENT(4)); }

/* Each of these leaves in `y` what depends on `x`. */
#define REFUSED(name, words, ...)                                                                  \
    static void name(const nd_type *real) {                                                        \
        (void)real, begin();                                                                       \
        __VA_ARGS__;                                                                               \
        gives(y);                                                                                  \
    }                                                                                              \
    Test(refused_gradients, name) { check_refused(name, words); }

static nd_status launch_raw(nd_view to, nd_view from) {
    static nd_kernel kernel;
    if (!kernel.handle_) kernel = kernel_of(RAW);
    return nd_launch(kernel, ND_EXTENT(1), ND_EXTENT(4), 0, to, from);
}

static nd_array on_host(nd_view from) {
    const nd_array copy = field_in(ND_MANAGED, from.type, from.extent);
    OK(nd_copy(copy, from));
    return copy;
}

static void replay_copy(void) {
    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    OK(nd_copy(y, x));
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    OK(nd_replay(recording));
    OK(nd_recording_free(recording));
}

static void square_by_pointer(void) {
    const nd_array own = on_host(x);
    double *values = nd_host_data(own);
    values[1] *= values[1];
    OK(nd_copy(y, own));
}

/* No call comes between the array's last use and the write. */
static void square_by_old_pointer(void) {
    const nd_array own = field_in(ND_MANAGED, nd_f64, x.extent);
    double *values = nd_host_data(own);
    OK(nd_copy(own, x));
    OK(nd_wait(ND_DEFAULT_QUEUE));
    values[1] *= values[1];
    OK(nd_copy(y, own));
}

/* The values happen to be there already, so no comparison would show the write. */
static void copy_between_pointers(void) {
    const nd_array from = on_host(x), to = field_in(ND_MANAGED, nd_f64, x.extent);
    cr_assert(nd_host_data(to) && nd_host_data(nd_const(from)));
    OK(nd_copy(y, to));
}

static void copy_through_a_variable(void) {
    const nd_kernel kernel =
        kernel_of("__constant__ double table[4];\n"
                  "__global__ void k(double *to) { to[threadIdx.x] = table[threadIdx.x]; }");
    OK(nd_kernel_set(kernel, "table", x));
    OK(nd_launch(kernel, ND_EXTENT(1), ND_EXTENT(4), 0, y));
}

static void copy_as_bits(void) {
    const nd_array bits = local(nd_i64, x.extent), more = local(nd_i64, x.extent);
    OK(nd_copy(bits, nd_reinterpret_as(x, nd_i64)));
    OK(nd_copy(more, bits));
    OK(nd_copy(y, nd_reinterpret_as(more, nd_f64)));
}

static void take_a_second_derivative(void) {
    const nd_array loss = local(nd_f64, ND_SCALAR);
    const nd_tape inner = nd_tape_begin(&x, 1);
    OK(nd_reduce_eval(loss, ND_SUM, "a * b", x, x));
    OK(nd_copy(y, gradient_by(inner, loss, x)));
}

static void square_on_the_host(void) {
    double values[4];
    OK(nd_read(x, values, sizeof values));
    values[1] *= values[1];
    OK(nd_write(y, values, sizeof values));
}

REFUSED(a_round_trip, "nd_write, which has no derivative: it followed an nd_read",
        square_on_the_host())
REFUSED(a_raw_kernel, "nd_launch of k, which has no derivative: give it one with nd_tape_rule",
        OK(launch_raw(y, x)))
REFUSED(raw_pointers, "a raw kernel that took pointers", double *to = nd_data(nd_const(y)),
        *from = nd_data(nd_const(x));
        OK(nd_launch(kernel_of(RAW), ND_EXTENT(1), ND_EXTENT(4), 0, to, from)))
REFUSED(a_variable, "nd_launch of k", copy_through_a_variable())
REFUSED(a_sort, "nd_sort,", OK(nd_copy(y, x)), OK(nd_sort(y)))
REFUSED(a_selection, "nd_select,", OK(nd_copy(y, keep(nd_select(x, x)))))
REFUSED(a_product, "nd_scan with ND_PRODUCT", OK(nd_scan(y, ND_PRODUCT, x, 0)))
REFUSED(two_things, "nd_sort or nd_launch of k", OK(launch_raw(y, x)), OK(nd_sort(y)))
REFUSED(a_replay, "nd_replay", replay_copy())
REFUSED(another_queue, "nd_copy, which has no derivative: it ran on another queue",
        OK(nd_copy(nd_on(y, keep_queue(nd_queue_create(NULL))), x)))
REFUSED(a_pointer, "a write through nd_host_data", square_by_pointer())
REFUSED(a_device_pointer, "a write through nd_data", OK(nd_copy(y, x)), nd_data(y))
REFUSED(an_old_pointer, "a write through a pointer", square_by_old_pointer())
REFUSED(two_pointers, "a write through nd_host_data", copy_between_pointers())
REFUSED(a_second_name, "over the same memory as another",
        OK(nd_copy(y, keep(nd_wrap(nd_data(nd_const(x)), nd_f64, x.extent, NULL, NULL)))))
REFUSED(bits, "the bits of floats", copy_as_bits())
REFUSED(a_gradient, "nd_backward, which", take_a_second_derivative())
REFUSED(a_library, "my_solver", contents(x), OK(nd_tape_refuse(y, "my_solver")))

Test(refused_gradients, a_loss_that_the_host_has_worked_out) {
    const nd_array input = field(nd_f64, ND_EXTENT(4)), loss = field(nd_f64, ND_SCALAR);
    const nd_tape tape = nd_tape_begin(&input, 1);
    double total = 0;
    OK(nd_read_reduce(input, ND_SUM, nd_f64, &total));
    OK(nd_write(loss, &total, sizeof total));
    OK(nd_tape_end(tape));
    FAILS(nd_backward(tape, loss), ND_ERR_UNSUPPORTED, "numbers that the host has read");
    OK(nd_tape_free(tape));
}

static void logged(const nd_type *real) {
    (void)real, begin();
    double number = 0;
    OK(nd_read_reduce(x, ND_SUM, nd_f64, &number));
    OK(nd_get(x, ND_INDEX(1), &number, sizeof number));
    OK(nd_write(y, (double[]){1, 2, 3, 4}, 4 * sizeof number));
    contents(x);
    OK(nd_eval(y, "a * b", x, y));
    gives(y);
}

Test(refused_gradients, nothing_that_is_only_logged) { check_gradient(logged); }

static void through_the_host(const nd_type *real) {
    begin();
    const nd_array host = field_in(ND_HOST, real, x.extent);
    OK(nd_copy(host, x));
    OK(nd_copy(y, host));
    gives(y);
}

Test(refused_gradients, another_device) {
    require_gpus(1);
    check_refused(through_the_host, "another queue");
}

static void run_source(const nd_type *real) {
    (void)real, begin();
    OK(nd_for_each(kernel_of(source), x.extent, y, nd_const(x), local(nd_i32, ND_SCALAR),
                   nd_const(local(nd_f16, x.extent))));
    gives(y);
}

static void check_kernel(const char *body, const char *words) {
    char *text = keep_memory(1024);
    snprintf(text, 1024, "void k(nd::index<1> i, auto y, auto x, auto n, auto h) {\n%s }", body);
    source = text;
    check_refused(run_source, words);
}

Test(refused_gradients, kernels_that_would_lose_a_derivative) {
    check_kernel("auto s = nd::rng(1, i).uniform(); s += x[i]; y[i] = s + *&h[i];", "<source>:2");
    check_kernel("long bits = *(const long *)&x[i]; y[i] = bits;",
                 "no_gradient_through_a_pointer_cast");
}

Test(refused_gradients, kernels_that_depend_on_the_order_of_threads) {
    check_kernel("int slot = nd::atomic_add(&n(), 1); y(slot) = *&x[i];",
                 "uses what an atomic returns");
    check_kernel("nd::atomic_max(&y(0), *&x[i]);", "an atomic other than atomic_add");
}

static void store_halves(const nd_type *real) {
    const nd_array half = local(nd_f16, ND_EXTENT(4));
    OK(nd_for_each(kernel_of("void k(auto i, auto h, auto x) { h[i] = x[i]; }"), half.extent, half,
                   given(real, half.extent)));
    y = local(real, half.extent);
    OK(nd_eval(y, "a", half));
    gives(y);
}

Test(refused_gradients, halves_in_a_kernel) { check_refused(store_halves, "argument 1 holds f16"); }

/* ---- The same things, where they do not matter */

static void beside_the_point(const nd_type *real) {
    begin();
    const nd_array noise = local(real, x.extent), seen = local(real, x.extent),
                   forcing = field_in(ND_MANAGED, real, x.extent);
    for (int step = 0; step < 2; step++) {
        /* The results are not used, or are overwritten. */
        OK(launch_raw(seen, x));
        OK(nd_copy(y, x)), OK(nd_sort(y));
        /* These do not come from the inputs, though a kernel may have written to them. */
        OK(nd_linspace(seen, 0, 1));
        OK(launch_raw(noise, seen)), OK(nd_sort(noise));
        double *values = nd_host_data(forcing);
        for (int i = 0; i < 4; i++) values[i] = i + step;
        OK(nd_eval(y, "a * b", x, forcing));
        OK(nd_eval(x, "a * b", y, noise));
    }
    gives(x);
}

Test(refused_gradients, nothing_that_the_loss_does_not_pass_through) {
    check_gradient(beside_the_point);
}

static void marked_by_a_kernel(const nd_type *real) {
    begin();
    static nd_kernel kernel;
    if (!kernel.handle_)
        kernel = kernel_of("void k(auto i, auto x, auto noise) { x[i] *= *&noise[i]; }");
    const nd_array noise = local(real, x.extent);
    OK(nd_linspace(noise, 2, 1));
    for (int step = 0; step < 2; step++) {
        OK(nd_for_each(kernel, x.extent, x, noise));
        OK(nd_sort(noise));
    }
    gives(x);
}

Test(refused_gradients, nothing_that_a_kernel_only_could_have_written) {
    check_gradient(marked_by_a_kernel);
}

/* ---- Rules */

static void with_rules(const nd_type *real) {
    static const char raw[] =
        "__global__ void k(double *x, const double *w, const int *shift, double by) {\n"
        "    x[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x] * w[threadIdx.x] * by + *shift; }\n"
        "__global__ void back(const double *x, const double *w, const int *, double by, double "
        "*dx,\n"
        "                     double *dw) {\n"
        "    const int i = threadIdx.x;\n"
        "    dw[i] += dx[i] * x[i] * x[i] * by, dx[i] *= 2 * x[i] * w[i] * by; }\n";
    static const char each[] =
        "void k(auto i, auto y, auto x) { memcpy(&y[i], &x[i], 8); }\n"
        "void back(auto i, auto, auto, auto dy, auto dx) { dx[i] += dy[i], dy[i] = 0; }\n";
    static nd_kernel kernels[2];
    for (int i = 0; i < 2 && !kernels[1].handle_; i++) {
        const nd_kernel backward = nd_kernel_from_source(i ? each : raw, "back", NULL);
        OK(nd_tape_rule(kernels[i] = kernel_of(i ? each : raw), backward));
        FAILS(nd_tape_rule(backward, kernels[i]), ND_ERR_ARGUMENT, "its own derivative");
        OK(nd_kernel_free(backward));
    }
    x = given(real, ND_EXTENT(4)), y = given(real, x.extent);
    for (int step = 0; step < 2; step++)
        OK(nd_launch(kernels[0], ND_EXTENT(1), ND_EXTENT(4), 0, x, y, local(nd_i32, ND_SCALAR),
                     1.5));
    OK(nd_for_each(kernels[1], x.extent, y, x));
    gives(x), gives(y);
}

Test(refused_gradients, nothing_that_has_a_rule) { check_gradient(with_rules); }

Test(refused_gradients, a_rule_that_does_not_compile_is_named) {
    const nd_kernel forward = kernel_of(RAW);
    OK(nd_tape_rule(forward, kernel_of("__global__ void k(int) {}")));
    x = field(nd_f64, ND_EXTENT(4)), y = field(nd_f64, x.extent);
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_launch(forward, ND_EXTENT(1), ND_EXTENT(4), 0, y, x));
    OK(nd_tape_end(tape));
    FAILS(nd_backward(tape, nd_project(y, 0, 0)), ND_ERR_COMPILE,
          "the derivative of nd_launch of k");
    OK(nd_tape_free(tape));
}
