// The math library on active numbers. It comes before ndcuda/vec.cuh, which then applies it to
// components. docs/gradients.md lists what is chosen at ties and kinks.
#ifndef NDCUDA_GRAD_MATH_CUH
#define NDCUDA_GRAD_MATH_CUH

#include "ndk/grad/active.cuh"

namespace nd {
namespace detail::grad {

template <class T> ND_FN T digamma(T from) {
    double x = from, total = 0;
    if (x <= 0) total = -M_PI / ::tan(M_PI * x), x = 1 - x;
    for (; x < 12; x++) total -= 1 / x;
    const double r = 1 / (x * x);
    return T(total + ::log(x) - 0.5 / x -
             r * (1. / 12 - r * (1. / 120 - r * (1. / 252 - r * (1. / 240 - r / 132)))));
}

template <class T> ND_FN T sign_of(T x) { return x > 0 ? 1 : x < 0 ? -1 : x * 0; }

// The share of a lesser or greater `value` that comes from `own`.
template <class T> ND_FN T share_of(T value, T own, T other) {
    const T if_nan = is_nan(own) ? T(1) : T(0), if_apart = is_nan(value) ? if_nan : T(0);
    return own == other ? T(0.5) : own == value ? T(1) : if_apart;
}

template <class T> ND_FN active<T> picked(T value, const number<T> &a, const number<T> &b) {
    const T share = share_of(value, a.value, b.value);
    return number<T>{value, shared_chain(share, a.by, b.by)};
}

} // namespace detail::grad

// `x` is the argument, and `y` the function's value.
#define ND_ACTIVE_UNARY_(name, function, link, derivative)                                         \
    template <class T> ND_FN detail::grad::active<T> name(const detail::grad::active<T> &from) {   \
        const detail::grad::number<T> own = from.get();                                            \
        [[maybe_unused]] const T x = own.value, y = function(x);                                   \
        if (!own.by.exists()) return y;                                                            \
        return detail::grad::number<T>{y, detail::grad::link(T(derivative), own.by)};              \
    }
#define ND_SMOOTH_(name, derivative) ND_ACTIVE_UNARY_(name, nd::name, chain, derivative)
#define ND_STEEP_(name, derivative) ND_ACTIVE_UNARY_(name, nd::name, steep_chain, derivative)
#define ND_STEPPED_(name)                                                                          \
    template <class T> ND_FN detail::grad::active<T> name(const detail::grad::active<T> &from) {   \
        return nd::name(from.get().value);                                                         \
    }
// clang-format off
ND_STEEP_(sqrt, T(0.5) / y) ND_SMOOTH_(rsqrt, T(-0.5) * y * y * y) ND_STEEP_(cbrt, 1 / (3 * y * y))
ND_SMOOTH_(exp, y) ND_SMOOTH_(exp2, y * T(M_LN2)) ND_SMOOTH_(expm1, nd::exp(x))
ND_SMOOTH_(log, 1 / x) ND_SMOOTH_(log2, T(M_LOG2E) / x) ND_SMOOTH_(log10, T(M_LOG10E) / x)
ND_SMOOTH_(log1p, 1 / (1 + x))
ND_SMOOTH_(sin, nd::cos(x)) ND_SMOOTH_(cos, -nd::sin(x)) ND_SMOOTH_(tan, 1 + y * y)
ND_STEEP_(asin, 1 / nd::sqrt((1 - x) * (1 + x))) ND_STEEP_(acos, -1 / nd::sqrt((1 - x) * (1 + x)))
ND_SMOOTH_(atan, 1 / (1 + x * x))
ND_SMOOTH_(sinh, nd::cosh(x)) ND_SMOOTH_(cosh, nd::sinh(x)) ND_SMOOTH_(tanh, (1 - y) * (1 + y))
ND_SMOOTH_(asinh, 1 / nd::hypot(x, T(1))) ND_STEEP_(acosh, 1 / (nd::sqrt(x - 1) * nd::sqrt(x + 1)))
ND_SMOOTH_(atanh, 1 / ((1 - x) * (1 + x)))
ND_SMOOTH_(erf, T(1.1283791670955126) * nd::exp(-x * x))
ND_SMOOTH_(erfc, T(-1.1283791670955126) * nd::exp(-x * x))
ND_SMOOTH_(tgamma, y * detail::grad::digamma(x)) ND_SMOOTH_(lgamma, detail::grad::digamma(x))
ND_SMOOTH_(fabs, detail::grad::sign_of(x)) ND_SMOOTH_(abs, detail::grad::sign_of(x))
ND_STEPPED_(floor) ND_STEPPED_(ceil) ND_STEPPED_(trunc) ND_STEPPED_(round) ND_STEPPED_(rint)
#undef ND_SMOOTH_
#undef ND_STEEP_
#undef ND_STEPPED_
// clang-format on

// `x` and `y` are the arguments, and `z` the function's value.
#define ND_ACTIVE_BINARY_(name, function, result)                                                  \
    template <real_number A, real_number B>                                                        \
    ND_FN auto name(A first, B second) requires detail::grad::active_pair<A, B> {                  \
        namespace grad = detail::grad;                                                             \
        using T = grad::common<A, B>;                                                              \
        const grad::number<T> a = grad::number_of<T>(first), b = grad::number_of<T>(second);       \
        const T x = a.value, y = b.value, z = function(x, y);                                      \
        return grad::active<T>(result);                                                            \
    }
#define ND_BY_BOTH_(by_x, by_y) (grad::number<T>{z, grad::chain(T(by_x), a.by, T(by_y), b.by)})
#define ND_DEFINE_(name, result) ND_ACTIVE_BINARY_(name, nd::name, result)
    // clang-format off
ND_DEFINE_(atan2, ND_BY_BOTH_(x == 0 && y == 0 ? 0 : y / nd::hypot(x, y) / nd::hypot(x, y),
                              x == 0 && y == 0 ? 0 : -x / nd::hypot(x, y) / nd::hypot(x, y)))
ND_DEFINE_(hypot, ND_BY_BOTH_(z == 0 ? 0 : x / z, z == 0 ? 0 : y / z))
ND_DEFINE_(fmod, ND_BY_BOTH_(1, nd::rint((z - x) / y)))
ND_DEFINE_(copysign, (grad::number<T>{z, grad::chain(grad::sign_of(x) * grad::sign_of(z), a.by)}))
ND_DEFINE_(pow, (grad::number<T>{z, grad::chain(
    T(1), grad::steep_chain(T(!a.by.exists() || y == 0 ? 0 : y * nd::pow(x, y - 1)), a.by),
    T(1), grad::steep_chain(T(!b.by.exists() || x == 0 ? 0 : z * nd::log(x)), b.by))}))
ND_DEFINE_(min, grad::picked(z, a, b)) ND_DEFINE_(max, grad::picked(z, a, b))
ND_DEFINE_(fmin, grad::picked(z, a, b)) ND_DEFINE_(fmax, grad::picked(z, a, b))
#undef ND_DEFINE_

template <real_number T, real_number L, real_number H> ND_FN auto clamp(T x, L low, H high)
    requires(detail::is_active<T> || detail::is_active<L> || detail::is_active<H>) {
    // clang-format on
    return nd::min(nd::max(x, low), high);
}

namespace detail::rule {

template <bool Greatest, bool PassesNan, class T>
ND_FN grad::active<T> extreme(grad::active<T> a, grad::active<T> b) {
    return grad::picked(extreme<Greatest, PassesNan>(a.held.value, b.held.value), a.held, b.held);
}

} // namespace detail::rule

} // namespace nd

#endif
