/* The volume of the five-dimensional unit ball by random sampling, with its error bar. */
#include "sample.h"

#include <math.h>

int main(int argc, char **argv) {
    const int trials = size_from(argc, argv, simulated() ? 1000 : 100000),
              darts = simulated() ? 20 : 200;
    nd_array volumes = nd_field(nd_f64, ND_EXTENT(trials));
    nd_kernel throw_darts = nd_kernel_from_file(SAMPLES "monte_carlo.cu", "throw_darts", NULL);
    ND_CHECK(nd_for_each(throw_darts, volumes.extent, volumes, 2024, darts));
    ND_CHECK(nd_eval(volumes, "a * 32", volumes)); /* The cube holds one of 32 equal parts. */

    /* A rank-0 array broadcasts, so the mean need not leave the device to be subtracted. */
    nd_array results = nd_field(nd_f64, ND_EXTENT(2));
    nd_view mean = nd_project(results, 0, 0), variance = nd_project(results, 0, 1);
    ND_CHECK(nd_reduce_eval(mean, ND_SUM, "a / b", volumes, trials));
    ND_CHECK(nd_reduce_eval(variance, ND_SUM, "(a - b) * (a - b) / c", volumes, mean, trials - 1));

    double found[2];
    ND_CHECK(nd_read(results, found, sizeof found));
    double error = sqrt(found[1] / trials), exact = 8 * M_PI * M_PI / 15;
    printf("volume: %.4f +- %.4f (exactly %.4f)\n", found[0], error, exact);
    EXPECT(error > 0 && error < 0.1);
    EXPECT(fabs(found[0] - exact) < 4 * error);

    nd_kernel_free(throw_darts);
    nd_free(volumes);
    nd_free(results);
    ND_CHECK(nd_trim());
}
