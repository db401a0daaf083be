// Determinants, inverses and decompositions of small matrices.
#ifndef NDCUDA_LINALG_CUH
#define NDCUDA_LINALG_CUH

#include "ndcuda/mat.cuh"

namespace nd {
namespace detail {

template <class T> ND_FN void exchange(T &a, T &b) {
    T old = a;
    a = b;
    b = old;
}

// Gauss-Jordan elimination with row pivoting. Inverts `m` in place and returns its determinant.
template <class T, int N> ND_FN T eliminate(mat<T, N, N> &m) {
    auto result = identity<T, N>();
    T product = 1;
    ND_UNROLL
    for (int k = 0; k < N; k++) {
        ND_UNROLL
        for (int r = k + 1; r < N; r++) {
            if (!(abs(m(r, k)) > abs(m(k, k)))) continue;
            exchange(m[r], m[k]);
            exchange(result[r], result[k]);
            product = -product;
        }
        T pivot = m(k, k);
        if (product != 0) product *= pivot;
        m[k] /= pivot;
        result[k] /= pivot;
        ND_UNROLL
        for (int r = 0; r < N; r++) {
            if (r == k) continue;
            result[r] -= result[k] * m(r, k);
            m[r] -= m[k] * m(r, k);
        }
    }
    m = result;
    return product;
}

template <class T> using field_of = choose<integer<T>, double, decltype(+some<T>())>;

template <class T, int N> ND_FN void rotate(vec<T, N> &a, vec<T, N> &b, T cosine, T sine) {
    vec<T, N> first = a * cosine + b * sine;
    b = b * cosine - a * sine;
    a = first;
}

// Rotates pairs of rows of `b`, and of `v` with them, until those of `b` are orthogonal.
template <class T, int N> ND_FN void orthogonalize(mat<T, N, N> &b, mat<T, N, N> &v) {
    const T epsilon = sizeof(T) == 4 ? 0x1p-23 : 0x1p-52;
    bool changed = true;
    for (int sweep = 0; sweep < 12 && changed; sweep++) {
        changed = false;
        ND_UNROLL
        for (int pair = 0; pair < N * (N - 1) / 2; pair++) {
            const int p = pair / 2, q = pair == 0 ? 1 : 2;
            T pp = dot(b[p], b[p]), qq = dot(b[q], b[q]), pq = dot(b[p], b[q]);
            if (!(pq * pq > epsilon * epsilon * pp * qq)) continue;
            T gap = (pp - qq) / 2, tangent = pq / (gap + copysign(sqrt(gap * gap + pq * pq), gap));
            T cosine = 1 / sqrt(1 + tangent * tangent);
            rotate(b[p], b[q], cosine, cosine * tangent);
            rotate(v[p], v[q], cosine, cosine * tangent);
            changed = true;
        }
    }
}

} // namespace detail

template <class T, int N> ND_FN auto determinant(const mat<T, N, N> &m) {
    if constexpr (N == 1) {
        return +m(0, 0);
    } else if constexpr (N == 2) {
        return cross(m[0], m[1]);
    } else if constexpr (N == 3) {
        return dot(m[0], cross(m[1], m[2]));
    } else {
        mat<detail::field_of<T>, N, N> copy(m);
        auto value = detail::eliminate(copy);
        if constexpr (integer<T>)
            return decltype(+m(0, 0))(rint(value));
        else
            return value;
    }
}

/// The inverse of a singular matrix has infinite or NaN entries.
template <class T, int N> ND_FN auto inverse(const mat<T, N, N> &matrix) {
    using M = mat<detail::field_of<T>, N, N>;
    M m(matrix);
    if constexpr (N == 2) {
        return M(m(1, 1), -m(0, 1), -m(1, 0), m(0, 0)) / determinant(m);
    } else if constexpr (N == 3) {
        return transpose(M(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) /
               determinant(m);
    } else {
        detail::eliminate(m);
        return m;
    }
}

/// m = u * diagonal(sigma) * transpose(v). `u` and `v` are rotations and `sigma` descends in
/// magnitude, so its last entry is negative when the determinant is.
template <class T, int N> struct svd_result {
    mat<T, N, N> u;
    vec<T, N> sigma;
    mat<T, N, N> v;
};

template <class T, int N> ND_FN svd_result<T, N> svd(const mat<T, N, N> &m) {
    static_assert(detail::one_of<T, float, double> && (N == 2 || N == 3),
                  "svd takes a 2x2 or 3x3 matrix of float or double");
    T scale = 0; // Keeps the squares below in range.
    ND_UNROLL
    for (int k = 0; k < N * N; k++) scale = max(scale, abs(m(k / N, k % N)));
    if (scale == 0) scale = 1;

    // Columns are held as rows. First m * v is given orthogonal columns of descending length.
    mat<T, N, N> b = transpose(m) / scale, v = identity<T, N>(), u = v;
    detail::orthogonalize(b, v);
    ND_UNROLL
    for (int pair = 0; pair < N * (N - 1) / 2; pair++) {
        const int p = pair / 2, q = pair == 0 ? 1 : 2;
        if (norm_squared(b[p]) >= norm_squared(b[q])) continue;
        detail::rotate(b[p], b[q], T(0), T(1));
        detail::rotate(v[p], v[q], T(0), T(1));
    }

    // Then rotations from the left make it diagonal, which also works where a column is zero.
    b = transpose(b);
    ND_UNROLL
    for (int pair = 0; pair < N * (N - 1) / 2; pair++) {
        const int p = pair / 2, q = pair == 0 ? 1 : 2;
        T largest = max(abs(b(p, p)), abs(b(q, p)));
        if (largest == 0) continue;
        vec<T, 2> turn = normalize(vec{b(p, p), b(q, p)} / largest);
        detail::rotate(b[p], b[q], turn.x, turn.y);
        detail::rotate(u[p], u[q], turn.x, turn.y);
    }
    return {transpose(u), detail::generate<N>([&](int k) { return b(k, k) * scale; }),
            transpose(v)};
}

/// m = rotation * stretch, with `stretch` symmetric.
template <class T, int N> struct polar_result { mat<T, N, N> rotation, stretch; };

template <class T, int N> ND_FN polar_result<T, N> polar(const mat<T, N, N> &m) {
    svd_result<T, N> parts = svd(m);
    return {parts.u * transpose(parts.v), parts.v * diagonal(parts.sigma) * transpose(parts.v)};
}

} // namespace nd

#endif
