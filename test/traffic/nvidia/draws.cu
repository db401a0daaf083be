// cuRAND's Philox through its device API, since its host API needs a driver. A thread seeds once,
// and then stores one aligned vector for each call. cuRAND has nothing smaller than a word, so
// smaller elements take a word each, as the library's do.
#include "nvidia.h"

#include <curand_kernel.h>

namespace {

using philox = curandStatePhilox4_32_10_t;
template <class T, int N> struct alignas(N * sizeof(T)) group { T values[N]; };

enum distribution { uniform, normal, integers, bits };

template <class T> __device__ auto groups_of(auto drawn, auto convert) {
    if constexpr (sizeof(drawn.x) == 8)
        return group<T, 2>{{T(convert(drawn.x)), T(convert(drawn.y))}};
    else
        return group<T, 4>{
            {T(convert(drawn.x)), T(convert(drawn.y)), T(convert(drawn.z)), T(convert(drawn.w))}};
}

// `a` and `b` are the start and width of a range, or the mean and deviation.
template <distribution What, class T> __device__ auto draw(philox *state, auto a, auto b) {
    auto scaled = [=](auto x) { return a + b * x; };
    if constexpr (What == uniform && sizeof(T) == 8) {
        return groups_of<T>(curand_uniform2_double(state), scaled);
    } else if constexpr (What == uniform) {
        return groups_of<T>(curand_uniform4(state), scaled);
    } else if constexpr (What == normal && sizeof(T) == 8) {
        return groups_of<T>(curand_normal2_double(state), scaled);
    } else if constexpr (What == normal) {
        return groups_of<T>(curand_normal4(state), scaled);
    } else if constexpr (sizeof(T) == 8) {
        const uint4 w = curand4(state);
        return groups_of<T>(ulonglong2{w.x | uint64_t(w.y) << 32, w.z | uint64_t(w.w) << 32},
                            [=](uint64_t x) { return a + __umul64hi(x, b); });
    } else {
        return groups_of<T>(curand4(state),
                            [=](uint32_t x) { return What == bits ? x : a + __umulhi(x, b); });
    }
}

template <distribution What, class T, class Number>
__global__ void fill(T *to, unsigned groups, uint64_t seed, Number a, Number b) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    philox state;
    curand_init(seed, thread, 0, &state);
    using vector = decltype(draw<What, T>(&state, a, b));
    for (unsigned i = thread; i < groups; i += gridDim.x * blockDim.x)
        reinterpret_cast<vector *>(to)[i] = draw<What, T>(&state, a, b);
}

template <distribution What, class T, class Number> void draw_all(const nd_type *type) {
    const nd_array array = any(type, LINE);
    T *to = data_of<T>(array);
    nd_device_info device;
    ND_CHECK(nd_device_describe(nullptr, &device));
    count_from_here(bytes_of(array));
    fill<What><<<2 * device.processors, 256, 0, stream()>>>(to, LENGTH / (sizeof(T) == 8 ? 2 : 4),
                                                            7, Number(1), Number(6));
    check(cudaGetLastError());
}

} // namespace

const traffic_case nvidia_draws[] = {
    {"random/uniform", draw_all<uniform, __half, float>, "f16"},
    {"random/uniform", draw_all<uniform, __nv_bfloat16, float>, "bf16"},
    {"random/uniform", draw_all<uniform, float, float>, "f32"},
    {"random/uniform", draw_all<uniform, double, double>, "f64"},
    {"random/normal", draw_all<normal, __nv_bfloat16, float>, "bf16"},
    {"random/normal", draw_all<normal, float, float>, "f32"},
    {"random/normal", draw_all<normal, double, double>, "f64"},
    {"random/integers", draw_all<integers, uint8_t, uint32_t>, "u8"},
    {"random/integers", draw_all<integers, int16_t, uint32_t>, "i16"},
    {"random/integers", draw_all<integers, int32_t, uint32_t>, "i32"},
    {"random/integers", draw_all<integers, int64_t, uint64_t>, "i64"},
    {"random/bits", draw_all<bits, uint8_t, uint32_t>, "u8"},
    {"random/bits", draw_all<bits, uint32_t, uint32_t>, "u32"},
    {}};
