/* Expressions, reductions, scans and histograms. */
#include "traffic.h"

#include <math.h>

/* ---- Expressions */

static void add(nd_view to, nd_view a, nd_view b) {
    count_from_here(bytes_of(to) + bytes_of(a) + bytes_of(b));
    ND_CHECK(nd_eval(to, "a + b", a, b));
}

static void add_to_plane(nd_view b) { add(any(b.type, PLANE), any(b.type, PLANE), b); }
static void eval_plain(const nd_type *type) { add_to_plane(any(type, PLANE)); }
static void eval_row(const nd_type *type) { add_to_plane(any(type, ND_EXTENT(COLUMNS))); }
static void eval_column(const nd_type *type) { add_to_plane(any(type, ND_EXTENT(ROWS, 1))); }

static void eval_transposed(const nd_type *type) {
    add_to_plane(nd_transpose(any(type, ND_EXTENT(COLUMNS, ROWS))));
}

static void eval_shifted(const nd_type *type) {
    add(shifted(any(type, ND_EXTENT(LENGTH + 1)), 1), any(type, LINE),
        shifted(any(type, ND_EXTENT(LENGTH + 3)), 3));
}

static void eval_channels(const nd_type *type) {
    const nd_extent image = ND_EXTENT(1181 * STRETCH, 1183 * STRETCH, 3);
    add(any(type, image), any(type, image), any(type, ND_EXTENT(3)));
}

static void eval_in_place(const nd_type *type) {
    const nd_array a = any(type, PLANE);
    count_from_here(2 * bytes_of(a));
    ND_CHECK(nd_eval(a, "a * b + c", a, 3, 1));
}

static void convert(const nd_type *to_type, const nd_type *from_type) {
    const nd_array to = any(to_type, PLANE), from = noise(from_type, PLANE);
    count_from_here(bytes_of(to) + bytes_of(from));
    ND_CHECK(nd_eval(to, "a", from));
}

static void eval_widen(const nd_type *type) { convert(nd_f32, type); }
static void eval_narrow(const nd_type *type) { convert(type, nd_f32); }

/* ---- Reductions */

static void reduce(nd_op op, nd_view from, nd_extent kept) {
    const nd_array to = any(op == ND_ARGMAX ? nd_i64 : from.type, kept);
    count_from_here(bytes_of(from) + bytes_of(to));
    ND_CHECK(nd_reduce(to, op, from));
}

static void sum(const nd_type *type, nd_extent extent, nd_extent kept) {
    reduce(ND_SUM, any(type, extent), kept);
}

static void sum_all(const nd_type *type) { sum(type, PLANE, ND_SCALAR); }
static void sum_rows(const nd_type *type) { sum(type, PLANE, ND_EXTENT(ROWS, 1)); }
static void sum_columns(const nd_type *type) { sum(type, PLANE, ND_EXTENT(1, COLUMNS)); }
static void sum_long(const nd_type *type) {
    sum(type, ND_EXTENT(7, 599187 * MORE), ND_EXTENT(7, 1));
}
static void sum_short(const nd_type *type) {
    sum(type, ND_EXTENT(838861 * MORE, 5), ND_EXTENT(838861 * MORE, 1));
}
static void sum_few(const nd_type *type) {
    sum(type, ND_EXTENT(1398101 * MORE, 3), ND_EXTENT(1, 3));
}

static void sum_middle(const nd_type *type) {
    sum(type, ND_EXTENT(13 * MORE, 321, 1005), ND_EXTENT(13 * MORE, 1, 1005));
}

static void sum_planes(const nd_type *type) {
    sum(type, ND_EXTENT(33 * MORE, 41, 55, 57), ND_EXTENT(1, 41, 1, 1));
}

static void sum_shifted(const nd_type *type) {
    reduce(ND_SUM, shifted(any(type, LINE), 1), ND_SCALAR);
}

static void max_all(const nd_type *type) { reduce(ND_MAX, noise(type, PLANE), ND_SCALAR); }
static void argmax_all(const nd_type *type) { reduce(ND_ARGMAX, noise(type, PLANE), ND_SCALAR); }

static void max_columns(const nd_type *type) {
    reduce(ND_MAX, noise(type, PLANE), ND_EXTENT(1, COLUMNS));
}

static void sum_products(const nd_type *type) {
    const nd_array a = any(type, LINE), b = any(type, LINE), to = any(type, ND_SCALAR);
    count_from_here(2 * bytes_of(a));
    ND_CHECK(nd_reduce_eval(to, ND_SUM, "a * b", a, b));
}

/* One row has nearly all the values, among a thousand rows of three. */
static void sum_ragged(const nd_type *type) {
    enum { COUNT = 1001 };
    int64_t starts[COUNT + 1];
    for (int r = 0; r <= COUNT; r++) starts[r] = r <= COUNT / 2 ? 3 * r : LENGTH - 3 * (COUNT - r);
    const nd_array values = any(type, LINE), offsets = any(nd_i64, ND_EXTENT(COUNT + 1)),
                   to = any(type, ND_EXTENT(COUNT));
    ND_CHECK(nd_write(offsets, starts, sizeof starts));
    count_from_here(bytes_of(values) + bytes_of(offsets) + bytes_of(to));
    ND_CHECK(nd_reduce_rows(to, ND_SUM, values, offsets));
}

/* ---- Scans */

static void scan(nd_op op, nd_view from, int axis) {
    const nd_array to = any(from.type, from.extent);
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_scan(to, op, from, axis));
}

static void scan_all(const nd_type *type) { scan(ND_SUM, any(type, LINE), 0); }
static void scan_max(const nd_type *type) { scan(ND_MAX, noise(type, LINE), 0); }
static void scan_shifted(const nd_type *type) { scan(ND_SUM, shifted(any(type, LINE), 1), 0); }
static void scan_rows(const nd_type *type) { scan(ND_SUM, any(type, PLANE), 1); }
static void scan_long(const nd_type *type) {
    scan(ND_SUM, any(type, ND_EXTENT(7, 599187 * MORE)), 1);
}
static void scan_columns(const nd_type *type) { scan(ND_SUM, any(type, PLANE), 0); }
static void scan_few(const nd_type *type) {
    scan(ND_SUM, any(type, ND_EXTENT(381301 * MORE, 11)), 0);
}
static void scan_wide(const nd_type *type) {
    scan(ND_SUM, any(type, ND_EXTENT(59, 71089 * MORE)), 0);
}
static void scan_reversed(const nd_type *type) { scan(ND_SUM, nd_flip(any(type, LINE), 0), 0); }

/* ---- Histograms */

static void histogram(const nd_type *type, int bins) {
    const nd_array from = noise(type, LINE), counts = any(nd_i64, ND_EXTENT(bins));
    const bool is_unsigned = *nd_type_name(type) == 'u';
    count_from_here(bytes_of(from) + bytes_of(counts));
    ND_CHECK(
        nd_histogram(counts, from, 0, is_unsigned ? ldexp(1, 8 * (int)nd_type_size(type)) : 1));
}

static void histogram_256(const nd_type *type) { histogram(type, 256); }
static void histogram_1000(const nd_type *type) { histogram(type, 1000); }

const traffic_case traffic_operations[] = {
    {"eval/plain", eval_plain, "u8 f16 u8x3 f32 u16x3 f64"},
    {"eval/in-place", eval_in_place, "u8 bf16 u8x3 f32 f64"},
    {"eval/shifted", eval_shifted, "u8 i16 f32 f64"},
    {"eval/row", eval_row, "u8 f16 f32 f64"},
    {"eval/column", eval_column, "u8 f64"},
    {"eval/channels", eval_channels, "u8 f32"},
    {"eval/transposed", eval_transposed, "u8 f16 f32 f64"},
    {"eval/widen", eval_widen, "u8 bf16 f64"},
    {"eval/narrow", eval_narrow, "u8 bf16"},
    {"sum/all", sum_all, "u8 bf16 u8x3 i32 f32 f64 c64"},
    {"sum/shifted", sum_shifted, "u8 f16 f32"},
    {"sum/rows", sum_rows, "u8 bf16 f32 f64"},
    {"sum/long-rows", sum_long, "f32"},
    {"sum/short-rows", sum_short, "u8 f32"},
    {"sum/columns", sum_columns, "u8 bf16 f32 f64"},
    {"sum/few-columns", sum_few, "u8 f32"},
    {"sum/middle", sum_middle, "f32"},
    {"sum/planes", sum_planes, "f16 f32"},
    {"sum/products", sum_products, "i8 f32"},
    {"sum/ragged", sum_ragged, "u8 f32"},
    {"max/all", max_all, "u8 f16 f32 f64"},
    {"max/columns", max_columns, "u8 f32"},
    {"argmax/all", argmax_all, "u8 bf16 f32 i64"},
    {"scan/all", scan_all, "u8 i16 bf16 u8x3 i32 f32 i64 f64 c64"},
    {"scan/reversed", scan_reversed, "f32"},
    {"scan/max", scan_max, "u8 f32"},
    {"scan/shifted", scan_shifted, "u8 i32 f32"},
    {"scan/rows", scan_rows, "u8 f16 f32 f64"},
    {"scan/long-rows", scan_long, "f32"},
    {"scan/columns", scan_columns, "u8 f16 f32 f64"},
    {"scan/few-columns", scan_few, "f32"},
    {"scan/short-columns", scan_wide, "f32"},
    {"histogram/256", histogram_256, "u8 u16 f16 u32 f32 f64"},
    {"histogram/1000", histogram_1000, "f32"},
    {0}};
