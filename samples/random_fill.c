/* A generator that knows only one axis fills arrays of any rank, through nd_view_as. */
#include "sample.h"

#include <math.h>

static nd_status generate_row(nd_view row, nd_rng *rng) {
    return row.extent.rank == 1 ? nd_random_uniform(row, rng, 0, 1) : ND_ERR_EXTENT;
}

static nd_status fill_randomly(nd_view any, nd_rng *rng) {
    return generate_row(nd_view_as(any, ND_EXTENT(ND_REST)), rng);
}

int main(void) {
    nd_array square = nd_field(nd_f32, ND_EXTENT(3, 3));
    nd_array cube = nd_field(nd_f32, ND_EXTENT(32, 32, 32));

    /* One seed gives one stream, whatever the rank and on every device. */
    ND_CHECK(fill_randomly(square, &(nd_rng){.seed = 7}));
    ND_CHECK(fill_randomly(cube, &(nd_rng){.seed = 7}));
    show("3 x 3", square);

    nd_array same = nd_field(nd_bool, ND_SCALAR);
    bool starts_alike = false;
    ND_CHECK(nd_reduce_eval(same, ND_ALL, "a == b", square, nd_view_as(cube, square.extent)));
    ND_CHECK(nd_read(same, &starts_alike, sizeof starts_alike));
    EXPECT(starts_alike);

    double sum = 0;
    ND_CHECK(nd_read_reduce(cube, ND_SUM, nd_f64, &sum));
    double mean = sum / (double)nd_size(cube);
    printf("mean of 32 x 32 x 32: %.4f\n", mean);
    EXPECT(fabs(mean - 0.5) < 0.01);

    nd_free(square);
    nd_free(cube);
    nd_free(same);
    ND_CHECK(nd_trim());
}
