// An expression as a kernel, whose backward launch is that of nd_eval or nd_reduce_eval.
#ifndef NDCUDA_GRAD_FORMULA_CUH
#define NDCUDA_GRAD_FORMULA_CUH

#include "ndk/grad/atomic.cuh"
#include "ndk/parts/expression.cuh"

namespace nd::ops {

// Only the members of a struct that are used should count as read, so it is not copied.
template <class T> struct anywhere {
    const T &value;

    ND_FN auto operator[](const auto &i) const { return fetch(value, i); }
};
template <grad::has_active T, int N> struct anywhere<view<const T, N>> : view<const T, N> {};

template <class T> ND_FN decltype(auto) read_once(const T &value) {
    if constexpr (grad::has_active<T> && !scalar<part_type<T>>)
        return value;
    else
        return T(value);
}

template <class To, class... All>
ND_FN To result_of(auto formula, const auto &i, const All &...operands) {
    return convert<To>(formula(read_once(anywhere<All>{operands}[i])...));
}

template <class T, int N>
ND_FN void store_formula(auto formula, index<N> i, const view<T, N> &to, const auto &...operands) {
    to[i] = result_of<T>(formula, i, operands...);
}

template <class T, int N>
ND_FN void add_formula(auto formula, index<N> i, const view<T, N> &to, const auto &...operands) {
    nd_atomic_add(&to[i], result_of<T>(formula, i, operands...));
}

} // namespace nd::ops

#endif
