// What the library's floating-point functions fall back on when a plain formula would overflow,
// underflow or cancel. A namespace of its own keeps these names from argument-dependent look-up.
#ifndef NDCUDA_CAREFUL_CUH
#define NDCUDA_CAREFUL_CUH

#include "ndcuda/math.cuh"

// Out of line. A CPU loop that calls such a function is not made into vectors.
#if defined(__CUDACC_RTC__)
#define ND_RARE_ __device__ __attribute__((noinline))
#elif defined(__CUDACC__)
#define ND_RARE_ __host__ __device__ __attribute__((noinline))
#else
#define ND_RARE_ __attribute__((noinline, cold))
#endif

#ifdef __CUDA_ARCH__
#define ND_ROLLED_ _Pragma("unroll 1")
#else
#define ND_ROLLED_
#endif

namespace nd::detail::careful {

template <class T> struct limits {
    static_assert(!is_active<T>, "this function has no derivative");
    static constexpr T epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52,
                       least_normal = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022,
                       greatest = sizeof(T) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
};

template <class T> ND_FN bool is_finite(T x) { return nd::fabs(x) <= limits<T>::greatest; }
template <class T> ND_FN bool is_infinite(T x) { return nd::fabs(x) > limits<T>::greatest; }

// For a value that is not negative.
template <class T> ND_FN bool is_normal(T x) {
    return (x >= limits<T>::least_normal) & (x <= limits<T>::greatest);
}

// The range of some numbers' sizes, leaving out zeros. Sizes are in the order of their bits.
template <class T> struct sizes {
    using Bits = unsigned_of<sizeof(T)>;
    Bits top = 0, below_bottom = ~Bits(0);

    ND_FN void add(T x) {
        const Bits size = bits_as<Bits>(x) << 1;
        top = size > top ? size : top;
        below_bottom = size - 1 < below_bottom ? size - 1 : below_bottom;
    }
    ND_FN void add(complex<T> z) { add(z.re), add(z.im); }

    // Whether they are all from 1 / bound to bound.
    ND_FN bool are_within(T bound) const {
        return top <= bits_as<Bits>(bound) << 1 && below_bottom >= bits_as<Bits>(1 / bound) << 1;
    }
};

// g++ 12 fuses products into sums and differences that alternate, even when it is told not to fuse.
template <class T> ND_FN T unfused(T product) {
#if __GNUC__ >= 12 && !defined(__clang__) && !defined(__CUDACC__) && !defined(ND_FAST_MATH)
    if constexpr (floating<T>) return __builtin_assoc_barrier(product);
#endif
    return product;
}

// Two powers of two, each the other's reciprocal. `down` takes `size` to about 1.
template <class T> struct scaling {
    T up, down;

    ND_FN explicit scaling(T size) {
        using Bits = choose<sizeof(T) == 4, int32_t, int64_t>;
        const T least = limits<T>::least_normal, most = 1 / least;
        const Bits unit = bits_as<Bits>(least), top = bits_as<Bits>(most);
        Bits power = bits_as<Bits>(size) & -unit;
        power = power > unit ? power : unit;
        power = power < top ? power : top;
        up = bits_as<T>(power);
        down = bits_as<T>(Bits(top + unit - power));
    }
};

// `quick` unless it is wrong, so that taking the careful path does not itself change a result.
template <class T> ND_FN T mend(T quick, T right) {
    const bool is_near = nd::fabs(quick - right) < 4 * limits<T>::epsilon * nd::fabs(right);
    return quick == right || is_near ? quick : right;
}

// (high + low) * 2^exponent: twice a double's digits, and a range that nothing here leaves.
template <class T> struct scaled_pair {
    using self = scaled_pair;
    T high, low;
    int exponent;

    scaled_pair() = default;
    ND_FN scaled_pair(T x) : scaled_pair(sum(x, 0, 0)) {}
    ND_FN explicit operator T() const { return shifted(high, exponent); }

    ND_RARE_ static T shifted(T x, int power) { return ::ldexp(x, power); }

    // What rounding took from a + b.
    ND_FN static T error_of(T a, T b) {
        const T total = a + b, share = total - a;
        return (a - (total - share)) + (b - share);
    }

    ND_RARE_ static self sum(T a, T b, int power) {
        self result;
        int shift = 0;
        result.high = ::frexp(b == 0 ? a : a + b, &shift);
        result.low = ::ldexp(error_of(a, b), -shift);
        result.exponent = result.high == 0 ? -(1 << 28) : power + shift;
        return result;
    }

    ND_RARE_ static self plus(self a, self b) {
        const int power = a.exponent > b.exponent ? a.exponent : b.exponent;
        const T own = shifted(1, a.exponent - power), other = shifted(1, b.exponent - power);
        const T x = a.high * own, y = b.high * other;
        return sum(x + y, error_of(x, y) + (a.low * own + b.low * other), power);
    }

    ND_RARE_ static self times(self a, self b) {
        const T product = a.high * b.high;
        return sum(product, ::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high),
                   a.exponent + b.exponent);
    }

    ND_RARE_ static self over(self a, self b) {
        const T ratio = a.high / b.high,
                rest = ::fma(-ratio, b.high, a.high) + (a.low - ratio * b.low);
        return sum(ratio, b.high == 0 ? 0 : rest / b.high, a.exponent - b.exponent);
    }

    ND_RARE_ static self root(self a) {
        if (a.high == 0) return a;
        const int odd = a.exponent & 1;
        const self guess = sum(nd::sqrt(a.high * (1 + odd)), 0, (a.exponent - odd) / 2);
        return times(plus(guess, over(a, guess)), 0.5);
    }

    ND_FN self operator+() const { return *this; }
    ND_FN self operator-() const {
        self result = *this;
        result.high = -high, result.low = -low;
        return result;
    }
    ND_FN friend self operator+(self a, self b) { return plus(a, b); }
    ND_FN friend self operator-(self a, self b) { return plus(a, -b); }
    ND_FN friend self operator*(self a, self b) { return times(a, b); }
    ND_FN friend self operator/(self a, self b) { return over(a, b); }
    ND_FN friend bool operator>(self a, self b) { return plus(a, -b).high > 0; }
    ND_FN friend bool operator==(self a, self b) { return plus(a, -b).high == 0; }
    ND_FN friend self abs(self a) { return a.high < 0 ? -a : a; }
    ND_FN friend self sqrt(self a) { return root(a); }
};

// Types in which a product of two values of T is exact, and one of a few, or of any number, is in
// range. They depend on T so that a kernel which needs neither does not compile them.
template <class T> using widest = scaled_pair<decltype(T() + 0.0)>;
template <class T> using wider = choose<same<T, float>, double, widest<T>>;

// A complex number made of such a type.
template <class W> struct planar {
    W re, im;

    planar() = default;
    ND_FN planar(W real, W imag = W(0)) : re(real), im(imag) {}

    ND_FN planar operator+() const { return *this; }
    ND_FN planar operator-() const { return {-re, -im}; }
    ND_FN friend planar operator+(planar a, planar b) { return {a.re + b.re, a.im + b.im}; }
    ND_FN friend planar operator-(planar a, planar b) { return {a.re - b.re, a.im - b.im}; }
    ND_FN friend planar operator*(planar a, planar b) {
        return {unfused(a.re * b.re) - unfused(a.im * b.im),
                unfused(a.re * b.im) + unfused(a.im * b.re)};
    }
    ND_FN friend planar operator/(planar a, planar b) {
        const W squares = b.re * b.re + b.im * b.im;
        const planar top = a * planar(b.re, -b.im);
        return {top.re / squares, top.im / squares};
    }
};

// The rest treat real and complex numbers alike.

template <class T> struct real_part { using type = T; };
template <class T> struct real_part<complex<T>> { using type = T; };
template <class T> using real_of = typename real_part<T>::type;

template <class W, class T> ND_FN W widen(T x) { return W(x); }
template <class W, class T> ND_FN planar<W> widen(complex<T> z) { return {W(z.re), W(z.im)}; }

template <class T, class W> ND_FN T mend(T quick, W right) { return mend(quick, T(double(right))); }
template <class T, class W> ND_FN complex<T> mend(complex<T> quick, planar<W> right) {
    return {mend(quick.re, right.re), mend(quick.im, right.im)};
}

template <class T> ND_FN bool is_finite(complex<T> z) { return is_finite(z.re) & is_finite(z.im); }
template <class T> ND_FN bool is_infinite(complex<T> z) {
    return is_infinite(z.re) | is_infinite(z.im);
}

template <class T> ND_FN T larger(T a, T b) { return a > b ? a : b; }

// The size of the larger part.
template <class T> ND_FN T size_of(T x) { return abs(x); }
template <class T> ND_FN T size_of(complex<T> z) { return larger(abs(z.re), abs(z.im)); }
template <class W> ND_FN W size_of(planar<W> z) { return larger(abs(z.re), abs(z.im)); }

} // namespace nd::detail::careful

#endif
