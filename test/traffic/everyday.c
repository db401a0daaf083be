/* Statistics, positions, rearrangements, searches and correlations. */
#include "traffic.h"

static void summarise(nd_op op, const nd_type *type, nd_extent extent, nd_extent kept) {
    const nd_array from = noise(type, extent), to = any(nd_f32, kept);
    count_from_here(bytes_of(from) + bytes_of(to));
    ND_CHECK(nd_reduce(to, op, from));
}

static void mean_all(const nd_type *type) { summarise(ND_MEAN, type, PLANE, ND_SCALAR); }
static void norm_all(const nd_type *type) { summarise(ND_L2_NORM, type, PLANE, ND_SCALAR); }
static void variance_all(const nd_type *type) { summarise(ND_VARIANCE, type, PLANE, ND_SCALAR); }

static void variance_rows(const nd_type *type) {
    summarise(ND_VARIANCE, type, PLANE, ND_EXTENT(ROWS, 1));
}

static void variance_columns(const nd_type *type) {
    summarise(ND_VARIANCE, type, PLANE, ND_EXTENT(1, COLUMNS));
}

static void position_mask(const nd_type *type) {
    const nd_array to = any(type, PLANE), from = any(type, PLANE);
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_eval(to, "position[0] < position[1] ? a : 0", from));
}

static void roll(const nd_type *type) {
    const nd_array to = any(type, PLANE), from = any(type, PLANE);
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_roll(to, from, ND_INDEX(ROWS / 2, COLUMNS / 2)));
}

static void pad(const nd_type *type) {
    const nd_array to = any(type, ND_EXTENT(ROWS + 6, COLUMNS + 6)), from = any(type, PLANE);
    count_from_here(bytes_of(to) + bytes_of(from));
    ND_CHECK(nd_pad(to, from, ND_INDEX(3, 3), ND_EDGE_SYMMETRIC));
}

static void concatenate(const nd_type *type) {
    const nd_view to = any(type, PLANE),
                  parts[] = {any(type, ND_EXTENT(ROWS, 1000 * STRETCH)),
                             any(type, ND_EXTENT(ROWS, COLUMNS - 1000 * STRETCH))};
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_concatenate(to, parts, 2, 1));
}

static void search(const nd_type *type) {
    const nd_array to = any(nd_i32, ND_EXTENT(LENGTH / 4)), values = noise(type, to.extent),
                   sorted = any(type, ND_EXTENT(1000));
    ND_CHECK(nd_linspace(sorted, 0, 1));
    count_from_here(bytes_of(to) + bytes_of(values));
    ND_CHECK(nd_search_sorted(to, sorted, values));
}

static void correlate(const nd_type *type, nd_extent extent, nd_extent taps) {
    const nd_array to = any(type, extent), from = any(type, extent), weights = noise(type, taps);
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_correlate(to, from, weights, ND_EDGE_SYMMETRIC));
}

static void correlate_3x3(const nd_type *type) { correlate(type, PLANE, ND_EXTENT(3, 3)); }
static void correlate_7x7(const nd_type *type) { correlate(type, PLANE, ND_EXTENT(7, 7)); }
static void correlate_line(const nd_type *type) { correlate(type, LINE, ND_EXTENT(9)); }

const traffic_case traffic_everyday[] = {{"mean/all", mean_all, "u8 f32"},
                                         {"norm/all", norm_all, "f32 f64"},
                                         {"variance/all", variance_all, "u8 f32 f64"},
                                         {"variance/rows", variance_rows, "f32"},
                                         {"variance/columns", variance_columns, "f32"},
                                         {"position/mask", position_mask, "f32"},
                                         {"roll/plane", roll, "f32"},
                                         {"pad/plane", pad, "f32"},
                                         {"concatenate/columns", concatenate, "f32"},
                                         {"search/1000", search, "f32"},
                                         {"correlate/3x3", correlate_3x3, "f32"},
                                         {"correlate/7x7", correlate_7x7, "f32"},
                                         {"correlate/line", correlate_line, "f32"},
                                         {0}};
