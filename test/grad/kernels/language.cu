// C++ as users write it. `real` is float or double.
#include "helpers.cuh"

#include <assert.h>
#include <math.h>
#include <stdio.h>

constexpr real step = 1.0 / 8, half_step = step / 2;
constexpr int steps = int(1 / step);
const real weights[3] = {0.25, HALF, 0.25};

enum { FEW = steps > 4 ? 3 : 2 };

struct Spring {
    real stiffness, rest = 0.5;

    real force(real length) const { return stiffness * (rest - length); }
};

void swap(real &a, real &b) {
    const real old = a;
    a = b, b = old;
}

void halve(real *x) { *x /= 2; }

real power(real x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }

// No gradient would come through this one, which nothing here calls.
int bits_of(real x) { return *reinterpret_cast<int *>(&x) + int(sizeof(real)); }

void everything(nd::index<1> i, nd::view<real, 2> out, nd::view<const real, 2> in, real gain,
                nd::view<int, 1> counts, nd::view<const int, 1> order) {
    const auto row = in.project(0, i[0]);
    real a = row(0), b = row(1), c = row(2), local[FEW];
    int k = 0;
    auto put = [&](real value) { out(i[0], k++) = value * gain; };
    assert(sizeof(local) / sizeof(local[0]) == FEW);
    if (a < 0) printf("%f\n", double(a));

    auto total = 0.f;
    for (int j = 0; j < FEW; j++) local[j] = weights[j] * row(order(j));
    for (real each : local) total += float(0 * each) + 1;
    put(local[int(3 * a) % FEW] * total);

    real x = 1;
    for (;;) {
        const real change = (x * x - a) / (2 * x);
        x -= change;
        if (std::abs(change) < 1e-5) break;
    }
    put(x);

    swap(a, b), halve(&c);
    put(mix(a, c, real(half_step)) + lerp(a, 2, c));
    put(RELU(a - b) + (c > HALF ? 0.0 : c) + (a > 1 ? 1 : b > 1 ? b : 2 * c));
    put(Spring{a}.force(b) + power(c, 3));

    int cell = floor(4 * a), other = b < 0.7 ? 0 : 4 * b;
    cell *= 1.5;
    put(a * cell + b * other + static_cast<int>(c) + !c);
    put(a++ * b), --a;

    // It reads what it has written, in both kinds of view.
    counts[i] += 2;
    out(i[0], k) += a, out(i[0], k) *= b * counts[i];
    k++;
    const real *first = &in(i[0], 0);
    put(first[1] * first[2] + in.data()[0]);
    put(nd::rng(1, i).uniform<float>() * a + M_PI * in.view_as(ND_REST)(i[0]));
    put(sum(row.template reinterpret_as<nd::vec<real, 3>>()(0) * b));
    const double3 own = make_double3(a, b, 2);
    put(own.x * own.y * own.z);
}

void long_loop(nd::index<1> i, auto out, auto in, auto lengths) {
    real total = 0;
    for (int k = 0; k < lengths[i]; k++)
        total = total * real(0.999) + sin(in(k % in.size()) + k % 5);
    out[i] = total;
}

#ifdef __CUDACC__
__global__ void unrelated(real *to) {
    __shared__ real tile[32];
    to[threadIdx.x] = tile[threadIdx.x];
}
#endif
