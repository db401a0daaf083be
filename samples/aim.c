/* Finds the velocities with which to throw balls, so that they meet on a circle. */
#include "sample.h"

#include <ndcuda_grad.h>

static nd_kernel kernel_named(const char *function) {
    return nd_kernel_from_file(SAMPLES "aim.cu", function, NULL);
}

/* The steps work in place. With a `mark` kernel, they leave their tracks in the picture. */
static nd_array throw_all(nd_kernel fly, nd_view start, nd_view thrown, const nd_kernel *mark,
                          nd_view picture) {
    const int steps = simulated() ? 20 : 100;
    nd_array position = nd_clone(start), velocity = nd_clone(thrown);
    for (int step = 1; step <= steps; step++) {
        ND_CHECK(nd_for_each(fly, position.extent, position, velocity, 0.8f / (float)steps));
        if (mark)
            ND_CHECK(
                nd_for_each(*mark, position.extent, picture, position, step < steps ? 90 : 255));
    }
    nd_free(velocity);
    return position;
}

int main(int argc, char **argv) {
    const int count = size_from(argc, argv, simulated() ? 8 : 48);
    nd_kernel fly = kernel_named("fly"), place = kernel_named("place"), mark = kernel_named("mark");
    nd_array start = nd_vector_field(nd_f32, 2, ND_EXTENT(count)), target = nd_clone(start),
             thrown = nd_clone(start), loss = nd_field(nd_f32, ND_SCALAR),
             picture = nd_field(nd_u8, ND_EXTENT(256, 256));
    ND_CHECK(nd_for_each(place, start.extent, start, target));

    float first = 0, miss = 0;
    for (int round = 0; round <= 40; round++) {
        nd_tape tape = nd_tape_begin(&thrown, 1);
        nd_array end = throw_all(fly, start, thrown, NULL, picture);
        ND_CHECK(nd_reduce_eval(loss, ND_SUM, "norm_squared(a - b)", end, target));
        nd_free(end);
        ND_CHECK(nd_tape_end(tape));
        ND_CHECK(nd_backward(tape, loss));
        ND_CHECK(nd_eval(thrown, "a - 0.9f * b", thrown, nd_gradient(tape, thrown)));
        nd_tape_free(tape);
        ND_CHECK(nd_read(loss, &miss, sizeof miss));
        if (round == 0) first = miss;
        if (round % 10 == 0) printf("round %2d: the squared misses add up to %.2g\n", round, miss);
    }
    EXPECT(miss < 1e-3 * first);

    nd_free(throw_all(fly, start, thrown, &mark, picture));
    draw("aim.png", picture);

    nd_array all[] = {start, target, thrown, loss, picture};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) nd_free(all[i]);
    nd_kernel_free(fly);
    nd_kernel_free(place);
    nd_kernel_free(mark);
    ND_CHECK(nd_trim());
}
