// How each device walks over a domain of rank N, with axis `Fast` innermost.
#ifndef NDCUDA_WALK_CUH
#define NDCUDA_WALK_CUH

#include "ndcuda/view.cuh"
#include "ndk/shared/domain.h"

namespace nd::detail {

// Turns a position in walking order into an index, where axis `Fast` is walked last.
template <int Fast, int N> ND_FN index<N> in_index_order(const index<N> &at) {
    return generate<N>([&](int k) {
        return k == Fast ? at[N - 1] : k < Fast ? at[k] : at[k > 0 ? k - 1 : 0];
    });
}

#ifdef __CUDACC_RTC__

template <int N, class Item> ND_FN index<N> position_of(Item item, const ndk_domain &domain) {
    index<N> at{};
    ND_UNROLL
    for (int k = N - 1; k >= 0; k--) at[k] = k > 0 ? ndk_divide(item, domain.axis[k]) : item;
    return at;
}

// This thread's item, of those from `first` on. A thread that has none ends here, with no branch
// that the compiler can see.
ND_FN uint32_t own_item(const ndk_domain &domain, uint32_t first) {
    uint32_t item = first + blockIdx.x * NDK_THREADS + threadIdx.x;
    asm volatile("{ .reg .pred past; setp.ge.u32 past, %0, %1; @past exit; }"
                 : "+r"(item)
                 : "r"(uint32_t(domain.items))
                 : "memory");
    return item;
}

// Runs `body` on the items of this thread. The grid's size limits nothing: it is walked in steps.
template <bool Narrow, class F> ND_FN void for_items(const ndk_domain &domain, F body) {
    using Item = choose<Narrow, uint32_t, uint64_t>;
    Item item = Item(blockIdx.x) * NDK_THREADS + threadIdx.x;
    if constexpr (Narrow) {
        if (item < Item(domain.items)) body(item);
    } else {
        for (; item < domain.items; item += Item(gridDim.x) * NDK_THREADS) body(item);
    }
}

// Each thread takes a few indices down one column, so that several loads are in flight and a
// stencil reuses its rows. At rank 1 the rows are one block wide.
template <int N, int Fast, class Item, class F>
ND_FN void for_strip(Item item, const ndk_domain &domain, F body) {
    constexpr int axis = N > 1 ? N - 2 : 0, step = N > 1 ? 1 : NDK_THREADS;
    index<N> at = position_of<N>(item, domain);
    Item first = N > 1 ? Item(at[axis]) * NDK_STRIP : item / step * step * NDK_STRIP + item % step;
    auto visit = [&](Item row) {
        at[axis] = row;
        body(in_index_order<Fast>(at));
    };
    if (first + (NDK_STRIP - 1) * step < Item(domain.rows)) {
        ND_UNROLL
        for (int k = 0; k < NDK_STRIP; k++) visit(first + k * step);
    } else {
#pragma unroll 1
        for (; first < Item(domain.rows); first += step) visit(first);
    }
}

// For the probe. A kernel has this shared memory only if it uses the result.
template <int N> ND_FN index<N> unknown_index() {
    __shared__ int unknown[N];
    return generate<N>([](int k) {
        int position;
        asm("ld.shared.s32 %0, [%1];"
            : "=r"(position)
            : "l"(__cvta_generic_to_shared(&unknown[k])));
        return int64_t(position);
    });
}

template <int N, int Fast, class Item>
ND_FN index<N> index_of(Item item, const ndk_domain &domain) {
    return in_index_order<Fast>(position_of<N>(item, domain));
}

#else

// `Mask` changes no position. It may show the compiler that they are small, so that a kernel loses
// nothing by keeping its index in ints.
template <int Fast, bool InVectors, int64_t Mask, int N, class F>
ND_FN void for_row(const index<N> &row, int64_t first, int64_t last, int clear_axis, F body) {
    using Position = choose<Mask == -1, int64_t, int>;
    index<N> at = generate<N>([&](int k) { return row[k] & Mask; });
    const auto end = Position(last & Mask);
// This also lets GCC move one index's loads before its stores, if they seem to be other views'.
#if !defined(__clang__) && !defined(ND_OVERLAPPING)
#pragma GCC ivdep
#endif
    for (auto x = Position(first & Mask); x < end; x++) {
        at[N - 1] = x;
        if constexpr (!InVectors) asm volatile("");
        body(in_index_order<Fast>(at), clear_axis);
    }
}

// Runs `body` on the items from `begin` to `end`, a row at a time.
template <int N, int Fast, bool InVectors, int64_t Mask, class F>
ND_FN void for_range(const ndk_domain &domain, int64_t begin, int64_t end, F body) {
    if constexpr (N == 0) {
        body(index<0>{}, -1);
    } else {
        index<N> size = generate<N>([&](int k) { return int64_t(domain.axis[k].value); }), at{};
        int64_t rest = begin;
        ND_UNROLL
        for (int k = N - 1; k > 0; k--) {
            if (rest == 0) break;
            at[k] = rest % size[k];
            rest /= size[k];
        }
        at[0] = rest;
        while (begin < end) {
            const int64_t first = at[N - 1], last = min(size[N - 1], first + end - begin);
#ifdef ND_VICINITY
            // One loop takes both ends, before and after the middle.
            const int64_t low = min(max(first, vicinity<N>::reach), last),
                          high = max(min(last, size[N - 1] - vicinity<N>::reach), low);
            for (int64_t x = first == low ? high : first;; x = x + 1 == low ? high : x + 1) {
                if (x == high) for_row<Fast, InVectors, Mask>(at, low, high, Fast, body);
                if (x == last) break;
                for_row<Fast, false, Mask>(at, x, x + 1, -1, body);
            }
#else
            for_row<Fast, InVectors, Mask>(at, first, last, -1, body);
#endif
            begin += last - first;
            at[N - 1] = 0;
            ND_UNROLL
            for (int k = N - 2; k >= 0; k--) {
                if (++at[k] < size[k]) break;
                at[k] = 0;
            }
        }
    }
}

#endif

} // namespace nd::detail

#endif
