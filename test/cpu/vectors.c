/* The CPU's paths for each width of vector, on arrays large enough to be written past the cache. */
#include "support.h"

SUITE(vectors);

static nd_array on_host(const nd_type *type, nd_extent extent) {
    nd_array array = field_in(ND_HOST, type, extent);
    OK(nd_random_bits(nd_reinterpret_as(array, nd_u8), &(nd_rng){random_bits(), 0}));
    return array;
}

static int64_t large_bytes(void) {
    nd_device_info info;
    OK(nd_device_describe("cpu", &info));
    return (int64_t)fmin(fmax((double)info.cache_bytes / 2, 4 << 20), 64 << 20) + (1 << 20);
}

/* Two views of rank 2 hold the same bytes. */
__attribute__((no_sanitize("address", "undefined"))) static void check_same(nd_view a, nd_view b) {
    const char *x = nd_host_data(a), *y = nd_host_data(b);
    const size_t size = nd_type_size(a.type);
    int64_t wrong = 0;
    for (int64_t row = 0; row < a.extent.dim[0]; row++)
        for (int64_t column = 0; column < a.extent.dim[1]; column++)
            for (size_t k = 0; k < size; k++)
                wrong += x[row * a.stride[0] + column * a.stride[1] + k] !=
                         y[row * b.stride[0] + column * b.stride[1] + k];
    cr_assert_eq(wrong, 0, "for %s in %d columns", nd_type_name(a.type), (int)a.extent.dim[1]);
}

static void check_moves(const nd_type *type, int64_t columns, bool evaluates) {
    const int64_t rows = large_bytes() / (int64_t)nd_type_size(type) / columns | 1;
    const nd_array from = on_host(type, ND_EXTENT(rows, columns)),
                   turned = on_host(type, ND_EXTENT(columns, rows));
    const nd_array whole = field_in(ND_HOST, type, ND_EXTENT(rows, columns + 2));
    const nd_view inner = nd_slice(whole, 1, 1, columns, 1);
    OK(evaluates ? nd_eval(turned, "a", nd_transpose(from)) : nd_copy(turned, nd_transpose(from)));
    check_same(nd_transpose(turned), from);
    OK(evaluates ? nd_eval(inner, "a", from) : nd_copy(inner, from));
    check_same(inner, from);
    OK(nd_fill(from, 3));
    const nd_array three = field_in(ND_HOST, type, ND_SCALAR),
                   zero = field_in(ND_HOST, type, ND_SCALAR);
    OK(nd_fill(three, 3));
    check_same(from, nd_broadcast(three, from.extent));
    OK(nd_copy(from, nd_transpose(turned)));
    check_same(from, inner);
    if (!evaluates) {
        OK(nd_copy(inner, nd_flip(from, 1)));
        check_same(inner, nd_flip(from, 1));
    }
    check_same(nd_slice(whole, 1, 0, 2, columns + 1), nd_broadcast(zero, ND_EXTENT(rows, 2)));
    clean_up();
}

/* A part is drawn an element at a time, with no vectors. The blocks' numbers pass 2^32. */
static void check_draws(const nd_draw *draw) {
    const nd_array whole = field_in(ND_HOST, nd_f32, ND_EXTENT(50, 101));
    const nd_view wanted = nd_slice(whole, 1, 1, 100, 1),
                  part = field_in(ND_HOST, nd_f32, wanted.extent);
    nd_rng rng = {random_bits(), (UINT64_C(4) << 32) - 2001}, twin = rng;
    OK(draw->distribution == ND_UNIFORM ? nd_random_uniform(whole, &rng, draw->a, draw->b)
                                        : nd_random_normal(whole, &rng, draw->a, draw->b));
    OK(nd_random_part(part, &twin, draw, whole.extent, ND_INDEX(0, 1)));
    check_same(part, wanted);
}

/* Whole numbers, whose sums are exact in any order. The scan takes several slabs. */
static void check_sums(void) {
    enum { ROWS = 700001, COLUMNS = 5, COUNT = ROWS * COLUMNS };
    const nd_array from = field(nd_f32, ND_EXTENT(COUNT)), rows = field(nd_f32, ND_EXTENT(ROWS));
    OK(nd_eval(from, "position[0] * position[0] % 101 % 7 - 3"));
    const float *values = contents(from);
    float *row_sums = keep_memory(sizeof(float) * ROWS), *sums = keep_memory(sizeof(float) * COUNT);
    for (int i = 0; i < COUNT; i++)
        row_sums[i / COLUMNS] += values[i], sums[i] = (i ? sums[i - 1] : 0) + values[i];
    OK(nd_reduce(nd_view_as(rows, ND_EXTENT(ROWS, 1)), ND_SUM,
                 nd_view_as(from, ND_EXTENT(ROWS, COLUMNS))));
    HOLDS_BYTES(rows, row_sums, sizeof(float) * ROWS);
    OK(nd_scan(from, ND_SUM, from, 0));
    HOLDS_BYTES(from, sums, sizeof(float) * COUNT);
}

static void check_width(const char *bits) {
    setenv("NDCUDA_VECTOR_BITS", bits, 1);
    if (on_gpu()) cr_skip_test("runs with the CPU as the default device");
    const nd_type *types[] = {nd_u8, nd_u16, nd_u32, nd_u64, nd_vector(nd_u32, 3)};
    for (int t = 0; t < 5; t++) {
        check_moves(types[t], 1101, false);
        check_moves(types[t], 1101, true);
        check_moves(types[t], 2 + t % 3, false);
    }
    check_draws(&(nd_draw){ND_UNIFORM, .a = -0.1, .b = 0.7});
    check_draws(&(nd_draw){ND_NORMAL, .a = 1, .b = 2});
    check_sums();
}

Test(vectors, of_128_bits) { check_width("128"); }
Test(vectors, of_256_bits) { check_width("256"); }
Test(vectors, of_512_bits) { check_width("512"); }
