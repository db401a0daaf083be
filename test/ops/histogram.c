#include "scenario.h"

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

/* Values at, just beside and far from every edge. Integers are held to edges in double, and floats
 * to edges in their own type, as in NumPy, unless those round together. */
Test(histogram, agrees_with_a_search_of_the_edges_in_every_type) {
    const struct {
        const nd_type *type;
        double low, high;
        int bins;
    } cases[] = {{nd_u8, 3.5, 200, 77},     {nd_i8, -100, 1000, 9},     {nd_i16, -7, 100, 1000},
                 {nd_u16, 0, 4096, 4096},   {nd_u16, -0.3, 1e6, 33},    {nd_i32, -50, 50, 256},
                 {nd_i32, 2e9, 3e9, 100},   {nd_u32, -1e300, 1e300, 8}, {nd_u32, 0.1, 4e9, 3500},
                 {nd_i64, -1e18, 1e18, 7},  {nd_f16, 0, 1, 256},        {nd_f16, -1e5, 1e5, 50},
                 {nd_bf16, -1, 3, 1000},    {nd_f32, 0, 0.99, 1000},    {nd_f32, 1e6, 1e6 + 1, 100},
                 {nd_f32, -3e38, 3e38, 10}, {nd_f32, -1e-42, 0, 20},    {nd_f32, -1, 1, 8000},
                 {nd_f64, -0.1, 0.7, 333},  {nd_f64, 0, 1e-300, 5}};
    enum { COUNT = 70001 };
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        const nd_type *type = cases[c].type;
        const int bins = cases[c].bins;
        const double low = cases[c].low, high = cases[c].high, step = (high - low) / bins;
        double *edges = keep_memory(8 * (size_t)(bins + 1)), *values = keep_memory(8L * COUNT);
        for (int k = 0; k <= bins; k++) edges[k] = k < bins ? low + k * step : high;
        if (strchr(nd_type_name(type), 'f')) {
            nd_array rounded = field(type, ND_EXTENT(bins + 1));
            write_doubles(rounded, edges);
            double *own = doubles_of(rounded);
            bool differ = isfinite(own[0]) && isfinite(own[bins]);
            for (int k = 0; k < bins; k++) differ &= own[k] < own[k + 1];
            if (differ) edges = own;
        }
        const double specials[] = {NAN, INFINITY, -INFINITY, -0.0, low - step, high + step};
        for (int i = 0; i < COUNT; i++) {
            const double edge = edges[random_in(0, bins)], side = (double)random_in(-1, 1);
            values[i] = i % 100 == 0 ? specials[i / 100 % 6]
                        : i % 3 == 0 ? edge + side * step * (double)random_in(1, 9) / 10
                        : i % 3 == 1 ? edge + side * ldexp(edge, -(int)random_in(6, 53))
                                     : edge + side;
        }
        nd_view from = nd_slice(field(type, ND_EXTENT(COUNT + 16)), 0, (int)c % 16, COUNT, 1);
        write_doubles(from, values);
        values = doubles_of(from);
        int64_t *wanted = keep_memory(8 * (size_t)bins);
        for (int i = 0; i < COUNT; i++) {
            if (!isfinite(values[i]) || values[i] < edges[0] || values[i] > edges[bins]) continue;
            int bin = 0;
            for (int jump = 1 << 13; jump > 0; jump /= 2)
                if (bin + jump < bins && values[i] >= edges[bin + jump]) bin += jump;
            wanted[bin]++;
        }
        nd_array counts = field(nd_i64, ND_EXTENT(bins));
        OK(nd_histogram(counts, from, low, high));
        cr_assert(!memcmp(contents(counts), wanted, 8 * (size_t)bins), "case %d", (int)c);
    }
}

/* The CPU bins a batch roughly if none of it is near an edge, so each probe is among others that
 * are far from any. */
Test(histogram, a_lone_float_beside_an_edge_is_not_binned_roughly) {
    enum { BINS = 97, AROUND = 24, BATCH = 128, COUNT = (BINS + 1) * 2 * AROUND * BATCH };
    const double ranges[][2] = {{0, 1}, {-0.3, 0.7}, {9.7, 10.4}, {-1e20, -3e19}, {-1e-20, 3e-21}};
    float *values = keep_memory(sizeof(float) * COUNT), edges[BINS + 1];
    for (int r = 0; r < 5; r++) {
        const double low = ranges[r][0], high = ranges[r][1], step = (high - low) / BINS;
        int64_t wanted[BINS] = {0};
        for (int k = 0; k <= BINS; k++) edges[k] = (float)(k < BINS ? low + k * step : high);
        for (int i = 0; i < COUNT; i++) {
            const int probe = i / BATCH, away = probe % (2 * AROUND) - AROUND;
            const double distance = copysign(pow(1.6, abs(away)) - 1, away) * 0x1p-21 * step;
            const float x = values[i] =
                (float)(i % BATCH == probe % BATCH ? edges[probe / (2 * AROUND)] + distance
                                                   : low + (i % 5 - 1.5) * step);
            int k = 0;
            while (k < BINS - 1 && x >= edges[k + 1]) k++;
            wanted[k] += x >= edges[0] && x <= edges[BINS];
        }
        const nd_array counts = field(nd_i64, ND_EXTENT(BINS));
        OK(nd_histogram(counts, array_of(nd_f32, ND_EXTENT(COUNT), values), low, high));
        HOLDS_BYTES(counts, wanted, sizeof wanted);
    }
}

Test(histogram, bins_that_are_finer_than_the_type_hold_the_right_values) {
    enum { BINS = 100000 };
    const nd_type *types[] = {nd_f32, nd_f64, nd_i64};
    for (int t = 0; t < 3; t++) {
        const double middle = t ? 1.7e18 : 1.7e9, reach = t ? 512 : 30;
        const nd_array from = field(types[t], ND_EXTENT(1000)),
                       counts = field(nd_i32, ND_EXTENT(BINS));
        OK(nd_fill(from, middle));
        OK(nd_histogram(counts, from, middle - reach, middle + reach));
        HOLDS(nd_slice(counts, 0, BINS / 2 - 1, 3, 1), int32_t, 0, 1000, 0);
    }
}

STEP(histogram) { return nd_histogram(row(s->indices), s->x, 0, 100); }
