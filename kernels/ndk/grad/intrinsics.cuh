// CUDA's rounding intrinsics and its rarest functions, on active numbers. Each has the value that
// CUDA's own gives, and the derivatives of a plain formula.
#ifndef NDCUDA_GRAD_INTRINSICS_CUH
#define NDCUDA_GRAD_INTRINSICS_CUH

#include "ndk/grad/device_math.cuh"

// NOLINTBEGIN(bugprone-reserved-identifier,performance-unnecessary-value-param): these are CUDA's
// names, and to copy a number of an array is to read it.
namespace nd::detail::grad {

ND_FN auto hypotenuse(const auto &first, const auto &...rest) {
    if constexpr (sizeof...(rest) == 0)
        return first;
    else
        return nd::hypot(first, hypotenuse(rest...));
}

namespace numbers {

// The formula's arguments are the pack `x`, of type T.
#define ND_LIKE_(name, T, formula)                                                                 \
    template <class... A> ND_FN auto name(const A &...all) requires any_active<A...> {             \
        return [](const auto &...x) {                                                              \
            const auto value = ND_OFFERED_::name(x.held.value...);                                 \
            return revalued(active<plain<decltype(value)>>(formula), value);                       \
        }(active<T>(all)...);                                                                      \
    }
#define ND_INTEGER_(name, T)                                                                       \
    template <class A> ND_FN auto name(const active<A> &x) {                                       \
        return ND_OFFERED_::name(T(x.get().value));                                                \
    }
#define ND_MODES_(X, name, ...)                                                                    \
    X(name##_rn, __VA_ARGS__)                                                                      \
    X(name##_rz, __VA_ARGS__) X(name##_ru, __VA_ARGS__) X(name##_rd, __VA_ARGS__)
#define ND_TYPE_(T, t)                                                                             \
    ND_MODES_(ND_LIKE_, __##t##add, T, (x + ...))                                                  \
    ND_MODES_(ND_LIKE_, __##t##sub, T, (x - ...))                                                  \
    ND_MODES_(ND_LIKE_, __##t##mul, T, (x * ...))                                                  \
    ND_MODES_(ND_LIKE_, __##t##div, T, (x / ...))                                                  \
    ND_MODES_(ND_LIKE_, __##t##rcp, T, (1 / ... / x))                                              \
    ND_MODES_(ND_LIKE_, __##t##sqrt, T, nd::sqrt(x...))                                            \
    ND_MODES_(ND_INTEGER_, __##T##2int, T)                                                         \
    ND_MODES_(ND_INTEGER_, __##T##2uint, T)                                                        \
    ND_MODES_(ND_INTEGER_, __##T##2ll, T) ND_MODES_(ND_INTEGER_, __##T##2ull, T)
// clang-format off
ND_TYPE_(float, f) ND_TYPE_(double, d) ND_MODES_(ND_LIKE_, __double2float, double, (x + ...))
ND_MODES_(ND_LIKE_, __fmaf, float, grad::fma(x...)) ND_MODES_(ND_LIKE_, __fmaf_ieee, float, grad::fma(x...))
ND_MODES_(ND_LIKE_, __fma, double, grad::fma(x...))
ND_LIKE_(__frsqrt_rn, float, nd::rsqrt(x...)) ND_LIKE_(__tanhf, float, nd::tanh(x...))
ND_LIKE_(fdivide, double, (x / ...)) ND_LIKE_(fdividef, float, (x / ...))
ND_LIKE_(norm3d, double, hypotenuse(x...)) ND_LIKE_(norm3df, float, hypotenuse(x...))
ND_LIKE_(norm4d, double, hypotenuse(x...)) ND_LIKE_(norm4df, float, hypotenuse(x...))
ND_LIKE_(rnorm3d, double, 1 / hypotenuse(x...)) ND_LIKE_(rnorm3df, float, 1 / hypotenuse(x...))
ND_LIKE_(rnorm4d, double, 1 / hypotenuse(x...)) ND_LIKE_(rnorm4df, float, 1 / hypotenuse(x...))
ND_INTEGER_(ilogb, A) ND_INTEGER_(ilogbf, float) ND_INTEGER_(llrint, A) ND_INTEGER_(llrintf, float)
#undef ND_LIKE_
#undef ND_INTEGER_
#undef ND_MODES_
#undef ND_TYPE_

template <class T> ND_FN long long llround(const active<T> &x) { return ::llround(x.get().value); }
// clang-format on
template <class T> ND_FN active<T> logb(const active<T> &x) { return ::logb(x.get().value); }

template <class A, class B> ND_FN auto nextafter(A from, B to) requires active_pair<A, B> {
    const active<common<A, B>> x = from, y = to;
    return revalued(x, ::nextafter(x.held.value, y.held.value));
}

template <class T> ND_FN active<T> scalbn(active<T> x, int power) { return grad::ldexp(x, power); }

template <class T> ND_FN active<T> scalbln(active<T> x, long power) {
    return revalued(x * ND_OFFERED_::scalbln(T(1), power),
                    ND_OFFERED_::scalbln(x.held.value, power));
}

template <class T> ND_FN active<T> frexp(active<T> x, int *power) {
    const T value = ::frexp(x.held.value, power);
    return revalued(grad::ldexp(x, -*power), value);
}

template <class A, class B> ND_FN auto remquo(A from, B by, int *low) requires active_pair<A, B> {
    const active<common<A, B>> x = from, y = by;
    return revalued(grad::remainder(x, y), ND_OFFERED_::remquo(x.held.value, y.held.value, low));
}

template <class T> ND_FN void sincospi(plain<active<T>> x, active<T> *sine, active<T> *cosine) {
    *sine = grad::sinpi(x), *cosine = grad::cospi(x);
}

ND_FN void __sincosf(active<float> x, active<float> *sine, active<float> *cosine) {
    *sine = grad::__sinf(x), *cosine = grad::__cosf(x);
}

// CUDA has no negative orders.
#define ND_BESSEL_(name)                                                                           \
    template <class T> ND_FN active<T> name(int order, active<T> x) {                              \
        const auto of = [&](int k) { return ND_OFFERED_::name(k, x.held.value); };                 \
        return revalued(x * (order ? (of(order - 1) - of(order + 1)) / 2 : -of(1)), of(order));    \
    }                                                                                              \
    template <class T> ND_FN active<float> name##f(int order, const active<T> &x) {                \
        return grad::name(order, active<float>(x));                                                \
    }
#define ND_NARROWED_(name)                                                                         \
    template <class T> ND_FN auto name##f(const active<T> &x, auto... rest) {                      \
        return grad::name(active<float>(x), rest...);                                              \
    }
// clang-format off
ND_BESSEL_(jn) ND_BESSEL_(yn) ND_NARROWED_(llround) ND_NARROWED_(logb) ND_NARROWED_(scalbn)
ND_NARROWED_(scalbln) ND_NARROWED_(frexp) ND_NARROWED_(sincospi)
#undef ND_BESSEL_
#undef ND_NARROWED_

template <class A, class B> ND_FN active<float> nextafterf(A from, B to) requires active_pair<A, B> {
    // clang-format on
    return grad::nextafter(active<float>(from), active<float>(to));
}

template <class A, class B>
ND_FN active<float> remquof(A from, B by, int *low) requires active_pair<A, B> {
    return grad::remquo(active<float>(from), active<float>(by), low);
}

} // namespace numbers
} // namespace nd::detail::grad
// NOLINTEND(bugprone-reserved-identifier,performance-unnecessary-value-param)

#endif
