// nd::mat<T, R, C>: a small row-major matrix.
#ifndef NDCUDA_MAT_CUH
#define NDCUDA_MAT_CUH

#include "ndcuda/vec.cuh"

namespace nd {

/// `m(r, c)` and `m[r][c]` are one entry; `m[r]` is a row. `mat<T, R, C>{}` is zero.
template <class T, int R, int C> struct mat {
    using value_type = T;

    vec<vec<T, C>, R> rows;

    mat() = default;

    /// From R * C entries, row by row.
    template <scalar... A> ND_FN constexpr mat(A... a) requires(int(sizeof...(A)) == R * C) {
        int k = 0;
        (((*this)(k / C, k % C) = detail::rule::cast<T>(a), k++), ...);
    }

    /// From R rows, each a vector or a braced list.
    ND_FN constexpr mat(const vec<T, C> &a, const vec<T, C> &b) requires(R == 2) : rows(a, b) {}
    ND_FN constexpr mat(const vec<T, C> &a, const vec<T, C> &b, const vec<T, C> &c) requires(R == 3)
        : rows(a, b, c) {}
    ND_FN constexpr mat(const vec<T, C> &a, const vec<T, C> &b, const vec<T, C> &c,
                        const vec<T, C> &d) requires(R == 4)
        : rows(a, b, c, d) {}
    template <class U> ND_FN explicit mat(const vec<vec<U, C>, R> &all_rows) : rows(all_rows) {}

    template <class U>
    ND_FN explicit(detail::truncates<U, T>) mat(const mat<U, R, C> &other) : rows(other.rows) {}

    ND_FN static mat identity() {
        return mat(detail::generate<R>(
            [](int r) { return detail::generate<C>([&](int c) { return T(r == c); }); }));
    }

    ND_FN constexpr vec<T, C> &operator[](int64_t r) { return rows[r]; }
    ND_FN constexpr const vec<T, C> &operator[](int64_t r) const { return rows[r]; }
    ND_FN constexpr T &operator()(int64_t r, int64_t c) { return rows[r][c]; }
    ND_FN constexpr const T &operator()(int64_t r, int64_t c) const { return rows[r][c]; }

    ND_FN vec<T, R> column(int64_t c) const {
        return detail::generate<R>([&](int r) { return rows[r][c]; });
    }

    ND_COMPOUND_ARITHMETIC_
};

namespace detail {

template <class T, int R, int C> ND_FN mat<T, R, C> from_rows(const vec<vec<T, C>, R> &rows) {
    return mat<T, R, C>(rows);
}

} // namespace detail

template <class T, int N> ND_FN mat<T, N, N> identity() { return mat<T, N, N>::identity(); }

template <class T, int N> ND_FN mat<T, N, N> diagonal(const vec<T, N> &v) {
    mat<T, N, N> result{};
    ND_UNROLL
    for (int k = 0; k < N; k++) result(k, k) = v[k];
    return result;
}

template <class To, class T, int R, int C> ND_FN auto cast(const mat<T, R, C> &m) {
    return detail::from_rows(cast<To>(m.rows));
}

template <class T, int R, int C> ND_FN auto operator+(const mat<T, R, C> &m) {
    return detail::from_rows(+m.rows);
}
template <class T, int R, int C> ND_FN auto operator-(const mat<T, R, C> &m) {
    return detail::from_rows(-m.rows);
}

template <class A, class B, int R, int C>
ND_FN auto operator+(const mat<A, R, C> &a, const mat<B, R, C> &b) {
    return detail::from_rows(a.rows + b.rows);
}

template <class A, class B, int R, int C>
ND_FN auto operator-(const mat<A, R, C> &a, const mat<B, R, C> &b) {
    return detail::from_rows(a.rows - b.rows);
}

template <class A, class B, int R, int C>
ND_FN bool operator==(const mat<A, R, C> &a, const mat<B, R, C> &b) {
    return a.rows == b.rows;
}

// A scalar applies to every entry.
#define ND_DEFINE_(op)                                                                             \
    template <class T, int R, int C, scalar S>                                                     \
    ND_FN auto operator op(const mat<T, R, C> &m, S s) {                                           \
        return detail::from_rows(m.rows op s);                                                     \
    }                                                                                              \
    template <class T, int R, int C, scalar S>                                                     \
    ND_FN auto operator op(S s, const mat<T, R, C> &m) {                                           \
        return detail::from_rows(s op m.rows);                                                     \
    }
// clang-format off
ND_DEFINE_(+) ND_DEFINE_(-) ND_DEFINE_(*) ND_DEFINE_(/)
#undef ND_DEFINE_
    // clang-format on

    template <class A, class B, int R, int C>
    ND_FN auto operator*(const mat<A, R, C> &m, const vec<B, C> &v) {
    return detail::generate<R>([&](int r) { return dot(m[r], v); });
}

template <class A, class B, int R, int C>
ND_FN auto operator*(const vec<A, R> &v, const mat<B, R, C> &m) {
    return detail::generate<C>([&](int c) { return dot(v, m.column(c)); });
}

/// The matrix product.
template <class A, class B, int R, int K, int C>
ND_FN auto operator*(const mat<A, R, K> &a, const mat<B, K, C> &b) {
    return detail::from_rows(detail::generate<R>([&](int r) { return a[r] * b; }));
}

template <class A, class B, int R, int C> ND_FN auto outer(const vec<A, R> &a, const vec<B, C> &b) {
    return detail::from_rows(detail::generate<R>([&](int r) { return vec<A, C>(a[r]) * b; }));
}

template <class T, int R, int C> ND_FN mat<T, C, R> transpose(const mat<T, R, C> &m) {
    return detail::from_rows(detail::generate<C>([&](int c) { return m.column(c); }));
}

template <class T, int N> ND_FN auto trace(const mat<T, N, N> &m) {
    return sum(detail::generate<N>([&](int k) { return m(k, k); }));
}

/// The Frobenius norm.
template <class T, int R, int C> ND_FN auto norm(const mat<T, R, C> &m) {
    auto entries = [&] { return detail::generate<R * C>([&](int k) { return m(k / C, k % C); }); };
    if constexpr (integer<T>) {
        return norm(entries());
    } else {
        const auto squares = sum(detail::generate<R>([&](int r) { return norm_squared(m[r]); }));
        if constexpr (scalar<T>)
            if (!detail::careful::is_normal(squares)) return norm(entries());
        return sqrt(squares);
    }
}

} // namespace nd

#endif
