// nd_histogram. CUB's leaves out the top edge, and takes no strided views.
#ifndef NDCUDA_HISTOGRAM_CUH
#define NDCUDA_HISTOGRAM_CUH

#include "ndk/count.cuh"
#include "ndk/histogram.h"

namespace nd::ops {

// The bin, or -1. As in NumPy, the edges are rounded to the type of floating data, and they decide;
// the product only finds where to look.
template <class T> ND_FN int bin_of(T value, const ndk_bins &bins) {
    using Edge = choose<floating<T>, T, double>;
    const auto x = +Edge(value);
    auto edge = [&](int k) { return +Edge(bins.low + k * bins.step); };
    if (!(x >= +Edge(bins.low) && x <= +Edge(bins.high) && isfinite(x))) return -1;
    int k = int(clamp((x - bins.low) * bins.scale, 0, bins.count - 1));
    while (k > 0 && x < edge(k)) k--;
    while (k < bins.count - 1 && x >= edge(k + 1)) k++;
    return k;
}

// A block counts `all.rows` positions in `Local` counters of its own, or in `totals` if that is 0.
// Bytes are counted by value, and binned afterwards.
template <int Local, class T, int N>
ND_FN void histogram(index<1> block, constant<Local>, const ndk_domain &all, const ndk_bins &bins,
                     view<uint64_t, 1> totals, view<const T, N> from) {
    constexpr bool by_value = sizeof(T) == 1;
    const int64_t begin = block[0] * all.rows, end = min(begin + all.rows, all.items);
    const int used = by_value ? 256 : Local ? bins.count : 0;
    auto counter_of = [&](T value) { return by_value ? int(uint8_t(value)) : bin_of(value, bins); };
    auto publish = [&](int counter, uint32_t count) {
        const int bin = by_value && count ? bin_of(T(counter), bins) : counter;
        if (count && bin >= 0) atomic_add(&totals(bin), count);
    };
#ifdef __CUDA_ARCH__
    __shared__ uint32_t counts[Local + 1];
    for (int k = threadIdx.x; k < used; k += NDK_THREADS) counts[k] = 0;
    __syncthreads();
    for (int64_t first = begin + threadIdx.x; first < end; first += 4 * NDK_THREADS) {
        T values[4];
        ND_UNROLL
        for (int k = 0; k < 4; k++)
            if (first + k * NDK_THREADS < end)
                values[k] = from[index_at<N, false>(first + k * NDK_THREADS, all.axis)];
        ND_UNROLL
        for (int k = 0; k < 4; k++) {
            const int counter = first + k * NDK_THREADS < end ? counter_of(values[k]) : -1;
            if (!Local) publish(counter, 1);
            if (Local && counter >= 0) atomicAdd(&counts[counter], 1);
        }
    }
    __syncthreads();
    for (int k = threadIdx.x; k < used; k += NDK_THREADS) publish(k, counts[k]);
#else
    // Neighbours use different sets of counters, so a run of equal values is not one long chain.
    constexpr int sets = Local <= 1024 ? 4 : 1;
    uint32_t counts[sets][Local + 16] = {};
    for_runs<N>(begin, end, all.axis, [&](const index<N> &first, int64_t length) {
        for (int64_t x = 0; x < length; x++) {
            const int counter = counter_of(from[stepped(first, x)]);
            if (!Local) publish(counter, 1);
            if (Local) counts[x & (sets - 1)][counter + 1]++;
        }
    });
    for (int k = 0; k < used; k++)
        publish(k, sum(generate<sets>([&](int set) { return counts[set][k + 1]; })));
#endif
}

} // namespace nd::ops

#endif
