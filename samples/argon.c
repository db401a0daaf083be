/* A crystal of argon melts in a periodic box, and its energy stays the same. */
#include "sample.h"

#include <math.h>

static nd_kernel kernel_named(const char *function) {
    return nd_kernel_from_file(SAMPLES "argon.cu", function, NULL);
}

static double mean_of(const char *expression, nd_view velocity, nd_view potential) {
    nd_array result = nd_field(nd_f64, ND_SCALAR);
    double value = 0;
    ND_CHECK(nd_reduce_eval(result, ND_MEAN, expression, velocity, potential));
    ND_CHECK(nd_read(result, &value, sizeof value));
    nd_free(result);
    return value;
}

int main(int argc, char **argv) {
    const int side = size_from(argc, argv, simulated() ? 6 : 14), steps = simulated() ? 4 : 500;
    const float spacing = 1.1f, box = spacing * (float)side, cutoff = 2.5f, dt = 0.004f;
    nd_kernel start = kernel_named("start"), accelerate = kernel_named("accelerate"),
              paint = kernel_named("paint");
    const nd_extent atoms = ND_EXTENT((int64_t)side * side * side);
    nd_array x = nd_vector_field(nd_f32, 3, atoms), v = nd_clone(x), force = nd_clone(x);
    nd_array potential = nd_field(nd_f32, atoms);

    ND_CHECK(nd_for_each(start, atoms, x, v, side, spacing));
    nd_point_grid grid = nd_point_grid_create(x, cutoff, (double[]){box, box, box});
    ND_CHECK(nd_for_each(accelerate, atoms, force, potential, x, grid, cutoff));
    const double before = mean_of("dot(a, a) / 2 + b", v, potential),
                 order = mean_of("b", v, potential);

    /* One step of velocity Verlet. Atoms may leave the box: the grid takes them the short way. */
    ND_CHECK(nd_record_begin(ND_DEFAULT_QUEUE));
    ND_CHECK(nd_eval(v, "a + b * c", v, force, dt / 2));
    ND_CHECK(nd_eval(x, "a + b * c", x, v, dt));
    ND_CHECK(nd_point_grid_update(grid, x));
    ND_CHECK(nd_for_each(accelerate, atoms, force, potential, x, grid, cutoff));
    ND_CHECK(nd_eval(v, "a + b * c", v, force, dt / 2));
    nd_recording step = nd_record_end(ND_DEFAULT_QUEUE);
    for (int i = 0; i < steps; i++) ND_CHECK(nd_replay(step));

    const double after = mean_of("dot(a, a) / 2 + b", v, potential),
                 change = mean_of("b", v, potential) - order;
    printf("each atom's energy: %.5f before and %.5f after, while %.3f changed its form\n", before,
           after, change);
    EXPECT(fabs(after - before) < 1e-3 && fabs(after - before) < 0.02 * fabs(change));

    nd_array picture = nd_field(nd_f32, simulated() ? ND_EXTENT(16, 16) : ND_EXTENT(320, 320));
    ND_CHECK(nd_for_each(paint, picture.extent, picture, grid, box));
    draw("argon.png", picture);

    const nd_array arrays[] = {x, v, force, potential, picture};
    for (int i = 0; i < 5; i++) nd_free(arrays[i]);
    nd_recording_free(step);
    nd_point_grid_free(grid);
    nd_kernel_free(start);
    nd_kernel_free(accelerate);
    nd_kernel_free(paint);
    ND_CHECK(nd_trim());
}
