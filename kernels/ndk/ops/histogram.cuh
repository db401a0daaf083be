// nd_histogram. CUB's leaves out the top edge, and takes no strided views.
//
// A block counts `all.rows` positions in counters of its own, unless `local` is 0, and adds those
// to `totals`. Bytes are counted by value, and binned afterwards.
#ifndef NDCUDA_HISTOGRAM_CUH
#define NDCUDA_HISTOGRAM_CUH

#include "ndk/shared/domain.h"
#include "ndk/shared/histogram.h"
#include "ndk/shared/job.h"

// clang-format off
NDK_JOB(ndk_histogram_job, blocks,
        NDK_CONSTANT(local), // The counters that a block has room for, or NDK_TABLED.
        NDK_CONSTANT(dense), // The values are one packed row.
        NDK_CONSTANT(edges), // An ndk_edges.
        NDK_VALUE(ndk_domain, all),
        NDK_VALUE(ndk_bins, bins),
        NDK_VIEW(totals),
        NDK_VIEW(from));
// clang-format on

#ifdef __cplusplus
#include "ndcuda/atomic.cuh"
#include "ndk/ops/binning.cuh"
#include "ndk/parts/count.cuh"
#include "ndk/parts/piece.cuh"
#ifndef __CUDA_ARCH__
#include "ndk/parts/simd.cuh"
#endif

namespace nd::ops {

template <class T, int Edges>
ND_FN void publish_count(view<uint64_t, 1> totals, const binning<T, Edges> &bin_of, int counter,
                         uint32_t count) {
    const int bin = sizeof(T) == 1 && count ? bin_of(T(counter)) : counter;
    if (count && bin >= 0) atomic_add(&totals(bin), count);
}

#ifdef __CUDA_ARCH__
// The threads of a block call `use` with each value at the positions from `begin` to `end`.
template <class T, int N>
ND_FN void use_values(view<const T, N> from, const ndk_domain &all, int64_t begin, int64_t end,
                      auto use) {
    constexpr int together = 4;
#pragma unroll 1
    for (int64_t first = begin + threadIdx.x; first < end; first += together * NDK_THREADS) {
        T values[together];
        ND_UNROLL
        for (int k = 0; k < together; k++)
            if (first + k * NDK_THREADS < end)
                values[k] = from[index_at<N, false>(first + k * NDK_THREADS, all.axis)];
        ND_UNROLL
        for (int k = 0; k < together; k++)
            if (first + k * NDK_THREADS < end) use(values[k]);
    }
}

// The same for the values in some aligned words. Narrow ones are promoted, and bytes unsigned.
template <class T> ND_FN void use_words(const word16 *words, int count, auto use) {
    constexpr int together = NDK_HISTOGRAM_BATCH / NDK_THREADS / 16;
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += together * NDK_THREADS) {
        const word16 *own = words + first;
        const int left = kept(count - first);
        word16 loaded[together];
        ND_UNROLL
        for (int k = 0; k < together; k++)
            if (k * NDK_THREADS < left) loaded[k] = own[k * NDK_THREADS];
        ND_UNROLL
        for (int k = 0; k < together; k++) {
            if (k * NDK_THREADS >= left) break;
            ND_UNROLL
            for (int at = 0; at < 16; at += sizeof(T)) {
                if constexpr (sizeof(T) < 4)
                    use(part_of_word<choose<sizeof(T) == 1, uint8_t, T>>(loaded[k].parts[at / 4],
                                                                         at % 4));
                else
                    use(bits_as<vec<T, 16 / sizeof(T)>>(loaded[k])[at / sizeof(T)]);
            }
        }
    }
}

// Each slot has several counters side by side, and a lane uses one of them. With 32, no two lanes
// share a bank of shared memory, whatever the values are.
struct slot_counters {
    uint32_t *first;
    int copies = NDK_WARP;

    ND_FN slot_counters(word16 *memory, int words, int slots) : first(memory->parts) {
        while (slots * copies > 4 * words) copies /= 2;
        for (int k = threadIdx.x; 4 * k < slots * copies; k += NDK_THREADS) memory[k] = {};
        __syncthreads();
    }
    ND_FN void add(int slot) const {
        const unsigned own = __cvta_generic_to_shared(first + (threadIdx.x & (copies - 1)));
        asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(own + slot * (4 * copies)));
    }
    ND_FN uint32_t total(int slot) const {
        uint32_t sum = 0;
        const uint32_t *own = first + slot * copies;
        if (copies < 4) return own[0] + (copies == 2 ? own[1] : 0);
#pragma unroll 1
        for (int k = 4 * slot; k < 4 * slot + copies; k += 4) {
            const word16 four = *reinterpret_cast<const word16 *>(own + (k & (copies - 1)));
            sum += four.parts[0] + four.parts[1] + four.parts[2] + four.parts[3];
        }
        return sum;
    }
};

template <class Job> ND_FN void histogram(index<1> block, const Job &job) {
    using T = typename decltype(job.from)::value_type;
    const ndk_domain &all = job.all;
    const ndk_bins &bins = job.bins;
    const int64_t begin = block[0] * all.rows, end = min(begin + all.rows, all.items);
    const binning<T, Job::edges> bin_of{bins};
    // `quickly` may stand in for `use` if `is_quick`.
    auto use_all = [&](auto use, bool is_quick, auto quickly) {
        int64_t body = end, rest = end;
        if constexpr (Job::dense) {
            if (is_quick) {
                const T *first = &job.from(begin);
                body = min(begin + int64_t(-uintptr_t(first) % 16 / sizeof(T)), end);
                const int words = int((end - body) * sizeof(T) / 16);
                use_words<T>(reinterpret_cast<const word16 *>(first + (body - begin)), words,
                             quickly);
                rest = body + words * (16 / sizeof(T));
            }
        }
#pragma unroll 1
        for (int side = 0; side < 2; side++)
            use_values(job.from, all, side ? rest : begin, side ? end : body, use);
    };
    auto publish = [&](const slot_counters &counters, int first_slot, int count) {
        __syncthreads();
        for (int k = threadIdx.x; k < count; k += NDK_THREADS)
            publish_count(job.totals, bin_of, k, counters.total(first_slot + k));
    };

    constexpr int words = NDK_HISTOGRAM_MEMORY / 16;
    __shared__ word16 memory[Job::local ? words : 1];
    if constexpr (sizeof(T) == 1) {
        const slot_counters counters(memory, words, 256);
        use_all([&](T value) { counters.add(uint8_t(value)); }, true,
                [&](int byte) { counters.add(byte); });
        publish(counters, 0, 256);
    } else if constexpr (Job::local == NDK_TABLED) {
        using Entry = typename bin_table<T, Job::edges>::Entry;
        const int taken = (bins.count * int(sizeof(Entry))) / 16 + 1;
        const bin_table<T, Job::edges> table(bins, reinterpret_cast<Entry *>(memory));
        const slot_counters counters(memory + taken, words - taken, bins.count + 2);
        use_all([&](T value) { counters.add(table.slot(Entry(value))); }, table.guesses_well,
                [&](auto value) { counters.add(table.slot_by_guess(Entry(value))); });
        publish(counters, 1, bins.count);
    } else if constexpr (Job::local) {
        const slot_counters counters(memory, words, bins.count + 1);
        use_values(job.from, all, begin, end, [&](T value) { counters.add(bin_of(value) + 1); });
        publish(counters, 1, bins.count);
    } else {
        use_values(job.from, all, begin, end,
                   [&](T value) { publish_count(job.totals, bin_of, bin_of(value), 1); });
    }
}
#else
template <class Job> ND_FN void histogram(index<1> block, const Job &job) {
    using T = typename decltype(job.from)::value_type;
    constexpr int N = decltype(job.from)::rank;
    const ndk_domain &all = job.all;
    const ndk_bins &bins = job.bins;
    constexpr bool by_value = sizeof(T) == 1;
    const int64_t begin = block[0] * all.rows, end = min(begin + all.rows, all.items);
    const int used = by_value ? 256 : Job::local ? bins.count : 0;
    const binning<T, Job::edges> bin_of{bins};
    auto counter_of = [&](T value) { return by_value ? int(uint8_t(value)) : bin_of(value); };
    auto publish = [&](int counter, uint32_t count) {
        publish_count(job.totals, bin_of, counter, count);
    };
    // Neighbours use different sets of counters, so a run of equal values is not one long chain.
    constexpr int sets = Job::local <= 1024 ? 4 : 1, batch = 128;
    uint32_t counts[sets][Job::local + 16] = {};
    auto count = [&](int set, int64_t counter) {
        if (Job::local) counts[set][counter + 1]++;
        if (!Job::local) publish(int(counter), 1);
    };
    const rough_binning roughly(bins);
    const bool can_be_rough = same<T, float> && Job::local && roughly.is_usable;
    int misses = 0; // In a row. Values that keep to the edges are seldom tried that way.
    for_runs<N>(begin, end, all.axis, [&](const index<N> &first, int64_t length) {
        int64_t x = 0;
        for (; x + batch <= length; x += batch) {
            auto value = [&](int k) { return job.from[stepped(first, x + k)]; };
            if constexpr (Job::dense && !by_value)
                for (int line = 0; line < batch * int(sizeof(T)); line += 64)
                    fetch_ahead(&job.from[stepped(first, x)], 2048 + line);
            int counters[batch], unsure = 0;
            const bool is_rough = can_be_rough && (misses < 4 || misses % 16 == 0);
            for (int k = 0; k < batch && is_rough; k++)
                counters[k] = roughly(float(value(k)), unsure);
            misses = is_rough && !unsure ? 0 : misses + 1, unsure = 0;
            for (int k = 0; k < batch && !by_value && misses; k++)
                counters[k] = bin_of.quickly(value(k), unsure);
            for (int k = 0; k < batch && unsure; k++) counters[k] = bin_of(value(k));
            for (int k = 0; k < batch; k += 8) {
                ND_UNROLL
                for (int j = 0; j < 8; j++)
                    count(j % sets, by_value ? counter_of(value(k + j)) : counters[k + j]);
            }
        }
        for (; x < length; x++) count(x & (sets - 1), counter_of(job.from[stepped(first, x)]));
    });
    for (int k = 0; k < used; k++)
        publish(k, sum(generate<sets>([&](int set) { return counts[set][k + 1]; })));
}
#endif

} // namespace nd::ops

#endif
#endif
