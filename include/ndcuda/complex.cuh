// nd::complex<float> and nd::complex<double>, laid out as C's complex types are.
#ifndef NDCUDA_COMPLEX_CUH
#define NDCUDA_COMPLEX_CUH

#include "ndcuda/math.cuh"

namespace nd {

template <class T> struct complex {
    T re, im;

    complex() = default;
    template <real_number A> ND_FN complex(A real) : re(T(real)), im(0) {}
    template <real_number A, real_number B>
    ND_FN complex(A real, B imag) : re(T(real)), im(T(imag)) {}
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

} // namespace detail

template <class T> ND_FN complex<T> operator+(complex<T> z) { return z; }
template <class T> ND_FN complex<T> operator-(complex<T> z) { return {-z.re, -z.im}; }

template <class A, class B> ND_FN auto operator+(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    return decltype(x)(x.re + y.re, x.im + y.im);
}

template <class A, class B> ND_FN auto operator-(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    return decltype(x)(x.re - y.re, x.im - y.im);
}

template <class A, class B> ND_FN auto operator*(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> x = a, y = b;
    if (real_number<A>) return decltype(x)(x.re * y.re, x.re * y.im);
    if (real_number<B>) return decltype(x)(x.re * y.re, x.im * y.re);
    return decltype(x)(x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re);
}

// Divides through by the larger part of `b` first, so that no square overflows.
template <class A, class B> ND_FN auto operator/(A a, B b) requires detail::complex_pair<A, B> {
    using Z = detail::complex_of<A, B>;
    Z x = a, y = b;
    if (y.im == 0) return Z(x.re / y.re, x.im / y.re);
    if (nd::abs(y.im) > nd::abs(y.re)) x = Z(x.im, -x.re), y = Z(y.im, -y.re);
    auto ratio = y.im / y.re, scale = y.re + y.im * ratio;
    return Z((x.re + x.im * ratio) / scale, (x.im - x.re * ratio) / scale);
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
    return complex<T>(nd::cos(z.im), nd::sin(z.im)) * nd::exp(z.re);
}

template <class T> ND_FN complex<T> log(complex<T> z) { return {nd::log(abs(z)), arg(z)}; }

template <class T> ND_FN complex<T> sqrt(complex<T> z) {
    T large = nd::sqrt(abs(z) / 2 + nd::abs(z.re) / 2),
      small = large == 0 ? 0 : nd::abs(z.im) / large / 2;
    if (z.re >= 0) return {large, nd::copysign(small, z.im)};
    return {small, nd::copysign(large, z.im)};
}

template <class A, class B> ND_FN auto pow(A a, B b) requires detail::complex_pair<A, B> {
    detail::complex_of<A, B> base = a;
    return base == 0 ? decltype(base)(b == 0) : exp(log(base) * b);
}

} // namespace nd

#endif
