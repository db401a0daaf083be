// The indices of a backward launch's items, for code that does not know the domain's layout.
#ifndef NDCUDA_GRAD_ITEMS_CUH
#define NDCUDA_GRAD_ITEMS_CUH

#include "ndk/grad/elements.cuh"

namespace nd::detail::grad {

// The index of an item, where axis `fast` is walked last.
template <int N> ND_FN index<N> unravel(int64_t item, const index<N> &sizes, int fast) {
    auto take = [&](int64_t size) {
        const int64_t all = item;
        item = size == 1 ? all : all < size ? 0 : all / size;
        return all - item * size;
    };
    int64_t length = 1;
    ND_UNROLL
    for (int k = 0; k < N; k++) length = k == fast ? sizes[k] : length;
    const int64_t along = take(length);
    index<N> at{};
    ND_UNROLL
    for (int k = N - 1; k >= 0; k--) at[k] = k == fast ? along : take(sizes[k]);
    return at;
}

template <int N> ND_FN index<N> sizes_of(const ndk_domain &domain) {
    return generate<N>([&](int k) { return int64_t(domain.axis[k].value); });
}

} // namespace nd::detail::grad

#endif
