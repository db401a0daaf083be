/* A cloud of stars collapses. On a GPU, a raw kernel with shared memory works out the same forces.
 */
#include "sample.h"

#include <math.h>

static nd_kernel kernel_named(const char *function) {
    return nd_kernel_from_file(SAMPLES "nbody.cu", function, NULL);
}

static double reduced(nd_op op, const char *expression, nd_view a, nd_view b) {
    nd_array result = nd_field(nd_f64, ND_SCALAR);
    double value = 0;
    ND_CHECK(nd_reduce_eval(result, op, expression, a, b));
    ND_CHECK(nd_read(result, &value, sizeof value));
    nd_free(result);
    return value;
}

static void compare_with_tiles(nd_view acceleration, nd_view bodies) {
    enum { THREADS = 128 };
    nd_kernel tiled = kernel_named("accelerate_in_tiles");
    nd_array again = nd_field(acceleration.type, acceleration.extent);
    nd_status status =
        nd_launch(tiled, ND_EXTENT((nd_size(bodies) + THREADS - 1) / THREADS), ND_EXTENT(THREADS),
                  THREADS * nd_type_size(bodies.type), again, bodies);
    if (status == ND_ERR_UNSUPPORTED) {
        printf("%s\n", nd_last_error());
    } else {
        ND_CHECK(status);
        double difference = reduced(ND_MAX, "norm(a - b)", again, acceleration);
        printf("the raw kernel differs by at most %.1e\n", difference);
        EXPECT(difference < 1e-4);
    }
    nd_free(again);
    nd_kernel_free(tiled);
}

int main(int argc, char **argv) {
    const int count = size_from(argc, argv, simulated() ? 200 : 2000), steps = simulated() ? 4 : 50;
    nd_kernel accelerate = kernel_named("accelerate"), advance = kernel_named("advance");
    nd_array bodies = nd_vector_field(nd_f32, 4, ND_EXTENT(count));
    nd_array velocity = nd_vector_field(nd_f32, 3, bodies.extent),
             acceleration = nd_clone(velocity);

    nd_rng rng = {.seed = 1};
    ND_CHECK(nd_random_normal(bodies, &rng, 0, 0.5));
    ND_CHECK(nd_random_uniform(nd_project(nd_components(bodies), 1, 3), &rng, 0, 2.0 / count));

    for (int step = 0; step < steps; step++) {
        ND_CHECK(nd_for_each(accelerate, bodies.extent, acceleration, nd_const(bodies)));
        if (step == 0) compare_with_tiles(acceleration, bodies);
        ND_CHECK(nd_for_each(advance, bodies.extent, bodies, velocity, acceleration, 0.01f));
    }

    /* The stars move, but every pull has its opposite, so the cloud as a whole stays at rest. */
    double motion = reduced(ND_SUM, "a.w * norm(b)", bodies, velocity);
    double momentum = reduced(ND_SUM, "a.w * (b.x + b.y + b.z)", bodies, velocity);
    printf("after %d steps the momenta's sizes add up to %.3g, and they to %.1e\n", steps, motion,
           momentum);
    EXPECT(motion > 0 && fabs(momentum) < 1e-5 * motion);

    nd_free(bodies);
    nd_free(velocity);
    nd_free(acceleration);
    nd_kernel_free(accelerate);
    nd_kernel_free(advance);
    ND_CHECK(nd_trim());
}
