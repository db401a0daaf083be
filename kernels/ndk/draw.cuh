// From Philox's words to the values of each distribution, on both devices.
#ifndef NDCUDA_DRAW_CUH
#define NDCUDA_DRAW_CUH

#include "ndcuda/rng.cuh"
#include "ndk/draw.h"

namespace nd::ops {

template <class T> inline constexpr int group_size = sizeof(T) == 8 ? 2 : 4;

template <int Distribution, class T>
ND_FN vec<T, group_size<T>> draw(const ndk_random &job, const vec<uint32_t, 4> &four) {
    using Word = detail::choose<sizeof(T) == 8, uint64_t, uint32_t>;
    using Real = detail::choose<sizeof(T) == 8, double, float>;
    const auto words = detail::generate<group_size<T>>([&](int k) {
        return sizeof(T) == 8 ? Word(four[2L * k] | uint64_t(four[2L * k + 1]) << 32) : four[k];
    });
    if constexpr (Distribution == NDK_NORMAL) {
        const auto pairs = detail::generate<group_size<T> / 2>(
            [&](int k) { return detail::normal_pair<Real>(words[2 * k], words[2 * k + 1]); });
        return detail::generate<group_size<T>>(
            [&](int k) { return T(Real(job.start) + Real(job.scale) * pairs[k / 2][k % 2]); });
    } else {
        return detail::generate<group_size<T>>([&](int k) {
            if constexpr (Distribution == NDK_UNIFORM) {
                // Both bounds are values of T, so rounding cannot cross them.
                const double x = job.start + job.scale * detail::unit_interval<double>(words[k]);
                return T(x < job.least ? job.least : x > job.greatest ? job.greatest : x);
            } else {
                return T(Distribution == NDK_BITS
                             ? words[k]
                             : Word(job.base) + detail::scale_word(words[k], job.range));
            }
        });
    }
}

// Element i starts at scalar `first` + dot(i, steps) of the stream, so each finds its own groups.
template <int Distribution, class Scalar, class T, int N>
ND_FN void draw_part(index<N> i, view<T, N> to, constant<Distribution>, const ndk_random &job,
                     Scalar, int64_t first, const index<N> &steps) {
    constexpr int size = group_size<Scalar>;
    vec<Scalar, size> drawn{};
    int64_t at = first + sum(i * steps);
    for (size_t k = 0; k < sizeof(T) / sizeof(Scalar); k++, at++) {
        if (k == 0 || at % size == 0) {
            rng words(job.seed, 0, job.offset + 4 * (at / size));
            drawn = draw<Distribution, Scalar>(
                job, detail::generate<4>([&](int) { return words.bits(); }));
        }
        ND_UNROLL
        for (int place = 0; place < size; place++)
            if (place == at % size) reinterpret_cast<Scalar *>(&to[i])[k] = drawn[place];
    }
}

#ifndef __CUDACC__
template <int Distribution, class T>
ND_FN void fill_randomly(index<1> block, constant<Distribution>, const ndk_random &job,
                         view<T, 1> to) {
    constexpr int64_t size = group_size<T>;
    const int64_t first = block[0] * NDK_GROUPS_PER_BLOCK,
                  groups = min(int(NDK_GROUPS_PER_BLOCK), job.groups - first);
    uint32_t words[4 * (NDK_GROUPS_PER_BLOCK + 1)];
    T values[size * NDK_GROUPS_PER_BLOCK];
    for (int64_t g = 0; g < groups + (job.offset % 4 != 0); g++) {
        const vec<uint32_t, 4> four = detail::philox(job.seed, 0, job.offset / 4 + first + g);
        for (int k = 0; k < 4; k++) words[4 * g + k] = four[k];
    }
    for (int64_t g = 0; g < groups; g++) {
        const auto drawn = draw<Distribution, T>(
            job, detail::generate<4>([&](int k) { return words[job.offset % 4 + 4 * g + k]; }));
        for (int k = 0; k < size; k++) values[size * g + k] = drawn[k];
    }
    const int64_t start = first * size - job.skipped;
    for (int64_t at = max(start, 0), end = min(start + groups * size, job.count); at < end; at++)
        to(at) = values[at - start];
}
#endif

} // namespace nd::ops

#endif
