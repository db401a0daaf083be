/* Poisson's equation by conjugate gradients. Every number of the method is a rank-0 array, so an
 * iteration only queues work; the host looks at the residual once in ten. */
#include "sample.h"

typedef struct solver {
    nd_kernel laplace;
    nd_array x, residual, direction, product;
    nd_array norm, old_norm, curvature;
} solver;

static void iterate(const solver *s) {
    ND_CHECK(nd_for_each(s->laplace, s->x.extent, s->product, s->direction));
    ND_CHECK(nd_reduce_eval(s->curvature, ND_SUM, "a * b", s->direction, s->product));
    ND_CHECK(nd_eval(s->x, "a + b / c * d", s->x, s->norm, s->curvature, s->direction));
    ND_CHECK(nd_eval(s->residual, "a - b / c * d", s->residual, s->norm, s->curvature, s->product));
    ND_CHECK(nd_copy(s->old_norm, s->norm));
    ND_CHECK(nd_reduce_eval(s->norm, ND_SUM, "a * a", s->residual));
    ND_CHECK(
        nd_eval(s->direction, "a + b / c * d", s->residual, s->norm, s->old_norm, s->direction));
}

static double value_of(nd_view scalar) {
    double value = 0;
    ND_CHECK(nd_read(scalar, &value, sizeof value));
    return value;
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 16 : 256);
    solver s = {.laplace = nd_kernel_from_file(SAMPLES "poisson.cu", "laplace", NULL)};
    nd_array answer;
    nd_array *arrays[] = {&answer,    &s.x,    &s.residual, &s.direction,
                          &s.product, &s.norm, &s.old_norm, &s.curvature};
    for (int i = 0; i < 8; i++) *arrays[i] = nd_field(nd_f64, i < 5 ? ND_EXTENT(n, n) : ND_SCALAR);

    /* The right-hand side is made from a known answer. With x = 0, it is the first residual. */
    ND_CHECK(nd_random_normal(answer, &(nd_rng){.seed = 1}, 0, 1));
    ND_CHECK(nd_for_each(s.laplace, answer.extent, s.residual, answer));
    ND_CHECK(nd_copy(s.direction, s.residual));
    ND_CHECK(nd_reduce_eval(s.norm, ND_SUM, "a * a", s.residual));

    int iterations = 0;
    for (; iterations < 10 * n && value_of(s.norm) > 1e-20; iterations += 10)
        for (int i = 0; i < 10; i++) iterate(&s);

    ND_CHECK(nd_reduce_eval(s.norm, ND_MAX, "abs(a - b)", s.x, answer));
    printf("%d x %d: greatest error %.1e after %d iterations\n", n, n, value_of(s.norm),
           iterations);
    EXPECT(value_of(s.norm) < 1e-8);
    draw("poisson.png", s.x);

    nd_kernel_free(s.laplace);
    for (int i = 0; i < 8; i++) nd_free(*arrays[i]);
    ND_CHECK(nd_trim());
}
