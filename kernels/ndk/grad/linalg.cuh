// Determinants, inverses and decompositions of active matrices. Each takes its value from
// ndcuda/linalg.cuh. Its derivatives are those of a formula that is linear in the matrix.
#ifndef NDCUDA_GRAD_LINALG_CUH
#define NDCUDA_GRAD_LINALG_CUH

#include "ndcuda/linalg.cuh"
#include "ndk/grad/elements.cuh"

namespace nd {

template <class T, int N> ND_FN auto determinant(const mat<detail::grad::active<T>, N, N> &from) {
    const mat<detail::grad::active<T>, N, N> m = from;
    const T value = determinant(detail::grad::value_of(m));
    if constexpr (N == 2 || N == 3)
        return detail::grad::revalued(detail::careful::expand(m), value);
    else // It has no division, so it holds for a singular matrix too.
        return detail::grad::revalued(detail::careful::ring_determinant(m), value);
}

template <class T, int N> ND_FN auto inverse(const mat<detail::grad::active<T>, N, N> &from) {
    const mat<detail::grad::active<T>, N, N> m = from;
    const mat<T, N, N> value = inverse(detail::grad::value_of(m));
    return detail::grad::with_value(value, -value * m * value);
}

// With p = u' dm v, the singular values change by the diagonal of p. The part of p that is not
// symmetric turns u and v against each other, and the rest turns them together.
template <class T, int N> ND_FN auto svd(const mat<detail::grad::active<T>, N, N> &from) {
    using namespace detail::grad;
    const mat<active<T>, N, N> m = from;
    const svd_result<T, N> parts = svd(value_of(m));
    const auto p = transpose(parts.u) * m * parts.v;
    mat<active<T>, N, N> left{}, right{};
    ND_UNROLL
    for (int k = 0; k < N * N; k++) {
        const int r = k / N, c = k % N;
        if (r == c) continue;
        const T gap = parts.sigma[c] - parts.sigma[r];
        const auto apart = (p(r, c) - p(c, r)) / (2 * (parts.sigma[r] + parts.sigma[c])),
                   together = (p(r, c) + p(c, r)) / (2 * gap);
        left(r, c) = together + apart, right(r, c) = together - apart;
        // At a tie, gradients that cancel before they meet the infinity would leave a wrong number.
        if (gap == 0) left(r, c) = p(r, c) * T(NAN), right(r, c) = p(r, c) * T(NAN);
    }
    return svd_result<active<T>, N>{
        with_value(parts.u, parts.u * left),
        with_value(parts.sigma, detail::generate<N>([&](int k) { return p(k, k); })),
        with_value(parts.v, parts.v * right)};
}

template <class T, int N> ND_FN auto polar(const mat<detail::grad::active<T>, N, N> &from) {
    using namespace detail::grad;
    const mat<active<T>, N, N> m = from;
    const svd_result<T, N> parts = svd(value_of(m));
    const polar_result<T, N> value = polar(value_of(m));
    const auto p = transpose(parts.u) * m * parts.v;
    mat<active<T>, N, N> turn{};
    ND_UNROLL
    for (int k = 0; k < N * N; k++) {
        const int r = k / N, c = k % N;
        if (r != c) turn(r, c) = (p(r, c) - p(c, r)) / (parts.sigma[r] + parts.sigma[c]);
    }
    const auto rotation = with_value(value.rotation, parts.u * turn * transpose(parts.v));
    return polar_result<active<T>, N>{rotation, with_value(value.stretch, transpose(rotation) * m)};
}

} // namespace nd

#endif
