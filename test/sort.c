#include "support.h"

SUITE(sort);

typedef struct entry {
    double key;
    int32_t position;
} entry;

static int compare(const void *a, const void *b) {
    const entry *x = a, *y = b;
    if (x->key == y->key || (isnan(x->key) && isnan(y->key))) return x->position - y->position;
    return x->key < y->key || isnan(y->key) ? -1 : 1;
}

/* The keys are random bits, so floats include NaNs of both signs. */
static void check_sort(nd_view keys, bool with_values) {
    int64_t count = nd_size(keys), length = keys.extent.dim[keys.extent.rank - 1];
    size_t size = nd_type_size(keys.type);
    const double *numbers = doubles_of(keys);
    const char *bits = contents(keys);
    entry *entries = keep_memory(count * sizeof *entries);
    int32_t *positions = keep_memory(4 * count);
    char *sorted = keep_memory(count * size);
    for (int32_t i = 0; i < count; i++) entries[i] = (entry){numbers[i], i};
    for (int64_t row = 0; row < count; row += length)
        qsort(entries + row, length, sizeof *entries, compare);
    for (int64_t i = 0; i < count; i++)
        memcpy(sorted + i * size, bits + (positions[i] = entries[i].position) * size, size);

    nd_view values = scrambled(nd_i32, keys.extent, NULL);
    OK(nd_copy(values, counting(keys.extent)));
    OK(with_values ? nd_sort_by_key(keys, values) : nd_sort(keys));
    HOLDS_BYTES(keys, sorted, count * size);
    if (with_values) HOLDS_BYTES(values, positions, 4 * count);
}

Test(sort, is_stable_for_every_type_of_key) {
    const nd_type *types[] = {nd_bool, nd_i8,  nd_u8,  nd_i16,  nd_u16, nd_i32, nd_u32,
                              nd_i64,  nd_u64, nd_f16, nd_bf16, nd_f32, nd_f64};
    for (int t = 0; t < 13; t++) check_sort(noise(types[t], ND_EXTENT(t % 2 ? 1 : 3, 1500)), true);
}

Test(sort, takes_rows_of_any_length_and_layout) {
    const nd_extent extents[] = {ND_EXTENT(2),     ND_EXTENT(500, 3),    ND_EXTENT(7, 48),
                                 ND_EXTENT(7, 49), ND_EXTENT(2, 3, 128), ND_EXTENT(300, 129),
                                 ND_EXTENT(140000)};
    for (int e = 0; e < 7; e++)
        check_sort(scrambled(e % 2 ? nd_f64 : nd_f16, extents[e], NULL), e % 3);
    OK(nd_sort(field(nd_f32, ND_EXTENT(3, 0))));
    OK(nd_sort(field(nd_f32, ND_SCALAR)));
}

Test(sort, sorts_packed_keys_of_any_distribution) {
    const nd_type *types[] = {nd_f32, nd_f64, nd_i32, nd_u32, nd_i64};
    const char *shapes[] = {"a", "a % 7", "b % 3 ? a % 1000 : b % 2 ? 0.0 : -0.0",
                            "b % 9999 ? 5 : a"};
    const nd_extent extents[] = {ND_EXTENT(on_gpu() ? 3000 : 270001), ND_EXTENT(9, 1100),
                                 ND_EXTENT(30, 50), ND_EXTENT(3, 200)};
    for (int t = 0; t < 5; t++) {
        for (int s = 0; s < 5; s++) {
            nd_array keys = noise(types[t], extents[(s + t) % 5 < 2 ? 0 : (s + t) % 5 - 1]);
            nd_array a = noise(nd_i32, keys.extent), b = noise(nd_i32, keys.extent),
                     wide = field(nd_f64, keys.extent);
            if (s < 4) OK(nd_eval(wide, shapes[s], a, b));
            if (s < 4) OK(nd_eval(keys, "a", wide));
            if (types[t] == nd_i64 && s == 4)
                OK(nd_eval(keys, "a >> 12", keys)); /* Exact as doubles. */
            check_sort(keep(nd_clone(keys)), true);
            check_sort(keys, false);
        }
    }
}

Test(sort, puts_nan_last_and_keeps_both_zeros_in_order) {
    nd_array keys = array_of(nd_f32, ND_EXTENT(6), (float[]){-NAN, 0, INFINITY, -0.0f, NAN, -1});
    OK(nd_sort(keys));
    HOLDS(keys, float, -1, 0, -0.0f, INFINITY, -NAN, NAN);
}

Test(sort, sorts_structs_by_a_member) {
    typedef struct Item {
        int16_t payload, key;
    } Item;
    nd_array items = array_of(ND_STRUCT(Item, ND_MEMBER(payload, nd_i16), ND_MEMBER(key, nd_i16)),
                              ND_EXTENT(3), (Item[]){{1, 9}, {2, -4}, {3, 0}});
    nd_view keys = nd_member(items, "key");
    FAILS(nd_sort(items), ND_ERR_TYPE, "real numbers, not Item");
    FAILS(nd_sort_by_key(keys, nd_flip(items, 0)), ND_ERR_ARGUMENT, "overlap");
    FAILS(nd_sort_by_key(keys, counting(ND_EXTENT(4))), ND_ERR_EXTENT, "(3) and the values (4)");
    FAILS(nd_sort(nd_const(keys)), ND_ERR_ACCESS, "const");
    HOLDS(keys, int16_t, 9, -4, 0);
    OK(nd_sort_by_key(keys, items));
    HOLDS(items, int16_t, 2, -4, 3, 0, 1, 9);
}
