/* The derivatives of whole-array operations. */
#include "gradients.h"

SUITE(gradients_of_operations);

static nd_array indices(nd_extent extent, const int32_t *values) {
    const nd_array array = local(nd_i32, extent);
    OK(nd_write(array, values, nd_size(array) * sizeof *values));
    return array;
}

static void expressions(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(4, 3)), row = given(real, ND_EXTENT(3)),
                   one = given(real, ND_SCALAR);
    OK(nd_eval(x, "a > 0.7f ? max(a, b) * c : exp(-a) / d + position[0] * b + float(e)", x, row,
               one, 2.5, indices(ND_EXTENT(3), (int32_t[]){1, 2, 3})));
    gives(x);
    /* Every value is read before any is written. */
    const nd_view flat = nd_view_as(x, ND_EXTENT(12));
    OK(nd_eval(nd_slice(flat, 0, 1, 11, 1), "a * b", nd_slice(flat, 0, 0, 11, 1),
               nd_slice(flat, 0, 1, 11, 1)));
    gives(x);
}

Test(gradients_of_operations, expressions_broadcast_and_overlap) { check_gradient(expressions); }

static void elements(const nd_type *real) {
    const nd_array m = given(nd_matrix(real, 3, 3), ND_EXTENT(4)),
                   v = given(nd_vector(real, 3), m.extent), z = given(nd_c128, m.extent),
                   out = local(nd_vector(nd_c128, 3), m.extent);
    OK(nd_eval(out, "(a * b) * c + abs(c)", m, v, z));
    gives(out);
}

Test(gradients_of_operations, expressions_take_matrices_and_complex_numbers) {
    check_gradient(elements);
}

Test(gradients_of_operations, conversions_pass_through_halves_and_stop_at_integers) {
    const nd_array x = array_of(nd_f32, ND_EXTENT(2), (float[]){1.5f, 3}),
                   half = field(nd_f16, x.extent), whole = field(nd_i32, x.extent),
                   loss = field(nd_f32, ND_SCALAR);
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_eval(half, "a", x));
    OK(nd_eval(whole, "a", x));
    OK(nd_reduce_eval(loss, ND_SUM, "a * a * b", half, whole));
    HOLDS(gradient_by(tape, loss, x), float, 3, 18);
}

static void reductions(const nd_type *real) {
    const nd_op ops[] = {ND_SUM, ND_MEAN, ND_VARIANCE, ND_L2_NORM, ND_MIN, ND_MAX};
    const nd_array x = given(real, ND_EXTENT(3, 5)), rows = local(real, ND_EXTENT(3, 1));
    for (int i = 0; i < 6; i++) OK(nd_reduce(rows, ops[i], x)), gives(rows);
    /* The destination is one of its own values. */
    OK(nd_reduce(nd_slice(x, 1, 2, 1, 1), ND_VARIANCE, x));
    gives(x);
    const nd_array y = given(real, x.extent);
    for (int i = 1; i < 6; i += 2) OK(nd_reduce_eval(rows, ops[i], "a * b", x, y)), gives(rows);
}

Test(gradients_of_operations, reductions) { check_gradient(reductions); }

static void complex_reductions(const nd_type *real) {
    const nd_array z = given(nd_vector(nd_c128, 2), ND_EXTENT(5)),
                   out = local(nd_vector(real, 2), ND_SCALAR);
    OK(nd_reduce(out, ND_VARIANCE, z)), gives(out);
    OK(nd_reduce(out, ND_L2_NORM, z)), gives(out);
}

Test(gradients_of_operations, reductions_of_complex_vectors) { check_gradient(complex_reductions); }

Test(gradients_of_operations, ties_share_and_positions_give_nothing) {
    const nd_array x = array_of(nd_f64, ND_EXTENT(1, 5), (double[]){2, 1, 2, 2, 2}),
                   zeros = field(nd_f64, x.extent), parts = field(nd_f64, ND_EXTENT(3, 1)),
                   loss = field(nd_f64, ND_SCALAR);
    const nd_tape tape = nd_tape_begin((nd_view[]){x, zeros}, 2);
    OK(nd_reduce(nd_slice(parts, 0, 0, 1, 1), ND_MAX, x));
    OK(nd_reduce(nd_slice(parts, 0, 1, 1, 1), ND_L2_NORM, zeros));
    OK(nd_reduce(nd_slice(parts, 0, 2, 1, 1), ND_ANY, x));
    OK(nd_reduce(loss, ND_SUM, parts));
    OK(nd_tape_end(tape));
    OK(nd_backward(tape, loss));
    HOLDS(nd_gradient(tape, x), double, 0.25, 0, 0.25, 0.25, 0.25);
    HOLDS(nd_gradient(tape, zeros), double, 0, 0, 0, 0, 0);
    OK(nd_tape_free(tape));
}

static void scans(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(3, 5)), y = local(real, x.extent);
    OK(nd_scan_exclusive(y, ND_SUM, x, 1));
    OK(nd_scan(y, ND_SUM, y, 1));
    gives(y);
}

Test(gradients_of_operations, scans) { check_gradient(scans); }

static void indexing(const nd_type *real) {
    const nd_array from = given(real, ND_EXTENT(4, 2)), to = given(real, ND_EXTENT(5, 2)),
                   order = indices(ND_EXTENT(5), (int32_t[]){3, 0, 3, 1, 3});
    OK(nd_scatter_add(from, to, order, 0)), gives(from);
    OK(nd_gather(to, from, order, 0)), gives(to);
    OK(nd_scatter(from, given(real, to.extent), order, 0)), gives(from);
    OK(nd_scatter(from, given(real, ND_SCALAR), order, 0)), gives(from);
    OK(nd_gather(to, nd_windows(given(real, ND_EXTENT(5)), ND_EXTENT(2)), order, 0)), gives(to);
    OK(nd_fill(order, 0));
}

Test(gradients_of_operations, gathers_and_scatters_with_repeats) { check_gradient(indexing); }

static void multiply(const nd_type *type, nd_extent to, nd_extent a, nd_extent b) {
    const nd_array product = local(type, to);
    OK(nd_matmul(product, given(type, a), given(type, b)));
    gives(product);
}

static void products(const nd_type *real) {
    multiply(real, ND_EXTENT(2, 3, 5), ND_EXTENT(2, 3, 4), ND_EXTENT(4, 5));
    multiply(real, ND_EXTENT(5), ND_EXTENT(4), ND_EXTENT(4, 5));
    multiply(real, ND_EXTENT(3), ND_EXTENT(3, 4), ND_EXTENT(4));
    multiply(real, ND_SCALAR, ND_EXTENT(4), ND_EXTENT(4));
    multiply(nd_c128, ND_EXTENT(3, 5), ND_EXTENT(3, 4), ND_EXTENT(4, 5));
    const nd_array square = given(real, ND_EXTENT(5, 5));
    OK(nd_matmul(square, square, nd_transpose(square)));
    gives(square);
}

Test(gradients_of_operations, products) { check_gradient(products); }

static void transforms(const nd_type *real) {
    for (int n = 4; n <= 5; n++) {
        const nd_array signal = given(real, ND_EXTENT(3, n)),
                       half = given(nd_c128, ND_EXTENT(3, 3)), other = local(real, signal.extent);
        OK(nd_inverse_fft(other, half, ND_INDEX(0, 1))), gives(other);
        OK(nd_fft(half, signal, ND_INDEX(0, 1))), gives(half);
        OK(nd_fft(half, half, ND_INDEX(1))), gives(half);
        OK(nd_inverse_fft(half, half, ND_INDEX(0))), gives(half);
    }
}

Test(gradients_of_operations, transforms) {
    require_library("FFT");
    check_gradient(transforms);
}

static void correlations(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(4, 5)), y = local(real, x.extent),
                   weights = given(real, ND_EXTENT(2, 7));
    for (nd_edge edge = ND_EDGE_ZERO; edge <= ND_EDGE_SYMMETRIC; edge++)
        OK(nd_correlate(y, x, weights, edge)), gives(y);
    const nd_array z = given(nd_c128, ND_EXTENT(6));
    OK(nd_correlate(z, z, given(nd_c128, ND_EXTENT(3)), ND_EDGE_WRAP)), gives(z);
}

Test(gradients_of_operations, correlations) { check_gradient(correlations); }

static void rearrangements(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(2, 3)), wide = given(real, ND_EXTENT(8, 11)),
                   both = local(real, ND_EXTENT(2, 6));
    for (nd_edge edge = ND_EDGE_ZERO; edge <= ND_EDGE_SYMMETRIC; edge++) {
        OK(nd_fill_halo(wide, ND_INDEX(3, 1), edge)), gives(wide);
        OK(nd_pad(wide, nd_section(wide, ND_INDEX(2, 1), x.extent), ND_INDEX(2, 1), edge)),
            gives(wide);
        OK(nd_pad(wide, x, ND_INDEX(5, 1), edge)), gives(wide);
    }
    OK(nd_concatenate(both, (nd_view[]){x, nd_flip(x, 1), nd_slice(x, 1, 0, 0, 1)}, 3, 1));
    OK(nd_roll(both, both, ND_INDEX(1, -8)));
    gives(both);
}

Test(gradients_of_operations, padding_rolling_and_joining) { check_gradient(rearrangements); }

static void views(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(4, 4)), z = given(nd_c128, ND_EXTENT(3));
    gives(nd_diagonal(x, 0, 1)), gives(nd_windows(x, ND_EXTENT(2, 3)));
    gives(nd_broadcast(nd_project(x, 1, 2), ND_EXTENT(3, 4)));
    gives(nd_as_elements(x, nd_vector(real, 4))), gives(nd_reinterpret_as(x, nd_c128));
    OK(nd_copy(nd_real(z), nd_imag(z)));
    gives(z);
}

Test(gradients_of_operations, every_view_passes_them_to_its_array) { check_gradient(views); }

static void overwrites(const nd_type *real) {
    const nd_array x = given(real, ND_EXTENT(6, 3));
    OK(nd_eval(x, "a * b", x, x));
    OK(nd_fill(nd_project(x, 0, 0), 2));
    OK(nd_write(nd_project(x, 0, 1), (double[]){1, 2, 3}, 3 * sizeof(double)));
    OK(nd_set(x, ND_INDEX(2, 1), &(double){4}, sizeof(double)));
    OK(nd_linspace(nd_project(x, 0, 3), 0, 1));
    OK(nd_random_uniform(nd_project(x, 0, 4), &(nd_rng){1, 0}, 0, 1));
    gives(x);
}

Test(gradients_of_operations, stop_where_a_value_is_overwritten) { check_gradient(overwrites); }
