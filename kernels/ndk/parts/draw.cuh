// From Philox's words to the values of each distribution, on both devices.
#ifndef NDCUDA_DRAW_CUH
#define NDCUDA_DRAW_CUH

#include "ndcuda/rng.cuh"
#include "ndk/shared/draw.h"

namespace nd::ops {

template <class T> inline constexpr int draw_size = sizeof(T) == 8 ? 2 : 4;

// Rounds four floats, two at a time where the GPU can.
template <class T> ND_FN vec<T, 4> narrow(const vec<float, 4> &x) {
#if defined __CUDA_ARCH__ && __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 2) {
        return detail::bits_as<vec<T, 4>>(detail::generate<2>([&](int k) {
            uint32_t pair;
            if constexpr (detail::same<T, f16>)
                asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[2 * k + 1]), "f"(x[2 * k]));
            else
                asm("cvt.rn.bf16x2.f32 %0, %1, %2;"
                    : "=r"(pair)
                    : "f"(x[2 * k + 1]), "f"(x[2 * k]));
            return pair;
        }));
    }
#endif
    return detail::generate<4>([&](int k) { return T(x[k]); });
}

#ifdef __CUDA_ARCH__
// Of a value's roundings down and up, the one that gives a half in a single rounding.
ND_FN float odd_of(float down, float up) { return detail::bits_as<uint32_t>(down) & 1 ? down : up; }

// The same for a word. If it was rounded down to an even float, it was rounded up to the next.
ND_FN float odd_float(uint32_t word) {
    return __uint_as_float(__float_as_uint(__uint2float_rd(word)) |
                           (__float_as_uint(__uint2float_ru(word)) & 1));
}

// The bits that `draw` works out in double elsewhere, with as little FP64 as they allow.
template <class T>
ND_FN vec<T, 4> uniform_floats(const ndk_random &job, const vec<uint32_t, 4> &words) {
    if (job.is_fraction)
        return narrow<T>(detail::generate<4>([&](int k) {
            const float word = sizeof(T) == 4 ? float(words[k]) : odd_float(words[k]);
            return fminf(word * (job.single.scale * 0x1p-32f), job.single.greatest);
        }));
    vec<float, 4> x;
    if (job.has_short_bounds) {
        // Nothing is rounded before the last step, here or in double.
        x = detail::generate<4>([&](int k) {
            const float coarse = __fmaf_rn(job.single.scale * 0x1p-8f, float(words[k] >> 24),
                                           job.single.start),
                        step = job.single.scale * 0x1p-32f, steps = float(words[k] & 0xffffff);
            return sizeof(T) == 4
                       ? __fmaf_rn(step, steps, coarse)
                       : odd_of(__fmaf_rd(step, steps, coarse), __fmaf_ru(step, steps, coarse));
        });
    } else {
        // A word under the exponent of 2^20 is that plus its place in [0, 1).
        x = detail::generate<4>([&](int k) {
            const double wide =
                job.start + __fma_rn(job.scale, __hiloint2double(0x41300000, int(words[k])),
                                     job.scale * -0x1p20);
            return sizeof(T) == 4 ? float(wide)
                                  : odd_of(__double2float_rd(wide), __double2float_ru(wide));
        });
    }
    return narrow<T>(detail::generate<4>(
        [&](int k) { return fminf(fmaxf(x[k], job.single.least), job.single.greatest); }));
}
#endif

template <int Distribution, class T>
ND_FN vec<T, draw_size<T>> draw(const ndk_random &job, const vec<uint32_t, 4> &four) {
    using Word = detail::choose<sizeof(T) == 8, uint64_t, uint32_t>;
    using Real = detail::choose<sizeof(T) == 8, double, float>;
    const auto words = detail::generate<draw_size<T>>([&](int k) {
        return sizeof(T) == 8 ? Word(four[2L * k] | uint64_t(four[2L * k + 1]) << 32) : four[k];
    });
    if constexpr (Distribution == NDK_NORMAL) {
        const auto mean = Real(sizeof(T) == 8 ? job.start : job.single.start),
                   deviation = Real(sizeof(T) == 8 ? job.scale : job.single.scale);
        const auto pairs = detail::generate<draw_size<T> / 2>(
            [&](int k) { return detail::normal_pair<Real>(words[2 * k], words[2 * k + 1]); });
        const auto x = detail::generate<draw_size<T>>(
            [&](int k) { return mean + deviation * pairs[k / 2][k % 2]; });
        if constexpr (sizeof(T) == 8)
            return x;
        else
            return narrow<T>(x);
#ifdef __CUDA_ARCH__
    } else if constexpr (Distribution == NDK_UNIFORM && sizeof(T) < 8) {
        return uniform_floats<T>(job, words);
#endif
    } else {
        return detail::generate<draw_size<T>>([&](int k) {
            if constexpr (Distribution == NDK_UNIFORM) {
#ifdef __CUDA_ARCH__
                if (job.is_fraction) return T(double(words[k] >> 11) * (job.scale * 0x1p-53));
#endif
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

} // namespace nd::ops

#endif
