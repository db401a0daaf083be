// The kernel library's functions whose stock form would lose a derivative in a short cut, or look
// at a float's bits. Each takes its value from that form, and its derivatives from a plain formula.
#ifndef NDCUDA_GRAD_LIBRARY_CUH
#define NDCUDA_GRAD_LIBRARY_CUH

#include "ndk/grad/arms.cuh"
#include "ndk/grad/atomic.cuh"

// These follow the parts of the library that the source may use.
#ifdef NDCUDA_LINALG_CUH
#include "ndk/grad/linalg.cuh"
#endif
#if defined(NDCUDA_POINT_GRID_CUH) && !defined(ND_DUALS)
#include "ndk/grad/point_grid.cuh"
#endif

namespace nd {
namespace detail::grad {

template <class A, class B>
concept active_complex_pair = has_active<A> || has_active<B>;

// For a function of a complex number that has this value and derivative.
template <class T>
ND_FN complex<active<T>> analytic(complex<T> value, complex<T> by, const complex<active<T>> &z) {
    return with_value(value,
                      complex<active<T>>(by.re * z.re - by.im * z.im, by.re * z.im + by.im * z.re));
}

template <class A, class B, class T>
ND_FN auto analytic(complex<T> value, complex<T> by_a, const A &a, complex<T> by_b, const B &b) {
    const complex<active<T>> x = analytic(value, by_a, complex<active<T>>(a)),
                             y = analytic(value, by_b, complex<active<T>>(b));
    return with_value(value, complex<active<T>>(x.re + y.re, x.im + y.im));
}

template <class T, class P> ND_FN auto blend(const T &a, const T &b, const P &part) {
    return with_value(detail::blend(value_of(a), value_of(b), value_of(part)),
                      a * (1 - part) + b * part);
}

template <int Axis, int N, class P, class Read>
ND_FN auto blend_from(index<N> corner, const vec<P, N> &parts, Read read) {
    if constexpr (Axis == N) {
        return read(corner);
    } else {
        const auto first = grad::blend_from<Axis + 1>(corner, parts, read);
        corner[Axis]++;
        return grad::blend(first, grad::blend_from<Axis + 1>(corner, parts, read), parts[Axis]);
    }
}

template <class View, class P, int N, class... Edges>
ND_FN auto sample(const View &from, const vec<P, N> &place, Edges... edges) {
    using Real = common<P>;
    using Result = lifted<plain<decltype(lowered<typename View::value_type>{} * Real{})>>;
    const vec<int, N> rules = rules_of<N>(edges...);
    index<N> low{};
    vec<active<Real>, N> parts;
    ND_UNROLL
    for (int axis = 0; axis < N; axis++) {
        const active<Real> at = place[axis];
        const between<Real> own(at.held.value, from.extent(axis), rules[axis]);
        low[axis] = own.low, parts[axis] = revalued(at, own.part);
    }
    return grad::blend_from<0>(
        low, parts, [&](const index<N> &corner) { return Result(from.at(corner, edges...)); });
}

} // namespace detail::grad

// ---- Complex numbers. `x` and `y` are the values of `a` and `b`, and `z` is the result's.

#define ND_DEFINE_(name, expression, by_a, by_b)                                                   \
    template <class A, class B>                                                                    \
    ND_FN auto name(A a, B b) requires detail::complex_pair<A, B> &&                               \
        detail::grad::active_complex_pair<A, B> {                                                  \
        const auto x = detail::grad::value_of(a);                                                  \
        const auto y = detail::grad::value_of(b);                                                  \
        const auto z = expression;                                                                 \
        using Z = detail::plain<decltype(z)>;                                                      \
        return detail::grad::analytic(z, Z(by_a), a, Z(by_b), b);                                  \
    }
#define ND_ANALYTIC_(name, by)                                                                     \
    template <class T> ND_FN auto name(complex<detail::grad::active<T>> a) {                       \
        const complex<T> x = detail::grad::value_of(a), z = name(x);                               \
        return detail::grad::analytic(z, by, a);                                                   \
    }
// clang-format off
ND_DEFINE_(operator+, x + y, 1, 1) ND_DEFINE_(operator-, x - y, 1, -1)
ND_DEFINE_(operator*, x * y, y, x) ND_DEFINE_(operator/, x / y, Z(1) / y, -z / y)
ND_DEFINE_(pow, pow(x, y), y == 0 ? Z(0) : y * pow(Z(x), y - 1), x == 0 ? Z(0) : z * log(Z(x)))
ND_ANALYTIC_(exp, z) ND_ANALYTIC_(log, T(1) / x) ND_ANALYTIC_(sqrt, T(0.5) / z)
#undef ND_DEFINE_
#undef ND_ANALYTIC_

template <class A, class B> ND_FN bool operator==(A a, B b)
    requires detail::complex_pair<A, B> && detail::grad::active_complex_pair<A, B> {
    // clang-format on
    return detail::grad::value_of(a) == detail::grad::value_of(b);
}

// ---- Lengths

template <class T, int N> ND_FN auto norm(const vec<detail::grad::active<T>, N> &from) {
    const vec<detail::grad::active<T>, N> v = from;
    const vec<T, N> values = detail::grad::value_of(v);
    const T length = norm(values);
    return detail::grad::revalued(dot(length == 0 ? values : values / length, v), length);
}

template <class T, int N> ND_FN auto normalize(const vec<detail::grad::active<T>, N> &from) {
    const vec<detail::grad::active<T>, N> v = from;
    return detail::grad::with_value(normalize(detail::grad::value_of(v)), v / norm(v));
}

template <class T, int N> ND_FN auto norm(const vec<complex<detail::grad::active<T>>, N> &from) {
    const vec<complex<detail::grad::active<T>>, N> v = from;
    return detail::grad::revalued(norm(abs(v)), norm(detail::grad::value_of(v)));
}

template <class T, int R, int C> ND_FN auto norm(const mat<detail::grad::active<T>, R, C> &from) {
    const mat<detail::grad::active<T>, R, C> m = from;
    return detail::grad::revalued(
        norm(detail::generate<R * C>([&](int k) { return m(k / C, k % C); })),
        norm(detail::grad::value_of(m)));
}

#ifdef NDCUDA_LERP_CUH
template <class A, class B, class T>
ND_FN auto
lerp(const A &first, const B &second,
     const T &way) requires detail::grad::has_active<decltype(first + (second - first) * way)> {
    using detail::grad::value_of;
    const A a = first;
    const B b = second;
    const T t = way;
    return detail::grad::with_value(lerp(value_of(a), value_of(b), value_of(t)), a + (b - a) * t);
}
#endif

} // namespace nd

// ---- What the rewritten source calls in place of printf, and CUDA's vectors of floats.

template <class... A> ND_FN int nd_printf(const A &...) { return 0; }
namespace std {
using ::nd_printf;
}

#define ND_DEFINE_(T, count, ...)                                                                  \
    struct nd_##T##count {                                                                         \
        nd_##T __VA_ARGS__;                                                                        \
    };                                                                                             \
    template <class... A> ND_FN nd_##T##count nd_make_##T##count(const A &...all) {                \
        return {nd_##T(all)...};                                                                   \
    }
// clang-format off
ND_DEFINE_(float, 2, x, y) ND_DEFINE_(float, 3, x, y, z) ND_DEFINE_(float, 4, x, y, z, w)
ND_DEFINE_(double, 2, x, y) ND_DEFINE_(double, 3, x, y, z) ND_DEFINE_(double, 4, x, y, z, w)
#undef ND_DEFINE_
// clang-format on

#endif
