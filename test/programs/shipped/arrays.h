/* Arrays in each kind of layout, and their values on the host. Nothing here needs compiled code. */
#ifndef SHIPPED_ARRAYS_H
#define SHIPPED_ARRAYS_H

#include <ndcuda.h>

typedef enum way { PACKED, TRANSPOSED, REVERSED, SPREAD, MISALIGNED, FAR, WAYS } way;

/* The case at hand. Each array takes the next way, if they are `mixed`. */
extern struct trial {
    const char *name;
    int64_t rows, columns;
    way way;
    bool is_mixed;
} trial;

/* All that these return lasts until end_trial. Types are f32, i32, i64 and u8, and c64 for `place`.
 */
nd_view place(const nd_type *type, nd_extent extent);
nd_view own(nd_array array);
double *zeros(int64_t count);
double *values_of(nd_view view);
void store(nd_view view, const double *values);
double *draw(nd_view view, int low, int high); /* Whole numbers, with both ends included. */
void end_trial(void);

/* Exits unless the view has `count` values, each within `slack` of what is wanted. */
void expect_near(nd_view view, const double *wanted, int64_t count, double slack);
#define EXPECT(view, wanted) expect_near(view, wanted, nd_size(view), 0)

#endif
