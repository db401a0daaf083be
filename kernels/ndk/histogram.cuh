// nd_histogram. CUB's leaves out the top edge, and takes no strided views.
#ifndef NDCUDA_HISTOGRAM_CUH
#define NDCUDA_HISTOGRAM_CUH

#include "ndk/count.cuh"
#include "ndk/histogram.h"

namespace nd::ops {

// As in NumPy, the edges are rounded to the type of floating data, and they decide; a product only
// finds where to look.
template <class T> struct binning {
    using Edge = choose<floating<T>, T, double>;
    using Number = decltype(+Edge());
    ndk_bins bins;

    ND_FN Number edge(int k) const { return +Edge(bins.low + k * bins.step); }
    ND_FN bool covers(Number x) const {
        return (x >= +Edge(bins.low)) & (x <= +Edge(bins.high)) & (fabs(x) < INFINITY);
    }
    ND_FN int guess(Number x) const {
        const double place = (x - bins.low) * bins.scale, last = bins.count - 1;
        return int(place > 0 ? (place < last ? place : last) : 0);
    }
    // -1 or 1 if the value belongs below or above bin k.
    ND_FN int miss(Number x, int k) const {
        return ((k < bins.count - 1) & (x >= edge(k + 1))) - ((k > 0) & (x < edge(k)));
    }

    // The bin, or -1.
    ND_FN int operator()(T value) const {
        const Number x = +Edge(value);
        if (!covers(x)) return -1;
        int k = guess(x);
        while (const int step = miss(x, k)) k += step;
        return k;
    }

    // The same with no branch, for vectors. Sets `unsure` if the answer may be wrong.
    ND_FN int quickly(T value, int &unsure) const {
        const Number x = +Edge(value);
        const int k = guess(x), inside = covers(x);
        unsure |= miss(x, k) & inside;
        return k | (inside - 1);
    }
};

// A block counts `all.rows` positions in `Local` counters of its own, or in `totals` if that is 0.
// Bytes are counted by value, and binned afterwards.
template <int Local, class T, int N>
ND_FN void histogram(index<1> block, constant<Local>, const ndk_domain &all, const ndk_bins &bins,
                     view<uint64_t, 1> totals, view<const T, N> from) {
    constexpr bool by_value = sizeof(T) == 1;
    const int64_t begin = block[0] * all.rows, end = min(begin + all.rows, all.items);
    const int used = by_value ? 256 : Local ? bins.count : 0;
    const binning<T> bin_of{bins};
    auto counter_of = [&](T value) { return by_value ? int(uint8_t(value)) : bin_of(value); };
    auto publish = [&](int counter, uint32_t count) {
        const int bin = by_value && count ? bin_of(T(counter)) : counter;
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
    constexpr int sets = Local <= 1024 ? 4 : 1, batch = 128;
    uint32_t counts[sets][Local + 16] = {};
    auto count = [&](int set, int64_t counter) {
        if (Local) counts[set][counter + 1]++;
        if (!Local) publish(int(counter), 1);
    };
    for_runs<N>(begin, end, all.axis, [&](const index<N> &first, int64_t length) {
        int64_t x = 0;
        for (; x + batch <= length; x += batch) {
            auto value = [&](int k) { return from[stepped(first, x + k)]; };
            int counters[batch], unsure = 0;
            for (int k = 0; k < batch && !by_value; k++)
                counters[k] = bin_of.quickly(value(k), unsure);
            for (int k = 0; k < batch && unsure; k++) counters[k] = bin_of(value(k));
            for (int k = 0; k < batch; k += 8) {
                ND_UNROLL
                for (int j = 0; j < 8; j++)
                    count(j % sets, by_value ? counter_of(value(k + j)) : counters[k + j]);
            }
        }
        for (; x < length; x++) count(x & (sets - 1), counter_of(from[stepped(first, x)]));
    });
    for (int k = 0; k < used; k++)
        publish(k, sum(generate<sets>([&](int set) { return counts[set][k + 1]; })));
#endif
}

} // namespace nd::ops

#endif
