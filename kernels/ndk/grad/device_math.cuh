// More of CUDA's math library on active numbers. Argument-dependent look-up finds these, so
// they claim no name of a user's.
#ifndef NDCUDA_GRAD_DEVICE_MATH_CUH
#define NDCUDA_GRAD_DEVICE_MATH_CUH

#include "ndk/grad/math.cuh"

#ifdef __CUDACC_RTC__
#define ND_OFFERED_
#else
#include "ndk/dialect/cpu_intrinsics.cuh"
#include "ndk/dialect/cpu_math.cuh"
#define ND_OFFERED_ ::nd::offered
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
namespace nd::detail::grad {

template <class... A>
concept any_active = (is_active<A> || ...);

// The derivatives of `formula`, with the value that a library's own function gives.
template <class T> ND_FN active<T> revalued(const active<T> &formula, auto value) {
    return number<T>{T(value), formula.get().by};
}

namespace numbers {

#define ND_RARE_UNARY_(name, derivative)                                                           \
    ND_ACTIVE_UNARY_(name, ND_OFFERED_::name, chain, derivative)
#define ND_QUICK_(name, derivative)                                                                \
    ND_ACTIVE_UNARY_(nd_##name, ND_OFFERED_::name, chain, derivative)                              \
    template <class T> ND_FN active<float> name(const active<T> &x) {                              \
        return nd_##name(active<float>(x));                                                        \
    }
#define ND_OF_VALUE_(name)                                                                         \
    template <class T> ND_FN auto name(const active<T> &x) { return ::name(x.get().value); }
#define ND_SINGLE_(name, scope)                                                                    \
    template <class... A> ND_FN auto name##f(const A &...all) requires any_active<A...> {          \
        return scope::name(active<float>(all)...);                                                 \
    }
#define ND_FROM_ND_(name) ND_SINGLE_(name, nd)
#define ND_FROM_HERE_(name) ND_SINGLE_(name, grad)
// clang-format off
ND_ACTIVE_UNARY_(exp10, ::exp10, chain, y * T(M_LN10))
ND_RARE_UNARY_(sinpi, T(M_PI) * ND_OFFERED_::cospi(x))
ND_RARE_UNARY_(cospi, T(-M_PI) * ND_OFFERED_::sinpi(x))
ND_RARE_UNARY_(rcbrt, -y / (3 * x)) ND_RARE_UNARY_(erfcx, 2 * x * y - T(1.1283791670955126))
ND_RARE_UNARY_(erfinv, T(0.886226925452758) * nd::exp(y * y))
ND_RARE_UNARY_(erfcinv, T(-0.886226925452758) * nd::exp(y * y))
ND_RARE_UNARY_(normcdf, T(0.3989422804014327) * nd::exp(-x * x / 2))
ND_RARE_UNARY_(normcdfinv, T(2.5066282746310002) * nd::exp(y * y / 2))
ND_RARE_UNARY_(j0, -ND_OFFERED_::j1(x)) ND_RARE_UNARY_(y0, -ND_OFFERED_::y1(x))
ND_RARE_UNARY_(j1, x == 0 ? T(0.5) : ND_OFFERED_::j0(x) - y / x)
ND_RARE_UNARY_(y1, ND_OFFERED_::y0(x) - y / x)
ND_RARE_UNARY_(cyl_bessel_i0, ND_OFFERED_::cyl_bessel_i1(x))
ND_RARE_UNARY_(cyl_bessel_i1, x == 0 ? T(0.5) : ND_OFFERED_::cyl_bessel_i0(x) - y / x)
ND_QUICK_(__expf, y) ND_QUICK_(__exp10f, y * T(M_LN10)) ND_QUICK_(__logf, 1 / x)
ND_QUICK_(__log2f, T(M_LOG2E) / x) ND_QUICK_(__log10f, T(M_LOG10E) / x)
ND_QUICK_(__sinf, nd::cos(x)) ND_QUICK_(__cosf, -nd::sin(x)) ND_QUICK_(__tanf, 1 + y * y)
ND_QUICK_(__saturatef, x > 0 && x < 1 ? 1 : x == y ? T(0.5) : 0)
ND_ACTIVE_BINARY_(remainder, ::remainder, ND_BY_BOTH_(1, nd::rint((z - x) / y)))
ND_ACTIVE_BINARY_(fdim, ::fdim, ND_BY_BOTH_(x == y ? 0.5 : x > y, x == y ? -0.5 : -int(x > y)))
ND_ACTIVE_BINARY_(rhypot, ND_OFFERED_::rhypot, ND_BY_BOTH_(-x * z * z * z, -y * z * z * z))
ND_OF_VALUE_(isnan) ND_OF_VALUE_(isinf) ND_OF_VALUE_(isfinite) ND_OF_VALUE_(signbit)

template <class A, class B, class C>
ND_FN auto fma(A a, B b, C c) requires active_pair<A, decltype(b + c)> {
    // clang-format on
    using T = common<A, B, C>;
    const active<T> x = a, y = b, z = c;
    return revalued(x * y + z, ::fma(x.held.value, y.held.value, z.held.value));
}

// NOLINTBEGIN(performance-unnecessary-value-param): to copy a number of an array is to read it.
ND_FN active<float> __fdividef(active<float> a, active<float> b) {
    return revalued(a / b, ND_OFFERED_::__fdividef(a.held.value, b.held.value));
}
ND_FN active<float> __powf(active<float> a, active<float> b) {
    return revalued(nd::pow(a, b), ND_OFFERED_::__powf(a.held.value, b.held.value));
}

template <class T> ND_FN active<T> nearbyint(const active<T> &x) { return nd::rint(x); }
template <class T> ND_FN long lround(const active<T> &x) { return ::lround(x.get().value); }
template <class T> ND_FN long lrint(const active<T> &x) { return ::lrint(x.get().value); }

template <class T> ND_FN active<T> ldexp(active<T> x, int power) {
    return revalued(x * ::ldexp(T(1), power), ::ldexp(x.held.value, power));
}
template <class T> ND_FN active<T> modf(active<T> x, active<T> *whole) {
    return x - (*whole = nd::trunc(x));
}
template <class T> ND_FN void sincos(plain<active<T>> x, active<T> *sine, active<T> *cosine) {
    *sine = nd::sin(x), *cosine = nd::cos(x);
}
ND_FN void sincosf(active<float> x, active<float> *sine, active<float> *cosine) {
    grad::sincos(x, sine, cosine);
}
ND_FN active<float> ldexpf(active<float> x, int power) { return grad::ldexp(x, power); }
ND_FN active<float> modff(active<float> x, active<float> *whole) { return grad::modf(x, whole); }
// NOLINTEND(performance-unnecessary-value-param)

// clang-format off
ND_UNARY_MATH_(ND_FROM_ND_) ND_BINARY_MATH_(ND_FROM_ND_)
ND_FROM_HERE_(exp10) ND_FROM_HERE_(sinpi) ND_FROM_HERE_(cospi) ND_FROM_HERE_(rcbrt)
ND_FROM_HERE_(erfcx) ND_FROM_HERE_(erfinv) ND_FROM_HERE_(erfcinv) ND_FROM_HERE_(normcdf)
ND_FROM_HERE_(normcdfinv) ND_FROM_HERE_(j0) ND_FROM_HERE_(j1) ND_FROM_HERE_(y0) ND_FROM_HERE_(y1)
ND_FROM_HERE_(cyl_bessel_i0) ND_FROM_HERE_(cyl_bessel_i1) ND_FROM_HERE_(remainder)
ND_FROM_HERE_(fdim) ND_FROM_HERE_(rhypot) ND_FROM_HERE_(fma) ND_FROM_HERE_(nearbyint)
ND_FROM_HERE_(lround) ND_FROM_HERE_(lrint)
#undef ND_RARE_UNARY_
#undef ND_QUICK_
#undef ND_OF_VALUE_
#undef ND_SINGLE_
#undef ND_FROM_ND_
#undef ND_FROM_HERE_

} // namespace numbers
} // namespace nd::detail::grad
// NOLINTEND(bugprone-reserved-identifier)

// A qualified name, as in `::sqrtf(x)`, has no such look-up. These are C's own.
#define ND_SHARE_(name) using nd::detail::grad::name##f;
ND_UNARY_MATH_(ND_SHARE_) ND_BINARY_MATH_(ND_SHARE_) ND_SHARE_(fma)
#undef ND_SHARE_
using nd::detail::grad::isnan, nd::detail::grad::isinf, nd::detail::grad::isfinite;
using nd::detail::grad::signbit, nd::detail::grad::fma;

namespace std {
using ::isnan, ::isinf, ::isfinite, ::signbit, ::fma;
}
// clang-format on

#endif
