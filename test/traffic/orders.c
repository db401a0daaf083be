/* Selects and sorts. */
#include "traffic.h"

/* About half are taken. */
static void select_half(nd_view from, nd_view mask, bool allocates) {
    if (allocates && STRETCH > 1) return; /* It waits, so no recording can time it. */
    const nd_array to = any(from.type, from.extent), count = any(nd_i64, ND_SCALAR);
    count_from_here(bytes_of(from) + bytes_of(mask) + bytes_of(to) / 2);
    ND_CHECK(allocates ? nd_free(nd_select(from, mask)) : nd_select_into(to, count, from, mask));
}

static void select_new(const nd_type *type) {
    select_half(any(type, LINE), noise(nd_bool, LINE), true);
}

static void select_into(const nd_type *type) {
    select_half(any(type, LINE), noise(nd_bool, LINE), false);
}

static void select_shifted(const nd_type *type) {
    select_half(shifted(any(type, ND_EXTENT(LENGTH + 1)), 1),
                shifted(noise(nd_bool, ND_EXTENT(LENGTH + 3)), 3), true);
}

static void select_by_words(const nd_type *type) {
    const nd_array mask = any(nd_i32, LINE);
    ND_CHECK(nd_eval(mask, "a", noise(nd_bool, LINE)));
    select_half(any(type, LINE), mask, false);
}

static void sort(const nd_type *key, const nd_type *value, nd_extent extent) {
    const nd_array keys = noise(key, extent), values = value ? any(value, extent) : keys;
    count_from_here(2 * (bytes_of(keys) + (value ? bytes_of(values) : 0)));
    ND_CHECK(value ? nd_sort_by_key(keys, values) : nd_sort(keys));
}

static void sort_keys(const nd_type *type) { sort(type, NULL, LINE); }
static void sort_pairs(const nd_type *type) { sort(type, nd_i32, LINE); }
static void sort_wide_pairs(const nd_type *type) { sort(type, nd_i64, LINE); }
static void sort_rows(const nd_type *type) { sort(type, NULL, PLANE); }

const traffic_case traffic_orders[] = {
    {"select/new", select_new, "u8 u16 f32 f64"},
    {"select/into", select_into, "u8 u16 u8x3 f32 u8x5 u16x3 u8x7 f64"},
    {"select/shifted", select_shifted, "u8 f32"},
    {"select/by-words", select_by_words, "u8 f32"},
    {"sort/keys", sort_keys, "u8 f16 i32 f32 f64"},
    {"sort/pairs", sort_pairs, "u8 f32"},
    {"sort/wide-pairs", sort_wide_pairs, "f32"},
    {"sort/rows", sort_rows, "f32"},
    {0}};
