// nd::complex<float> and nd::complex<double>, laid out as C's complex types are. Infinities, NaN
// and the signs of zeros follow Annex G of the C standard.
#ifndef NDCUDA_COMPLEX_CUH
#define NDCUDA_COMPLEX_CUH

#include "ndcuda/careful.cuh"

namespace nd {

template <class T> struct complex {
    T re, im;

    complex() = default;
    template <real_number A> ND_FN constexpr complex(A real) : re(T(real)), im(0) {}
    template <real_number A, real_number B>
    ND_FN constexpr complex(A real, B imag) : re(T(real)), im(T(imag)) {}
    template <class U> ND_FN complex(const complex<U> &z) : re(T(z.re)), im(T(z.im)) {}

    ND_FN T real() const { return re; }
    ND_FN T imag() const { return im; }

    ND_COMPOUND_ARITHMETIC_
};

namespace detail {

template <class A, class B>
concept complex_pair = scalar<A> && scalar<B> &&(complex_number<A> || complex_number<B>);

// A real operand takes the precision of the complex one.
template <class A, class B>
using complex_of = choose<one_of<complex<double>, A, B>, complex<double>, complex<float>>;

namespace careful {

template <class T> ND_FN T infinity() { return bits_as<float>(0x7f800000); }

template <class T> ND_FN bool is_all_nan(complex<T> z) { return is_nan(z.re) & is_nan(z.im); }

// Where `z` points: an infinity becomes a point on the unit square, and NaN becomes 0.
template <class T> ND_FN complex<T> heading(complex<T> z) {
    const bool far = is_infinite(z);
    auto part = [&](T x) {
        const T size = is_infinite(x) ? 1 : far || is_nan(x) ? 0 : x;
        return nd::copysign(size, x);
    };
    return {part(z.re), part(z.im)};
}

template <class T> ND_FN complex<T> plain_product(complex<T> x, complex<T> y) {
    return {unfused(x.re * y.re) - unfused(x.im * y.im),
            unfused(x.re * y.im) + unfused(x.im * y.re)};
}

// These take parts, because a CPU would pack whole operands in memory before it tests for the call.
template <class T> ND_RARE_ complex<T> mend_product(T a, T b, T c, T d) {
    const complex<T> x(a, b), y(c, d), quick = plain_product(x, y);
    if (is_finite(x) && is_finite(y)) return mend(quick, widen<wider<T>>(x) * widen<wider<T>>(y));
    if (!is_all_nan(quick) || !(is_infinite(x) || is_infinite(y))) return quick;
    const complex<T> way = plain_product(heading(x), heading(y));
    return {way.re * infinity<T>(), way.im * infinity<T>()};
}

template <class T> ND_FN complex<T> product(complex<T> x, complex<T> y) {
    const complex<T> quick = plain_product(x, y);
    return is_finite(quick.re + quick.im) ? quick : mend_product(x.re, x.im, y.re, y.im);
}

// Divides through by the larger part of `y` first, so that there are no squares.
template <class T> ND_FN complex<T> plain_quotient(complex<T> x, complex<T> y) {
    if (y.im == 0) return {x.re / y.re, x.im / y.re};
    if (nd::abs(y.im) > nd::abs(y.re)) x = {x.im, -x.re}, y = {y.im, -y.re};
    const T ratio = y.im / y.re, scale = y.re + y.im * ratio;
    return {(x.re + unfused(x.im * ratio)) / scale, (x.im - unfused(x.re * ratio)) / scale};
}

template <class T> ND_RARE_ complex<T> mend_quotient(T a, T b, T c, T d) {
    const complex<T> x(a, b), y(c, d), quick = plain_quotient(x, y);
    if (y.im == 0) return quick;
    if (is_finite(x) && is_finite(y)) return mend(quick, widen<wider<T>>(x) / widen<wider<T>>(y));
    if (!is_all_nan(quick)) return quick;
    const complex<T> way = plain_product(heading(x), heading(complex<T>(y.re, -y.im)));
    if (is_infinite(x) && is_finite(y)) return {way.re * infinity<T>(), way.im * infinity<T>()};
    if (is_finite(x) && is_infinite(y))
        return {nd::copysign(T(0), way.re), nd::copysign(T(0), way.im)};
    return quick;
}

template <class T> ND_FN complex<T> quotient(complex<T> x, complex<T> y) {
    sizes<T> seen;
    seen.add(x), seen.add(y);
    return seen.are_within(sizeof(T) == 4 ? 0x1p60 : 0x1p500)
               ? plain_quotient(x, y)
               : mend_quotient(x.re, x.im, y.re, y.im);
}

template <class Z> ND_FN Z raise(Z base, int count) {
    for (; count % 2 == 0; count /= 2) base = base * base;
    Z result = base;
    while (count /= 2) {
        base = base * base;
        if (count % 2) result = result * base;
    }
    return result;
}

// z^n in parts of type W, for n other than 0.
template <class W, class T> ND_FN complex<T> whole_power(complex<T> z, int n) {
    planar<W> result = raise(widen<W>(z), n < 0 ? -n : n);
    if (n < 0) result = planar<W>(1) / result;
    return {double(result.re), double(result.im)};
}

template <class T> ND_RARE_ complex<T> far_whole_power(complex<T> z, int n) {
    return whole_power<widest<T>>(z, n);
}

} // namespace careful
} // namespace detail

template <class T> ND_FN complex<T> operator+(complex<T> z) { return z; }
template <class T> ND_FN complex<T> operator-(complex<T> z) { return {-z.re, -z.im}; }

template <class A, class B> ND_FN auto operator+(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    return decltype(x)(x.re + y.re, real_number<A> ? y.im : real_number<B> ? x.im : x.im + y.im);
}

template <class A, class B> ND_FN auto operator-(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    return decltype(x)(x.re - y.re, real_number<A> ? -y.im : x.im - y.im);
}

template <class A, class B> ND_FN auto operator*(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    if constexpr (real_number<A>)
        return decltype(x)(x.re * y.re, x.re * y.im);
    else if constexpr (real_number<B>)
        return decltype(x)(x.re * y.re, x.im * y.re);
    else
        return detail::careful::product(x, y);
}

template <class A, class B> ND_FN auto operator/(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    if constexpr (real_number<B>)
        return decltype(x)(x.re / y.re, x.im / y.re);
    else
        return detail::careful::quotient(x, y);
}

template <class A, class B> ND_FN bool operator==(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    return x.re == y.re && x.im == y.im;
}

template <class T> ND_FN T real(complex<T> z) { return z.re; }
template <class T> ND_FN T imag(complex<T> z) { return z.im; }
template <class T> ND_FN complex<T> conj(complex<T> z) { return {z.re, -z.im}; }
template <class T> ND_FN T abs(complex<T> z) { return nd::hypot(z.re, z.im); }
template <class T> ND_FN T arg(complex<T> z) { return nd::atan2(z.im, z.re); }

template <class T> ND_FN complex<T> exp(complex<T> z) {
    namespace careful = detail::careful;
    const T size = nd::exp(z.re);
    if (z.im == 0) return {size, z.im};
    if (careful::is_infinite(z.re) && !careful::is_finite(z.im))
        return {size, z.re < 0 ? nd::copysign(size, z.im) : z.im - z.im};
    const complex<T> turn(nd::cos(z.im), nd::sin(z.im));
    if (!careful::is_infinite(size)) return turn * size;
    const T root = nd::exp(z.re / 4); // A small cosine or sine can bring the result into range.
    return turn * root * root * root * root;
}

template <class T> ND_FN complex<T> log(complex<T> z) {
    namespace careful = detail::careful;
    const T size = abs(z), quick = nd::log(size), angle = arg(z);
    if (!careful::is_normal(size) && careful::is_finite(z)) {
        const careful::scaling<T> scale(careful::size_of(z));
        return {nd::log(abs(z * scale.down)) + nd::log(scale.up), angle};
    }
    if (!(nd::abs(quick) < T(nd::abs(angle) < T(0x1p-6) ? 0x1p-6 : 0x1p-12))) return {quick, angle};
    // Near the unit circle, rounding the size has lost the logarithm's digits.
    const careful::wider<T> large = careful::size_of(z),
                            small = nd::fmin(nd::abs(z.re), nd::abs(z.im));
    const auto excess = T(double(large * large - 1 + small * small));
    return {careful::mend(quick, nd::log1p(excess) / 2), angle};
}

template <class T> ND_FN complex<T> sqrt(complex<T> z) {
    namespace careful = detail::careful;
    using limits = careful::limits<T>;
    if (careful::is_infinite(z.im)) return {nd::abs(z.im), z.im};
    const T size = careful::size_of(z), root = size > limits::greatest / 2       ? 2
                                               : size < 4 * limits::least_normal ? limits::epsilon
                                                                                 : 1;
    const complex<T> scaled = z * (1 / (root * root));
    const T large = nd::sqrt(abs(scaled) / 2 + nd::abs(scaled.re) / 2) * root,
            small = large == 0 ? 0 : nd::abs(z.im) / large / 2;
    if (z.re >= 0) return {large, nd::copysign(small, z.im)};
    return {small, nd::copysign(large, z.im)};
}

/// A whole exponent from -100 to 100 is done by multiplying, so it is exact where that is.
template <class A, class B> ND_FN auto pow(A a, B b) requires detail::complex_pair<A, B> {
    namespace careful = detail::careful;
    using Z = detail::complex_of<A, B>;
    const Z base = a, power = b;
    if (power == 0) return Z(1);
    if (power == 1) return base;
    if (base == 0 && power.re > 0) return Z(0);
    const bool is_whole =
        power.im == 0 && nd::abs(power.re) <= 100 && power.re == nd::rint(power.re);
    if (!is_whole || base == 0 || !careful::is_finite(base)) return exp(log(base) * b);
    const int n = int(power.re);
    // Within these bounds, no product on the way leaves the range of a double.
    const double bound = nd::abs(n) <= 4 ? 0x1p120 : nd::abs(n) <= 16 ? 0x1p30 : 0x1p4;
    careful::sizes<decltype(base.re + 0.0)> seen;
    seen.add(double(base.re)), seen.add(double(base.im));
    return seen.are_within(bound) ? careful::whole_power<double>(base, n)
                                  : careful::far_whole_power(base, n);
}

} // namespace nd

#endif
