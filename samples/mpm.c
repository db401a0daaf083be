/* A block of jelly falls and bounces: a material point method on struct fields, with atomics. */
#include "sample.h"

#include <math.h>

typedef struct Particle {
    float position[2], velocity[2], gradient[2][2], strain[2][2];
} Particle;

typedef struct Node {
    float motion[2], mass;
} Node;

static double total(nd_view scalars) {
    double sum = 0;
    ND_CHECK(nd_read_reduce(scalars, ND_SUM, nd_f64, &sum));
    return sum;
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 24 : 96), count = n * n / 2,
              falling = simulated() ? 5 : 200;
    const int steps = simulated() ? falling : 900;
    const float gravity = 2e-4f;
    const nd_type *vec2 = nd_vector(nd_f32, 2), *mat2 = nd_matrix(nd_f32, 2, 2);
    const nd_type *types[] = {
        ND_STRUCT(Particle, ND_MEMBER(position, vec2), ND_MEMBER(velocity, vec2),
                  ND_MEMBER(gradient, mat2), ND_MEMBER(strain, mat2)),
        ND_STRUCT(Node, ND_MEMBER(motion, vec2), ND_MEMBER(mass, nd_f32)), NULL};
    const nd_kernel_options options = {.types = types};
    nd_kernel to_grid = nd_kernel_from_file(SAMPLES "mpm.cu", "to_grid", &options),
              on_grid = nd_kernel_from_file(SAMPLES "mpm.cu", "on_grid", &options),
              from_grid = nd_kernel_from_file(SAMPLES "mpm.cu", "from_grid", &options);

    nd_array particles = nd_field(types[0], ND_EXTENT(count)),
             grid = nd_field(types[1], ND_EXTENT(n, n));
    nd_view position = nd_member(particles, "position"), mass = nd_member(grid, "mass");
    nd_view downwards = nd_project(nd_components(nd_member(particles, "velocity")), 1, 0);
    ND_CHECK(nd_fill(particles, ND_VALUE(types[0], &(Particle){.strain = {{1, 0}, {0, 1}}})));
    ND_CHECK(nd_random_uniform(position, &(nd_rng){.seed = 1}, -1, 1));
    ND_CHECK(nd_eval(position, "b / 2 + b / 6 * (nd::mat<float, 2, 2>(0.9, -0.4, 0.4, 0.9) * a)",
                     position, (float)n));

    for (int step = 1; step <= steps; step++) {
        ND_CHECK(nd_fill(grid, 0));
        ND_CHECK(nd_for_each(to_grid, particles.extent, grid, nd_const(particles), 0.02f));
        ND_CHECK(nd_for_each(on_grid, grid.extent, grid, gravity));
        ND_CHECK(nd_for_each(from_grid, particles.extent, particles, nd_const(grid)));
        /* Until it meets the floor, it falls as any body does. */
        if (step == falling)
            EXPECT(fabs(total(downwards) / count / (gravity * (double)step) - 1) < 1e-3);
    }

    printf("after %d steps, the grid holds the mass of %.2f of %d particles\n", steps, total(mass),
           count);
    EXPECT(fabs(total(mass) - count) < 1e-4 * count);
    draw("mpm.png", mass);

    nd_free(particles);
    nd_free(grid);
    nd_kernel_free(to_grid);
    nd_kernel_free(on_grid);
    nd_kernel_free(from_grid);
    ND_CHECK(nd_trim());
}
