// How threads take gradients and add to them. ndk/shared/backward.h has the plan.
#ifndef NDCUDA_GRAD_SUMS_CUH
#define NDCUDA_GRAD_SUMS_CUH

#include "ndcuda/math.cuh"
#include "ndk/shared/backward.h"

#ifndef __CUDA_ARCH__
extern "C" void *calloc(size_t, size_t) noexcept;
extern "C" void free(void *) noexcept;
#endif

namespace nd::detail::grad {

// The gradient of one number of an argument.
struct target {
    char *address;
    int sink;
    bool is_double;

    static constexpr int address_bits = 56;

    ND_FN void clear() { address = nullptr, sink = 0, is_double = false; }

    ND_FN uint64_t packed() const {
        return reinterpret_cast<uint64_t>(address) +
               (uint64_t(2 * sink + is_double) << address_bits);
    }
    ND_FN static target unpacked(uint64_t code) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        return {reinterpret_cast<char *>(code << (64 - address_bits) >> (64 - address_bits)),
                int(code >> (address_bits + 1)), bool(code >> address_bits & 1)};
    }

    template <class Sum> ND_FN Sum peek() const {
        return is_double ? Sum(*reinterpret_cast<double *>(address))
                         : Sum(*reinterpret_cast<float *>(address));
    }

    // Leaves a zero. Of threads that all store one value, only one must get its gradient.
    template <class Sum> ND_FN Sum take(bool is_contested) const {
        return is_double ? Sum(take_as<double, unsigned long long>(is_contested))
                         : Sum(take_as<float, unsigned>(is_contested));
    }

    // Undoes `take`. Other threads may be taking this number too.
    ND_FN void put_back(double value) const {
        if (value == 0) return;
        if (is_double)
            exchange(reinterpret_cast<unsigned long long *>(address),
                     bits_as<unsigned long long>(value));
        else
            exchange(reinterpret_cast<unsigned *>(address), bits_as<unsigned>(float(value)));
    }

  private:
    template <class Bits> ND_FN static Bits exchange(Bits *at, Bits value) {
#ifdef __CUDA_ARCH__
        return atomicExch(at, value);
#else
        return __atomic_exchange_n(at, value, __ATOMIC_RELAXED);
#endif
    }

    template <class T, class Bits> ND_FN T take_as(bool is_contested) const {
        if (is_contested) return bits_as<T>(exchange(reinterpret_cast<Bits *>(address), Bits(0)));
        const T old = *reinterpret_cast<T *>(address);
        *reinterpret_cast<T *>(address) = 0;
        return old;
    }
};

inline constexpr int64_t page_bytes = int64_t(4) * NDK_PAGE_WORDS;

ND_FN char *origin_of(const ndk_sink &sink) { return sink.low - sink.first * page_bytes; }

ND_FN void ask_for_room(ndk_outcome *report, unsigned long long length) {
#ifdef __CUDA_ARCH__
    if (length > *static_cast<volatile unsigned long long *>(&report->longest))
        atomicMax(&report->longest, length);
#else
    auto seen = __atomic_load_n(&report->longest, __ATOMIC_RELAXED);
    while (seen < length && !__atomic_compare_exchange_n(&report->longest, &seen, length, true,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

#ifdef __CUDA_ARCH__

ND_FN void add_to(const ndk_backward &job, int64_t worker, target to, auto value) {
    if (value == 0) return;
    // An index that is known only at run time would put the job on the stack.
    ND_UNROLL
    for (int k = 0; k < ND_SINKS; k++) {
        const ndk_sink &sink = job.sinks[k];
        if (to.sink != k || !sink.copies) continue;
        const int64_t place = (to.address - sink.low) / 2 + to.is_double;
        atomicAdd(static_cast<double *>(job.sums) + sink.first + place * sink.copies +
                      (worker & (sink.copies - 1)),
                  double(value));
        return;
    }
    if (to.is_double)
        atomicAdd(reinterpret_cast<double *>(to.address), double(value));
    else
        atomicAdd(reinterpret_cast<float *>(to.address), float(value));
}

// Each word has sums as a float, and then as a double.
ND_FN void merge(const ndk_backward &job, int64_t place) {
    ND_UNROLL
    for (int k = 0; k < ND_SINKS; k++) {
        const ndk_sink &sink = job.sinks[k];
        if (!sink.leads || !sink.copies || place >= 2 * sink.words) continue;
        const double *sums = static_cast<double *>(job.sums) + sink.first + place * sink.copies;
        double total = 0;
        for (int copy = 0; copy < sink.copies; copy++) total += sums[copy];
        char *address = sink.low + place / 2 * 4;
        if (total != 0 && place % 2) *reinterpret_cast<double *>(address) += total;
        if (total != 0 && place % 2 == 0) *reinterpret_cast<float *>(address) += float(total);
    }
}

#else

struct page {
    double sums[NDK_PAGE_WORDS];
    bool is_double[NDK_PAGE_WORDS];
};

inline int sink_of_page(const ndk_backward &job, int64_t number) {
    const ndk_sink *sink = job.sinks;
    while (!sink->leads || uint64_t(number - sink->first) * NDK_PAGE_WORDS >= uint64_t(sink->words))
        sink++;
    return int(sink - job.sinks);
}

inline bool is_own(const ndk_sink &sink, int64_t worker, const char *address) {
    return uint64_t(address - sink.low - worker * sink.share) < uint64_t(sink.share);
}

// The worker's page for a word of a pool, or null if there is no memory for it.
inline page *page_of(const ndk_backward &job, int64_t worker, const ndk_sink &sink, uint64_t word) {
    page *&own =
        static_cast<page **>(job.sums)[worker * job.apart + sink.first + word / NDK_PAGE_WORDS];
    if (!own) own = static_cast<page *>(calloc(1, sizeof(page)));
    if (!own) __atomic_store_n(&job.report->refusal, NDK_NO_PAGE, __ATOMIC_RELAXED);
    return own;
}

inline void add_to(const ndk_backward &job, int64_t worker, target to, double value) {
    const ndk_sink &sink = job.sinks[to.sink];
    const uint64_t word = (to.address - sink.low) / 4;
    if (value == 0) return;
    if (!is_own(sink, worker, to.address)) {
        page *own = page_of(job, worker, sink, word);
        if (!own) return;
        own->sums[word % NDK_PAGE_WORDS] += value;
        own->is_double[word % NDK_PAGE_WORDS] = to.is_double;
    } else if (to.is_double) {
        *reinterpret_cast<double *>(to.address) += value;
    } else {
        *reinterpret_cast<float *>(to.address) += float(value);
    }
}

// Adds `count` values to numbers of a leading sink that are `step` bytes apart. Where there are
// gaps, a zero may stand at a number that another worker is taking.
template <class T, class Sum>
void add_run(const ndk_backward &job, int64_t worker, target to, int64_t step, const Sum *values,
             int count, bool has_gaps) {
    const ndk_sink &sink = job.sinks[to.sink];
    has_gaps &= sink.is_taken; // Skipping zeros takes masked stores, which are slow with AVX2.
    if (step == 0) {
        double total = 0;
#pragma omp simd reduction(+ : total)
        for (int k = 0; k < count; k++) total += values[k];
        return add_to(job, worker, to, total);
    }
    if (is_own(sink, worker, to.address) && is_own(sink, worker, to.address + step * (count - 1))) {
        if (step == sizeof(T) && has_gaps) {
#pragma omp simd
            for (int k = 0; k < count; k++)
                if (values[k] != 0) reinterpret_cast<T *>(to.address)[k] += T(values[k]);
        } else if (step == sizeof(T)) {
#pragma omp simd
            for (int k = 0; k < count; k++) reinterpret_cast<T *>(to.address)[k] += T(values[k]);
        } else {
            for (int k = 0; k < count; k++)
                if (!has_gaps || values[k] != 0)
                    *reinterpret_cast<T *>(to.address + k * step) += T(values[k]);
        }
        return;
    }
    if (step != sizeof(T)) {
        for (int k = 0; k < count; k++, to.address += step) add_to(job, worker, to, values[k]);
        return;
    }
    constexpr int words = sizeof(T) / 4;
    for (uint64_t word = (to.address - sink.low) / 4; count > 0;) {
        page *own = page_of(job, worker, sink, word);
        const int first = int(word % NDK_PAGE_WORDS),
                  length = min(count, (NDK_PAGE_WORDS - first + words - 1) / words);
        if (!own) break;
#pragma omp simd
        for (int k = 0; k < length; k++) {
            own->sums[first + k * words] += values[k];
            if (words == 2) own->is_double[first + k * words] |= values[k] != 0;
        }
        word += uint64_t(length) * words, values += length, count -= length;
    }
}

// Workers are taken in order, so the bits are the same on every run.
inline void merge(const ndk_backward &job, int64_t number) {
    char *low = origin_of(job.sinks[sink_of_page(job, number)]) + number * page_bytes;
    for (int64_t worker = 0; worker < job.workers; worker++) {
        page *own = static_cast<page **>(job.sums)[worker * job.apart + number];
        if (!own) continue;
        for (int64_t word = 0; word < NDK_PAGE_WORDS; word++) {
            if (own->sums[word] == 0) continue;
            if (own->is_double[word])
                *reinterpret_cast<double *>(low + 4 * word) += own->sums[word];
            else
                *reinterpret_cast<float *>(low + 4 * word) += float(own->sums[word]);
        }
        free(own);
    }
}

#endif

} // namespace nd::detail::grad

#endif
