// What the text of an expression is compiled against.
#ifndef NDCUDA_EXPRESSION_CUH
#define NDCUDA_EXPRESSION_CUH

#include "ndk/count.cuh"

namespace nd::ops {

// An operand's value at an index.
template <class T, int N> ND_FN auto fetch(const view<const T, N> &operand, const index<N> &i) {
    return promote(operand[i]);
}
template <class T, int N> ND_FN auto fetch(const T &operand, const index<N> &) {
    return promote(operand);
}

// Applies `f` to two scalars, or to each pair of parts of vectors or matrices.
template <class Result, class A, class B, class F>
ND_FN constexpr Result on_parts(const A &a, const B &b, F f) {
    using Part = part_type<Result>;
    if constexpr (scalar<Result>) { // A constant expression, for a template's arguments.
        return Part(f(Part(a), Part(b)));
    } else {
        const auto x = flatten(a);
        const auto y = flatten(b);
        return assemble<Result>(
            [&](int k) { return Part(f(Part(x[scalar<A> ? 0 : k]), Part(y[scalar<B> ? 0 : k]))); });
    }
}

} // namespace nd::ops

namespace nd::expression {

// The host rewrites `x / y` as `x / nd_ / y`, and likewise for + - * and %. That keeps precedence,
// and brings here the operations on integers that C++ leaves undefined.
struct hook {};
template <class T> struct left { const T &value; };

template <class T> ND_FN constexpr T quotient(T x, T y) {
    return y == 0 ? T(0) : ops::is_signed<T> && y == T(-1) ? T(-ops::wrapping(x)) : x / y;
}

template <class T> ND_FN constexpr T modulus(T x, T y) {
    return y == 0 || (ops::is_signed<T> && y == T(-1)) ? T(0) : x % y;
}

template <class T> inline constexpr bool is_matrix = false;
template <class T, int R, int C> inline constexpr bool is_matrix<mat<T, R, C>> = true;

#define ND_DEFINE_(op, on_integers)                                                                \
    template <class A> ND_FN constexpr left<A> operator op(const A &a, hook) { return {a}; }       \
    template <class A, class B> ND_FN constexpr auto operator op(left<A> a, const B &b) {          \
        using Result = decltype(a.value op b);                                                     \
        constexpr bool product =                                                                   \
            #op[0] == '*' && (is_matrix<A> || is_matrix<B>)&&!scalar<A> && !scalar<B>;             \
        if constexpr (integer<ops::part_type<Result>> && !product)                                 \
            return ops::on_parts<Result>(a.value, b, [](auto x, auto y) { return on_integers; });  \
        else                                                                                       \
            return a.value op b;                                                                   \
    }
ND_DEFINE_(+, ops::wrapping(x) + ops::wrapping(y))
ND_DEFINE_(-, ops::wrapping(x) - ops::wrapping(y))
ND_DEFINE_(*, ops::wrapping(x) * ops::wrapping(y))
ND_DEFINE_(/, quotient(x, y))
ND_DEFINE_(%, modulus(x, y))
#undef ND_DEFINE_

// As in NumPy, and unlike in a kernel, NaN passes through these. They are objects, so that
// argument-dependent look-up does not bring in nd::min and nd::max beside them.
template <bool Greatest> struct extreme {
    template <class A, class B> ND_FN auto operator()(const A &a, const B &b) const {
        return ops::on_parts<decltype(a + b)>(a, b, [](auto x, auto y) {
            return (Greatest ? x > y : x < y) || detail::is_nan(x) ? x : y;
        });
    }
};

struct clamping {
    ND_FN auto operator()(const auto &x, const auto &low, const auto &high) const {
        return extreme<false>{}(extreme<true>{}(x, low), high);
    }
};

// A formula derives from this, which puts the names in scope.
struct names {
    static constexpr hook nd_{};
    extreme<false> min;
    extreme<true> max;
    clamping clamp;
};

} // namespace nd::expression

#endif
