#include "gradients.h"

enum { MOST_VALUES = 1 << 14, MOST_ARRAYS = 256, DIRECTIONS = 2 };

static struct {
    nd_array inputs, results, weights, loss;
    int64_t taken, stored;
    int count;
    nd_array locals[MOST_ARRAYS];
} now;

nd_array local(const nd_type *type, nd_extent extent) {
    cr_assert_lt(now.count, MOST_ARRAYS);
    OK((now.locals[now.count] = nd_field(type, extent)).status);
    return now.locals[now.count++];
}

/* A packed array's floats, as a row. */
static nd_view floats_of(nd_array array) {
    return nd_reinterpret_as(array, nd_type_alignment(array.type) == 8 ? nd_f64 : nd_f32);
}

static void convert(nd_view to, nd_view from) {
    OK(to.type == from.type ? nd_copy(to, from) : nd_eval(to, "a", from));
}

nd_array given(const nd_type *type, nd_extent extent) {
    const nd_array array = local(type, extent);
    const nd_view row = floats_of(array);
    convert(row, nd_section(now.inputs, ND_INDEX(now.taken), row.extent));
    now.taken += nd_size(row);
    return array;
}

void gives(nd_view view) {
    const nd_array packed = nd_clone(view);
    const nd_view row = floats_of(packed);
    convert(nd_section(now.results, ND_INDEX(now.stored), row.extent), row);
    now.stored += nd_size(row);
    OK(nd_free(packed));
}

static void work_out_loss(program *run, const nd_type *real) {
    now.taken = now.stored = 0;
    run(real);
    while (now.count > 0) OK(nd_free(now.locals[--now.count]));
    const nd_extent used = ND_EXTENT(now.stored);
    OK(nd_reduce_eval(now.loss, ND_SUM, "a * b", nd_section(now.results, ND_INDEX(0), used),
                      nd_const(nd_section(now.weights, ND_INDEX(0), used))));
}

static double *draw(double low, double high) {
    double *values = keep_memory(MOST_VALUES * sizeof *values);
    for (int i = 0; i < MOST_VALUES; i++)
        values[i] = low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
    return values;
}

static const double *start(void) {
    seed_random(8);
    const double *values = draw(0.2, 1.2);
    now.inputs = array_of(nd_f64, ND_EXTENT(MOST_VALUES), values);
    now.weights = array_of(nd_f64, ND_EXTENT(MOST_VALUES), draw(-1, 1));
    now.results = field(nd_f64, ND_EXTENT(MOST_VALUES));
    now.loss = field(nd_f64, ND_SCALAR);
    return values;
}

nd_array gradient_by(nd_tape tape, nd_view loss, nd_view input) {
    OK(nd_tape_end(tape));
    OK(nd_backward(tape, loss));
    const nd_array gradient = keep(nd_clone(nd_gradient(tape, input)));
    OK(nd_tape_free(tape));
    return gradient;
}

static const double *taped(program *run, const nd_type *real) {
    const nd_tape tape = nd_tape_begin(&now.inputs, 1);
    work_out_loss(run, real);
    return contents(gradient_by(tape, now.loss, now.inputs));
}

static double loss_at(program *run, const double *values, const double *way, double step) {
    double *moved = keep_memory(MOST_VALUES * sizeof *moved);
    for (int i = 0; i < MOST_VALUES; i++) moved[i] = values[i] + step * way[i];
    OK(nd_write(now.inputs, moved, MOST_VALUES * sizeof *moved));
    work_out_loss(run, nd_f64);
    return *(double *)contents(now.loss);
}

static const double *check_in_double(program *run, const double *values) {
    const double *gradient = taped(run, nd_f64), step = 1e-6;
    for (int round = 0; round < DIRECTIONS; round++) {
        const double *way = draw(-1, 1);
        double slope = 0, size = 0;
        for (int i = 0; i < MOST_VALUES; i++)
            slope += gradient[i] * way[i], size += gradient[i] * gradient[i];
        const double wanted =
            (loss_at(run, values, way, step) - loss_at(run, values, way, -step)) / (2 * step);
        cr_assert(size > 0 && fabs(slope - wanted) <= 1e-6 * sqrt(size),
                  "the tape gives %.12g, and differences give %.12g", slope, wanted);
    }
    return gradient;
}

void check_gradient(program *run) { check_in_double(run, start()); }

void check_in_both_precisions(program *run) {
    const double *values = start(), *wanted = check_in_double(run, values);
    OK(nd_write(now.inputs, values, MOST_VALUES * sizeof *values));
    const double *got = taped(run, nd_f32);
    double size = 0;
    for (int i = 0; i < MOST_VALUES; i++) size = fmax(size, fabs(wanted[i]));
    for (int i = 0; i < MOST_VALUES; i++)
        cr_assert(fabs(got[i] - wanted[i]) <= 2e-4 * size, "%d: %.9g in f32, and %.9g in f64", i,
                  got[i], wanted[i]);
}

void check_refused(program *run, const char *words) {
    start();
    const nd_tape tape = nd_tape_begin(&now.inputs, 1);
    work_out_loss(run, nd_f64);
    OK(nd_tape_end(tape));
    FAILS(nd_backward(tape, now.loss), ND_ERR_UNSUPPORTED, words);
    FAILS(nd_gradient(tape, now.inputs).status, ND_ERR_ARGUMENT, "no gradients");
    OK(nd_tape_free(tape));
}

nd_kernel kernel_in(const char *path, const char *function, const nd_type *real) {
    static struct made {
        const char *function;
        const nd_type *real;
        nd_kernel kernel;
    } all[32];
    struct made *own = all;
    while (own->function && (strcmp(own->function, function) != 0 || own->real != real)) own++;
    const char *const defines[] = {real == nd_f32 ? "real=float" : "real=double", NULL};
    if (!own->function)
        *own = (struct made){function, real,
                             keep_kernel(nd_kernel_from_file(
                                 path, function, &(nd_kernel_options){.defines = defines}))};
    return own->kernel;
}
