// nd::vec<T, N>: N components with the layout of a C array, and arithmetic on each.
#ifndef NDCUDA_VEC_CUH
#define NDCUDA_VEC_CUH

#include "ndcuda/complex.cuh"

namespace nd {
namespace detail {

template <class T, int N> struct components {
    T at[N > 0 ? N : 1];
    ND_FN constexpr T &get(int64_t k) { return at[k]; }
};
template <class T> struct components<T, 1> {
    T x;
    ND_FN constexpr T &get(int64_t) { return x; }
};
template <class T> struct components<T, 2> {
    T x, y;
    ND_FN constexpr T &get(int64_t k) { return k == 0 ? x : y; }
};
template <class T> struct components<T, 3> {
    T x, y, z;
    ND_FN constexpr T &get(int64_t k) { return k == 0 ? x : k == 1 ? y : z; }
};
template <class T> struct components<T, 4> {
    T x, y, z, w;
    ND_FN constexpr T &get(int64_t k) { return k == 0 ? x : k == 1 ? y : k == 2 ? z : w; }
};

template <class From, class To>
concept makes = requires(const From &from) {
    To(from);
};

// Conversions that drop a fraction must be asked for.
template <class From, class To> inline constexpr bool truncates = integer<To> && !integer<From>;

// Calls f(0), f(1) and so on. Duals need that done with no loop: see ndk/grad/duals.cuh.
template <int N, int First = 0, class F> ND_FN constexpr void repeat(F f) {
    if constexpr (N == 1) f(First);
    if constexpr (N > 1) repeat<N / 2, First>(f), repeat<N - N / 2, First + N / 2>(f);
}

// The vector of f(0), f(1) and so on.
template <int N, class F> ND_FN auto generate(F f) {
    vec<plain<decltype(f(0))>, N> result;
#ifdef ND_DUALS
    repeat<N>([&](int k) { result[k] = f(k); });
#else
    ND_UNROLL_FEW_(N)
    for (int k = 0; k < N; k++) result[k] = f(k);
#endif
    return result;
}

} // namespace detail

/// Up to four components are also named x, y, z and w. `vec<T, N>{}` is zero.
template <class T, int N> struct vec : detail::components<T, N> {
    using value_type = T;
    static constexpr int length = N;

    vec() = default;

    /// From N components.
    template <class... A>
    ND_FN constexpr vec(const A &...a) requires(N > 0 && sizeof...(A) == N &&
                                                (detail::makes<A, T> && ...)) {
        int k = 0;
        (((*this)[k++] = detail::rule::cast<T>(a)), ...);
    }

    /// With `value` in every component.
    template <scalar S> ND_FN constexpr explicit vec(S value) requires(N != 1) {
        ND_UNROLL_FEW_(N)
        for (int k = 0; k < N; k++) (*this)[k] = detail::rule::cast<T>(value);
    }

    template <class U> ND_FN explicit(detail::truncates<U, T>) vec(const vec<U, N> &other) {
        ND_UNROLL_FEW_(N)
        for (int k = 0; k < N; k++) (*this)[k] = detail::rule::cast<T>(other[k]);
    }

    ND_FN constexpr T &operator[](int64_t k) { return this->get(k); }
    ND_FN constexpr const T &operator[](int64_t k) const { return const_cast<vec *>(this)->get(k); }

    ND_COMPOUND_ARITHMETIC_
};

template <class T, class... Rest> vec(T, T, Rest...) -> vec<T, 2 + sizeof...(Rest)>;

namespace detail {

template <class T, int N> ND_FN constant<N> length_of(const vec<T, N> *);
ND_FN constant<-1> length_of(const void *);
template <class T>
inline constexpr int length = decltype(length_of(static_cast<const T *>(nullptr)))::value;

template <class T>
concept vector = length<T>
>= 0;

// Two vectors of one length, or a vector and a scalar.
template <class A, class B>
concept vector_pair = (vector<A> && (scalar<B> || length<A> == length<B>)) ||
                      (scalar<A> && vector<B>);

// Component k of `a`. A scalar beside floating components takes their precision, so that `v * 0.5`
// is still a vector of floats.
template <class Other, class A> ND_FN auto part(const A &a, int k) {
    if constexpr (vector<A>)
        return a[k];
    else if constexpr (real_number<A> && floating<typename Other::value_type>)
        return math_type<typename Other::value_type>(a);
    else
        return a;
}

template <class A, class B, class F> ND_FN auto zip(const A &a, const B &b, F f) {
    return generate<(vector<A> ? length<A> : length<B>)>(
        [&](int k) { return f(part<B>(a, k), part<A>(b, k)); });
}

} // namespace detail

#define ND_DEFINE_(name, expression)                                                               \
    template <class A, class B>                                                                    \
    ND_FN auto name(const A &a, const B &b) requires detail::vector_pair<A, B> {                   \
        return detail::zip(a, b, [](const auto &x, const auto &y) { return expression; });         \
    }
#define ND_DEFINE_OPERATOR_(op, name) ND_DEFINE_(operator op, detail::rule::name(x, y))
#define ND_DEFINE_FUNCTION_(name) ND_DEFINE_(name, name(x, y))
// clang-format off
ND_ARITHMETIC_OPERATORS_(ND_DEFINE_OPERATOR_) ND_ORDER_OPERATORS_(ND_DEFINE_OPERATOR_)
ND_BINARY_MATH_(ND_DEFINE_FUNCTION_) ND_DEFINE_FUNCTION_(min) ND_DEFINE_FUNCTION_(max)
#undef ND_DEFINE_
#undef ND_DEFINE_OPERATOR_
// clang-format on

#define ND_DEFINE_(name, expression)                                                               \
    template <class T, int N> ND_FN auto name(const vec<T, N> &v) {                                \
        return detail::generate<N>([&](int k) { return expression; });                             \
    }
#undef ND_DEFINE_FUNCTION_
#define ND_DEFINE_FUNCTION_(name) ND_DEFINE_(name, name(v[k]))
    // clang-format off
ND_DEFINE_(operator+, +v[k]) ND_DEFINE_(operator-, detail::rule::negate(v[k]))
ND_DEFINE_(operator~, detail::rule::invert(v[k]))
ND_UNARY_MATH_(ND_DEFINE_FUNCTION_) ND_DEFINE_FUNCTION_(abs)
#undef ND_DEFINE_
#undef ND_DEFINE_FUNCTION_
    // clang-format on

    template <class T, int N, class L, class H>
    ND_FN auto clamp(const vec<T, N> &v, const L &low, const H &high) {
    return min(max(v, low), high);
}

/// Converts a scalar, or each component, as a C cast does, but a float saturates and NaN gives 0.
/// Any byte but 0 is a true bool.
template <class To, scalar T> ND_FN To cast(const T &value) {
    if constexpr (detail::same<T, bool>)
        return To(detail::rule::truth_of(value));
    else
        return detail::rule::cast<To>(value);
}
template <class To, class T, int N> ND_FN auto cast(const vec<T, N> &v) {
    return detail::generate<N>([&](int k) { return cast<To>(v[k]); });
}

/// Whether all, or any, of the components are true. `<` and its kin give vectors of bool.
template <class T, int N> ND_FN bool all(const vec<T, N> &v) {
    bool result = true;
    ND_UNROLL_FEW_(N)
    for (int k = 0; k < N; k++) result &= cast<bool>(v[k]);
    return result;
}

template <class T, int N> ND_FN bool any(const vec<T, N> &v) {
    return !all(detail::generate<N>([&](int k) { return !cast<bool>(v[k]); }));
}

/// Whether every component is equal.
template <class A, class B, int N> ND_FN bool operator==(const vec<A, N> &a, const vec<B, N> &b) {
    return all(detail::generate<N>([&](int k) { return detail::rule::equal(a[k], b[k]); }));
}

template <class T, int N> ND_FN auto sum(const vec<T, N> &v) {
    auto total = +v[0];
    ND_UNROLL_FEW_(N)
    for (int k = 1; k < N; k++) total = detail::rule::add(total, v[k]);
    return total;
}

template <class A, class B, int N> ND_FN auto dot(const vec<A, N> &a, const vec<B, N> &b) {
    return sum(a * b);
}

/// In two dimensions, the z component alone.
template <class A, class B> ND_FN auto cross(const vec<A, 2> &a, const vec<B, 2> &b) {
    using detail::rule::multiply;
    return detail::rule::subtract(multiply(a.x, b.y), multiply(a.y, b.x));
}

template <class A, class B> ND_FN auto cross(const vec<A, 3> &a, const vec<B, 3> &b) {
    auto without = [&](int first, int second) {
        return cross(vec<A, 2>(a[first], a[second]), vec<B, 2>(b[first], b[second]));
    };
    return vec{without(1, 2), without(2, 0), without(0, 1)};
}

/// The Euclidean length, its square, and the vector scaled to length 1.
template <class T, int N> ND_FN auto norm_squared(const vec<T, N> &v) {
    if constexpr (complex_number<T>)
        return norm_squared(abs(v));
    else
        return dot(v, v);
}

namespace detail::careful {

// The sum of the squares of integers, rounded once if it fits 64 bits.
template <class T, int N> ND_FN double integer_squares(const vec<T, N> &v) {
    const double rounded = norm_squared(vec<double, N>(v));
    if (sizeof(T) < 4 || rounded < 0x1p53 || rounded > 0x1.8p63) return rounded;
    return double(norm_squared(vec<uint64_t, N>(v)));
}

// A vector is `parts` times `scale`, and the `squares` of those parts add up within range.
template <class T, int N> struct rescaled {
    vec<T, N> parts;
    real_of<T> squares, scale = 1;

    ND_FN explicit rescaled(const vec<T, N> &v) : parts(v), squares(norm_squared(v)) {
        using range = limits<real_of<T>>;
        if (!((squares < range::least_normal) | (squares > range::greatest))) return;
        real_of<T> size = size_of(v[0]);
        ND_UNROLL
        for (int k = 1; k < N; k++) size = larger(size_of(v[k]), size);
        const scaling<real_of<T>> by(size);
        parts = v * by.down, squares = norm_squared(parts), scale = by.up;
    }
};

} // namespace detail::careful

template <class T, int N> ND_FN auto norm(const vec<T, N> &v) {
    if constexpr (integer<T>) {
        return sqrt(detail::careful::integer_squares(v));
    } else if constexpr (scalar<T>) {
        const detail::careful::rescaled<decltype(+v[0]), N> scaled(v);
        return sqrt(scaled.squares) * scaled.scale;
    } else {
        return sqrt(norm_squared(v));
    }
}

template <class T, int N> ND_FN auto normalize(const vec<T, N> &v) {
    if constexpr (scalar<T> && !integer<T>) {
        const detail::careful::rescaled<decltype(+v[0]), N> scaled(v);
        return scaled.parts / sqrt(scaled.squares);
    } else {
        return v / norm(v);
    }
}

} // namespace nd

#endif
