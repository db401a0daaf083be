/* Cases for `make traffic` and `make bench-layouts`. Each prepares its arrays, calls
 * count_from_here, and does its work. */
#ifndef TEST_TRAFFIC_H
#define TEST_TRAFFIC_H

#include <ndcuda.h>

/* A case is run as "name/type" for each word of `types`, such as "u8 f32 u8x3". */
typedef struct traffic_case {
    const char *name;
    void (*run)(const nd_type *type);
    const char *types;
} traffic_case;

/* A program's lists end with NULL, and each list with a NULL name. */
extern const traffic_case *const traffic_lists[];
extern const traffic_case traffic_moves[], traffic_operations[], traffic_orders[],
    traffic_kernels[], traffic_everyday[], traffic_products[], traffic_transforms[],
    traffic_simulation[], traffic_gradients[];

/* What is timed has sides of STRETCH times those that are counted, so as to outgrow the cache. */
#ifndef STRETCH
#define STRETCH 1
#endif

/* About 4 million elements times MORE, at odd sizes. */
enum {
    MORE = STRETCH * STRETCH,
    ROWS = 2047 * STRETCH,
    COLUMNS = 2049 * STRETCH,
    LENGTH = 4194301 * MORE
};
#define PLANE ND_EXTENT(ROWS, COLUMNS)
#define LINE ND_EXTENT(LENGTH)

/* Arrays that last until the case ends: of any values; and floats in [0, 1) or random bits. */
nd_array any(const nd_type *type, nd_extent extent);
nd_array noise(const nd_type *type, nd_extent extent);

/* A row without its first `skipped` elements, which moves it off its alignment. */
nd_view shifted(nd_view row, int skipped);

int64_t bytes_of(nd_view view);

/* The rest of the case is counted or timed, against the bytes that it has to read and write. */
void count_from_here(int64_t needed);

/* counted.c or timed.c defines that, and these. `run` does the case, whose arrays then remain. */
void observe(const char *name, void (*run)(const nd_type *type), const nd_type *type);
void fill_with_noise(nd_array array);

/* Draws noise on the array's own device. */
void draw_noise(nd_array array);

#endif
