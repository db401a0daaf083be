// The random fills that a back end does not have ready made.
#ifndef NDCUDA_RANDOM_CUH
#define NDCUDA_RANDOM_CUH

#include "ndk/shared/draw.h"
#include "ndk/shared/job.h"

// Element i starts at scalar `first` + dot(i, steps) of the stream, so each finds its own draws.
// clang-format off
NDK_JOB(ndk_part_job, each,
        NDK_CONSTANT(distribution),
        NDK_VALUE(ndk_random, values),
        NDK_VIEW(to),
        NDK_VIEW(scalars), // It is empty, and gives the type that is drawn.
        NDK_VALUE(int64_t, first),
        NDK_INDEX(steps));
// clang-format on

// Of a packed row, on the CPU.
NDK_JOB(ndk_fill_job, blocks, NDK_CONSTANT(distribution), NDK_VALUE(ndk_random, values),
        NDK_VIEW(to));

#ifdef __cplusplus
#include "ndk/parts/draw.cuh"
#ifndef __CUDACC__
#include "ndk/parts/philox_cpu.cuh"
#endif

namespace nd::ops {

template <class Job, int N> ND_FN void draw_part(index<N> i, const Job &job) {
    using T = typename decltype(job.to)::value_type;
    using Scalar = typename decltype(job.scalars)::value_type;
    constexpr int size = draw_size<Scalar>;
    vec<Scalar, size> drawn{};
    int64_t at = job.first + sum(i * job.steps);
    for (size_t k = 0; k < sizeof(T) / sizeof(Scalar); k++, at++) {
        if (k == 0 || at % size == 0) {
            rng words(job.values.seed, 0, job.values.offset + 4 * (at / size));
            drawn = draw<Job::distribution, Scalar>(
                job.values, detail::generate<4>([&](int) { return words.bits(); }));
        }
        ND_UNROLL
        for (int place = 0; place < size; place++)
            if (place == at % size) reinterpret_cast<Scalar *>(&job.to[i])[k] = drawn[place];
    }
}

#ifndef __CUDACC__
template <int Distribution, class T>
ND_FN void draw_many(T *__restrict__ to, const ndk_random &plan, const uint32_t *words,
                     int64_t draws) {
    constexpr int64_t size = draw_size<T>;
    // These two give the bits that `draw` does, in a form that makes better vectors.
    if constexpr (Distribution == NDK_UNIFORM && same<T, float>) {
        for (int64_t k = 0; k < size * draws; k++) {
            const double word = double(int32_t(words[k] ^ 0x80000000)) + 0x1p31;
            float x = float(plan.start + plan.scale * 0x1p-32 * word);
            x = x < plan.single.least ? plan.single.least : x;
            to[k] = x > plan.single.greatest ? plan.single.greatest : x;
        }
        return;
    }
    if constexpr (Distribution == NDK_NORMAL && same<T, float>) {
        // In one loop, each step would wait for the last.
        float partial[2 * NDK_GROUPS_PER_BLOCK * NDK_DRAWS_PER_GROUP];
        for (int64_t k = 0; k < 2 * draws; k++)
            partial[k] = detail::above_zero<float>(words[2 * k]);
        for (int64_t k = 0; k < 2 * draws; k++) partial[k] = detail::plain_log(partial[k]);
        for (int64_t k = 0; k < 2 * draws; k++) {
            const auto pair = detail::plain_pair(partial[k], words[2 * k + 1]);
            to[2 * k] = plan.single.start + plan.single.scale * pair.x;
            to[2 * k + 1] = plan.single.start + plan.single.scale * pair.y;
        }
        return;
    }
    for (int64_t d = 0; d < draws; d++) {
        const auto values = draw<Distribution, T>(
            plan, detail::generate<4>([&](int k) { return words[4 * d + k]; }));
        for (int k = 0; k < size; k++) to[size * d + k] = values[k];
    }
}

template <class Job> ND_FN void fill_randomly(index<1> block, const Job &job) {
    using T = typename decltype(job.to)::value_type;
    constexpr int64_t size = draw_size<T>,
                      most = int64_t(NDK_GROUPS_PER_BLOCK) * NDK_DRAWS_PER_GROUP;
    const int64_t first = block[0] * most,
                  draws = min(most, job.values.groups * NDK_DRAWS_PER_GROUP - first);
    const int64_t start = first * size - job.values.skipped;
    const philox_vectors generator(job.values.seed);
    constexpr int together = philox_vectors::together;
    uint32_t drawn[4 * (most + together)];
    for (int64_t d = 0; d < draws + (job.values.offset % 4 != 0); d += together) {
        for (int line = 0; line < together * size * int(sizeof(T)); line += 64)
            fetch_ahead(job.to.data(), (start + size * d) * int64_t(sizeof(T)) + line);
        generator.draw(drawn + 4 * d, job.values.offset / 4 + first + d);
    }
    const uint32_t *words = drawn + job.values.offset % 4;
    const ndk_random plan = job.values;
    const bool is_inside = start >= 0 && start + draws * size <= plan.count;
    T spare[size * most];
    draw_many<Job::distribution>(is_inside ? &job.to(start) : spare, plan, words, draws);
    for (int64_t at = max(start, 0); !is_inside && at < min(start + draws * size, plan.count); at++)
        job.to(at) = spare[at - start];
}
#endif

} // namespace nd::ops

#endif
#endif
