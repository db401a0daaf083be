#include "support.h"

SUITE(histogram);

Test(histogram, gives_numpys_counts_at_the_edges) {
    float values[1001];
    for (int i = 0; i <= 1000; i++) values[i] = (float)(i * (0.99 / 1000));
    nd_array counts = field(nd_i64, ND_EXTENT(10));
    OK(nd_histogram(counts, array_of(nd_f32, ND_EXTENT(1001), values), 0, 0.99));
    HOLDS(counts, int64_t, 100, 100, 100, 100, 100, 100, 100, 100, 100, 101); /* From NumPy 2. */
}

Test(histogram, overwrites_and_skips_nan_and_outliers) {
    nd_array counts = counting(ND_EXTENT(2));
    OK(nd_histogram(
        counts,
        array_of(nd_f64, ND_EXTENT(7), (double[]){NAN, -1e-300, 0, 0.5, 1, 1.0000001, INFINITY}), 0,
        1));
    HOLDS(counts, int32_t, 1, 2);
    OK(nd_histogram(counts, field(nd_f32, ND_EXTENT(0)), 0, 1));
    HOLDS(counts, int32_t, 0, 0);
}

Test(histogram, matches_a_loop_for_any_view_and_number_of_bins) {
    const nd_type *types[] = {nd_i8, nd_u8, nd_i16, nd_i64, nd_f32, nd_f16};
    const int64_t bins[] = {1, 64, 2048, 16384};
    for (int round = 0; round < 12; round++) {
        nd_view from = scrambled(types[round % 6],
                                 round < 2 ? ND_EXTENT(300, 301) : random_extent(30000), NULL);
        nd_view counts = scrambled(nd_u32, ND_EXTENT(bins[round % 4]), NULL);
        OK(nd_eval(from, "a", noise(nd_i8, from.extent)));
        const double *values = doubles_of(from);
        int64_t count = nd_size(counts);
        uint32_t *wanted = keep_memory(4 * count);
        if (from.type == nd_f16 && count > 1024) continue; /* Its edges would round together. */
        for (int64_t i = 0, all = nd_size(from); i < all; i++)
            if (fabs(values[i]) <= 64)
                wanted[values[i] == 64 ? count - 1 : (int64_t)(values[i] + 64) * count / 128]++;
        OK(nd_histogram(counts, from, -64, 64));
        HOLDS_BYTES(counts, wanted, 4 * count);
    }
}

Test(histogram, bad_input_changes_nothing) {
    nd_array counts = counting(ND_EXTENT(2));
    FAILS(nd_histogram(counts, counts, 1, 1), ND_ERR_ARGUMENT, "1 to 1");
    FAILS(nd_histogram(counts, counts, 0, INFINITY), ND_ERR_ARGUMENT, "0 to inf");
    FAILS(nd_histogram(nd_view_as(counts, ND_EXTENT(1, 2)), counts, 0, 1), ND_ERR_EXTENT, "(1, 2)");
    FAILS(nd_histogram(counts, field(nd_c64, counts.extent), 0, 1), ND_ERR_TYPE, "c64");
    HOLDS(counts, int32_t, 0, 1);
}
