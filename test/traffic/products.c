/* The products that ndcuda's own kernels make. Those of cuBLAS cannot be counted. */
#include "traffic.h"

static void multiply(nd_view to, nd_view a, nd_view b) {
    count_from_here(bytes_of(to) + bytes_of(a) + bytes_of(b));
    ND_CHECK(nd_matmul(to, a, b));
}

static void batch(const nd_type *type, int64_t side) {
    const nd_extent extent = ND_EXTENT(LENGTH / 2 / (side * side), side, side);
    multiply(any(type, extent), any(type, extent), any(type, extent));
}

static void threes(const nd_type *type) { batch(type, 3); }
static void fours(const nd_type *type) { batch(type, 4); }
static void eights(const nd_type *type) { batch(type, 8); }

static void points(const nd_type *type) {
    const nd_extent extent = ND_EXTENT(LENGTH / 3, 3);
    multiply(any(type, extent), any(type, extent), any(type, ND_EXTENT(3, 3)));
}

static void dot(const nd_type *type) {
    multiply(any(type, ND_SCALAR), any(type, LINE), any(type, LINE));
}

static void vector(const nd_type *type) {
    multiply(any(type, ND_EXTENT(ROWS)), any(type, PLANE), any(type, ND_EXTENT(COLUMNS)));
}

#define SQUARE ND_EXTENT(255 * STRETCH, 255 * STRETCH)

static void tiles(const nd_type *type) {
    multiply(any(type, SQUARE), any(type, SQUARE), any(type, SQUARE));
}

static void turned_tiles(const nd_type *type) {
    multiply(any(type, SQUARE), nd_transpose(any(type, SQUARE)), nd_transpose(any(type, SQUARE)));
}

const traffic_case traffic_products[] = {{"matmul/3x3", threes, "f32 f64"},
                                         {"matmul/4x4", fours, "f32"},
                                         {"matmul/8x8", eights, "f32"},
                                         {"matmul/points", points, "f32"},
                                         {"matmul/dot", dot, "f32"},
                                         {"matmul/vector", vector, "i32"},
                                         {"matmul/tiles", tiles, "i32 i64"},
                                         {"matmul/turned-tiles", turned_tiles, "i32"},
                                         {0}};
