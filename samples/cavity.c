/* A lid drags the fluid in a square cavity round, at a Reynolds number of 100. */
#include "sample.h"

/* Velocities on the two centre lines, from tables I and II of Ghia, Ghia and Shin, Journal of
 * Computational Physics 48 (1982). */
static const float ghia[15][4] = {
    {0.9766f, 0.84123f, 0.9688f, -0.05906f},  {0.9688f, 0.78871f, 0.9609f, -0.07391f},
    {0.9609f, 0.73722f, 0.9531f, -0.08864f},  {0.9531f, 0.68717f, 0.9453f, -0.10313f},
    {0.8516f, 0.23151f, 0.9063f, -0.16914f},  {0.7344f, 0.00332f, 0.8594f, -0.22445f},
    {0.6172f, -0.13641f, 0.8047f, -0.24533f}, {0.5000f, -0.20581f, 0.5000f, 0.05454f},
    {0.4531f, -0.21090f, 0.2344f, 0.17527f},  {0.2813f, -0.15662f, 0.2266f, 0.17507f},
    {0.1719f, -0.10150f, 0.1563f, 0.16077f},  {0.1016f, -0.06434f, 0.0938f, 0.12317f},
    {0.0703f, -0.04775f, 0.0781f, 0.10890f},  {0.0625f, -0.04192f, 0.0703f, 0.10091f},
    {0.0547f, -0.03717f, 0.0625f, 0.09233f}};

static nd_kernel kernel_named(const char *function) {
    return nd_kernel_from_file(SAMPLES "cavity.cu", function, NULL);
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 32 : 64), steps = simulated() ? 10 : 250 * n;
    const float lid = 0.1f, viscosity = lid * (float)n / 100, rate = 1 / (3 * viscosity + 0.5f);
    const nd_extent cells = ND_EXTENT(n, n);
    nd_kernel start = kernel_named("start"), step = kernel_named("step"),
              compare = kernel_named("compare");

    /* With nd_field(nd_f32, ND_EXTENT(n, n, 9)) these would be packed, and nothing else changes. */
    nd_array f = nd_allocate_planar(nd_f32, 9, cells, NULL),
             next = nd_allocate_planar(nd_f32, 9, cells, NULL);
    nd_array velocity = nd_vector_field(nd_f32, 2, cells);
    ND_CHECK(nd_for_each(start, cells, f));
    for (int i = 0; i < steps; i += 2) {
        ND_CHECK(nd_for_each(step, cells, next, velocity, f, rate, lid));
        ND_CHECK(nd_for_each(step, cells, f, velocity, next, rate, lid));
    }

    nd_array table = nd_field(nd_f32, ND_EXTENT(15, 4)), errors = nd_field(nd_f32, ND_EXTENT(15));
    double mass = 0, error = 0;
    ND_CHECK(nd_write(table, ghia, sizeof ghia));
    ND_CHECK(nd_for_each(compare, errors.extent, errors, table, velocity, lid));
    ND_CHECK(nd_read_reduce(errors, ND_MAX, nd_f64, &error));
    ND_CHECK(nd_read_reduce(f, ND_SUM, nd_f64, &mass));
    printf("after %d steps of %d x %d, within %.4f of the published velocities\n", steps, n, n,
           error);
    EXPECT(mass > 0.999 * n * n && mass < 1.001 * n * n);
    EXPECT(error < 0.01 || simulated()); /* There the flow has only begun. */

    const nd_view speed = nd_project(f, 2, 0);
    ND_CHECK(nd_eval(speed, "sqrt(norm(a))", velocity));
    draw("cavity.png", speed);

    const nd_array arrays[] = {f, next, velocity, table, errors};
    for (int i = 0; i < 5; i++) nd_free(arrays[i]);
    nd_kernel_free(start);
    nd_kernel_free(step);
    nd_kernel_free(compare);
    ND_CHECK(nd_trim());
}
