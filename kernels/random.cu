// Random fills from cuRAND's Philox. Only its words are used: curand_uniform gives (0, 1], and the
// CPU has to give the same values.
#include "ndk/draw.cuh"
#include "random.h"

#include <curand_kernel.h>

namespace {

template <int Distribution, class T>
__global__ void __launch_bounds__(NDK_RANDOM_THREADS) nd_random(T *to, const ndk_random job) {
    constexpr int size = nd::ops::group_size<T>;
    using group = nd::detail::choose<sizeof(T) == 1, uint32_t,
                                     nd::detail::choose<sizeof(T) == 2, uint2, uint4>>;
    for (int64_t g = int64_t(blockIdx.x) * NDK_RANDOM_THREADS + threadIdx.x; g < job.groups;
         g += int64_t(gridDim.x) * NDK_RANDOM_THREADS) {
        // As curand_init and curand4 would, without the block that those compute ahead.
        auto block = [&](uint64_t n) {
            return curand_Philox4x32_10({unsigned(n), unsigned(n >> 32), 0, 0},
                                        {unsigned(job.seed), unsigned(job.seed >> 32)});
        };
        uint4 a = block(job.offset / 4 + g);
        if (job.offset % 4) {
            const uint4 b = block(job.offset / 4 + g + 1);
            a = job.offset % 4 == 1   ? uint4{a.y, a.z, a.w, b.x}
                : job.offset % 4 == 2 ? uint4{a.z, a.w, b.x, b.y}
                                      : uint4{a.w, b.x, b.y, b.z};
        }
        const auto drawn = nd::ops::draw<Distribution, T>(job, {a.x, a.y, a.z, a.w});
        const int64_t first = g * size - job.skipped;
        if (first >= 0 && first + size <= job.count &&
            reinterpret_cast<uintptr_t>(to + first) % sizeof(group) == 0) {
            // A plain store would be split, to share code with the other branch.
            __stwb(reinterpret_cast<group *>(to + first), nd::detail::bits_as<group>(drawn));
        } else {
#pragma unroll
            for (int k = 0; k < size; k++)
                if (first + k >= 0 && first + k < job.count) to[first + k] = drawn[k];
        }
    }
}

template <int Distribution, class T> const void *kernel() {
    return reinterpret_cast<const void *>(nd_random<Distribution, T>);
}

template <int Distribution> const void *for_floats(const ndk_random &job) {
    if (job.scalar_bytes == 2)
        return job.is_bf16 ? kernel<Distribution, nd::bf16>() : kernel<Distribution, nd::f16>();
    return job.scalar_bytes == 4 ? kernel<Distribution, float>() : kernel<Distribution, double>();
}

template <int Distribution> const void *for_integers(const ndk_random &job) {
    if (job.scalar_bytes <= 2)
        return job.scalar_bytes == 1 ? kernel<Distribution, uint8_t>()
                                     : kernel<Distribution, uint16_t>();
    return job.scalar_bytes == 4 ? kernel<Distribution, uint32_t>()
                                 : kernel<Distribution, uint64_t>();
}

} // namespace

const void *ndk_random_kernel(const ndk_random *job) {
    switch (job->distribution) {
    case NDK_UNIFORM: return for_floats<NDK_UNIFORM>(*job);
    case NDK_NORMAL: return for_floats<NDK_NORMAL>(*job);
    case NDK_INTEGERS: return for_integers<NDK_INTEGERS>(*job);
    default: return for_integers<NDK_BITS>(*job);
    }
}
