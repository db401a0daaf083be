/* Dye rolls up into vortices between two streams: stable fluids, on vector fields. */
#include "sample.h"

enum { START, ADVECT, DIVERGE, RELAX, PROJECT, KERNELS };

static float greatest(nd_view field) {
    float value = 0;
    ND_CHECK(nd_read_reduce(field, ND_MAX, nd_f32, &value));
    return value;
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 32 : 256), steps = simulated() ? 5 : 330;
    const char *names[KERNELS] = {"start", "advect", "diverge", "relax", "project"};
    nd_kernel kernel[KERNELS];
    for (int k = 0; k < KERNELS; k++)
        kernel[k] = nd_kernel_from_file(SAMPLES "fluid.cu", names[k], NULL);

    const nd_extent grid = ND_EXTENT(n, n);
    nd_array vectors = nd_vector_field(nd_f32, 2, ND_EXTENT(2, n, n));
    nd_array scalars = nd_field(nd_f32, ND_EXTENT(4, n, n));
    nd_view velocity = nd_project(vectors, 0, 0), moved = nd_project(vectors, 0, 1);
    nd_view dye = nd_project(scalars, 0, 0), pressure = nd_project(scalars, 0, 1),
            divergence = nd_project(scalars, 0, 2), spare = nd_project(scalars, 0, 3);

    ND_CHECK(nd_for_each(kernel[START], grid, velocity, dye));
    for (int step = 0; step < steps; step++) {
        ND_CHECK(nd_for_each(kernel[ADVECT], grid, spare, dye, velocity));
        ND_CHECK(nd_copy(dye, spare));
        ND_CHECK(nd_for_each(kernel[ADVECT], grid, moved, nd_const(velocity), nd_const(velocity)));
        ND_CHECK(nd_for_each(kernel[DIVERGE], grid, divergence, moved));
        for (int round = 0; round < 15; round++) {
            ND_CHECK(nd_for_each(kernel[RELAX], grid, spare, pressure, divergence));
            ND_CHECK(nd_for_each(kernel[RELAX], grid, pressure, spare, divergence));
        }
        ND_CHECK(nd_for_each(kernel[PROJECT], grid, velocity, moved, pressure));
    }

    /* The projection takes out most of the divergence, and advection makes no new extreme. */
    ND_CHECK(nd_for_each(kernel[DIVERGE], grid, spare, velocity));
    printf("greatest divergence: %.1e before the projection, %.1e after\n", greatest(divergence),
           greatest(spare));
    EXPECT(greatest(spare) < 0.5f * greatest(divergence));
    EXPECT(greatest(dye) > 0.9f && greatest(dye) < 1.001f);
    draw("fluid.png", dye);

    nd_free(vectors);
    nd_free(scalars);
    for (int k = 0; k < KERNELS; k++) nd_kernel_free(kernel[k]);
    ND_CHECK(nd_trim());
}
