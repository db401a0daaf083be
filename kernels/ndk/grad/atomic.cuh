// What a rewritten source calls in place of the atomics. Their results depend on the order of the
// threads, which will not come again, so a kernel that uses one is refused.
#ifndef NDCUDA_GRAD_ATOMIC_CUH
#define NDCUDA_GRAD_ATOMIC_CUH

#include "ndk/grad/elements.cuh"

namespace nd {
namespace detail::grad {

template <class T> struct unordered {
    ND_FN operator T() const { return use_order<T>(), T{}; }
};

// Memory that other threads update is never read, so this need not be atomic.
template <class T, class F> ND_FN unordered<T> update(T *address, T value, bool adds, F change) {
    if constexpr (is_active<T>) {
        if (!address->where.exists())
            *address = change(*address, value);
        else if (adds)
            store(address->where, address->held, change(T(0), value).get(), true);
        else
            store_in_no_order(address->where, address->held);
    } else if constexpr (real_number<T>) {
        *address = T(change(*address, value));
    } else if constexpr (complex_number<T>) {
        update(&address->re, value.re, adds, change), update(&address->im, value.im, adds, change);
    } else if constexpr (vector<T>) {
        repeat<length<T>>([&](int k) { update(&(*address)[k], value[k], adds, change); });
    } else {
        update(&address->rows, value.rows, adds, change);
    }
    return {};
}

} // namespace detail::grad

#define ND_DEFINE_(name, adds, result)                                                             \
    template <class T> ND_FN auto nd_atomic_##name(T *address, const detail::plain<T> &value) {    \
        return detail::grad::update(address, value, adds,                                          \
                                    []([[maybe_unused]] auto a, auto b) { return result; });       \
    }
// clang-format off
ND_DEFINE_(add, true, detail::rule::add(a, b)) ND_DEFINE_(sub, true, detail::rule::subtract(a, b))
ND_DEFINE_(min, false, nd::min(a, b)) ND_DEFINE_(max, false, nd::max(a, b))
ND_DEFINE_(and, false, (a & b)) ND_DEFINE_(or, false, (a | b)) ND_DEFINE_(xor, false, (a ^ b))
ND_DEFINE_(exchange, false, b)
#undef ND_DEFINE_

template <class T> ND_FN auto nd_atomic_compare_exchange(T *address, detail::plain<T> expected,
                                                         detail::plain<T> value) {
    // clang-format on
    return detail::grad::update(address, value, false,
                                [&](T a, T b) { return a == expected ? b : a; });
}

} // namespace nd

using nd::nd_atomic_add, nd::nd_atomic_sub, nd::nd_atomic_min, nd::nd_atomic_max;
using nd::nd_atomic_and, nd::nd_atomic_or, nd::nd_atomic_xor;
using nd::nd_atomic_exchange, nd::nd_atomic_compare_exchange;

#endif
