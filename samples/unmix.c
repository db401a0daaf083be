/* Recovers the initial state of a diffusion from its final one, by gradients through every step. */
#include "sample.h"

#include <ndcuda_grad.h>

enum { STEPS = 12 }; /* Even, so that the result ends where it began. */

/* It works in two buffers, as it would with no tape. */
static void diffuse(nd_kernel kernel, nd_view u, nd_view from) {
    nd_array spare = nd_field(u.type, u.extent);
    ND_CHECK(nd_copy(u, from));
    for (int step = 0; step < STEPS; step += 2) {
        ND_CHECK(nd_for_each(kernel, u.extent, spare, nd_const(u)));
        ND_CHECK(nd_for_each(kernel, u.extent, u, nd_const(spare)));
    }
    nd_free(spare);
}

static double distance(nd_view squares, nd_view a, nd_view b) {
    double value = 0;
    ND_CHECK(nd_reduce_eval(squares, ND_SUM, "(a - b) * (a - b)", a, b));
    ND_CHECK(nd_read(squares, &value, sizeof value));
    return value;
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 24 : 128), rounds = simulated() ? 60 : 300;
    nd_kernel step = nd_kernel_from_file(SAMPLES "unmix.cu", "diffuse", NULL),
              pattern = nd_kernel_from_file(SAMPLES "unmix.cu", "pattern", NULL);
    nd_array truth = nd_field(nd_f32, ND_EXTENT(n, n)), seen = nd_clone(truth), u = nd_clone(truth),
             speed = nd_clone(truth), loss = nd_field(nd_f64, ND_SCALAR);
    ND_CHECK(nd_for_each(pattern, truth.extent, truth));
    diffuse(step, seen, truth);

    /* The first guess is what was seen. It moves with momentum, and stays from 0 to 1. */
    nd_array guess = nd_clone(seen);
    for (int round = 0; round < rounds; round++) {
        nd_tape tape = nd_tape_begin(&guess, 1);
        diffuse(step, u, guess);
        const double misfit = distance(loss, u, seen);
        ND_CHECK(nd_tape_end(tape));
        ND_CHECK(nd_backward(tape, loss));
        ND_CHECK(nd_eval(speed, "0.95f * a - b", speed, nd_gradient(tape, guess)));
        nd_tape_free(tape);
        ND_CHECK(nd_eval(guess, "clamp(a + b, 0, 1)", guess, speed));
        if (round % (rounds / 5) == 0) printf("round %3d: the misfit is %.3g\n", round, misfit);
    }
    const double before = distance(loss, seen, truth), after = distance(loss, guess, truth);
    printf("the squared error of the initial state fell from %.1f to %.1f\n", before, after);
    EXPECT(after < before / 3);

    nd_array picture = nd_field(nd_f32, ND_EXTENT(n, 3 * (int64_t)n));
    ND_CHECK(nd_concatenate(picture, (nd_view[]){truth, seen, guess}, 3, 1));
    draw("unmix.png", picture);

    nd_array all[] = {truth, seen, u, speed, loss, guess, picture};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) nd_free(all[i]);
    nd_kernel_free(step);
    nd_kernel_free(pattern);
    ND_CHECK(nd_trim());
}
