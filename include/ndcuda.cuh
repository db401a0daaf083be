// ndcuda in a file that nvcc builds, with -std=c++20, and --extended-lambda for nd::for_each.
// A kernel that ndcuda compiles may include this too, and gets only the nd:: library.
#ifndef NDCUDA_CUH
#define NDCUDA_CUH

#include "ndcuda.h"
#include "ndcuda/atomic.cuh"
#include "ndcuda/components.cuh"
#include "ndcuda/double_double.cuh"
#include "ndcuda/lerp.cuh"
#include "ndcuda/linalg.cuh"
#include "ndcuda/point_grid.cuh"
#include "ndcuda/ragged.cuh"
#include "ndcuda/rng.cuh"

#include <cuda_runtime.h>

namespace nd {
namespace detail {

template <class T> bool is_type(const nd_type *type, const T *) {
    if constexpr (same<T, bool>) {
        return type == nd_bool;
    } else if constexpr (integer<T>) {
        const nd_type *const types[][2] = {
            {nd_u8, nd_i8}, {nd_u16, nd_i16}, {nd_u32, nd_i32}, {nd_u64, nd_i64}};
        return type == types[sizeof(T) == 8 ? 3 : sizeof(T) / 2][T(-1) < T(1)];
    } else if constexpr (floating<T>) {
        return type == (same<T, f16>     ? nd_f16
                        : same<T, bf16>  ? nd_bf16
                        : same<T, float> ? nd_f32
                                         : nd_f64);
    } else if constexpr (complex_number<T>) {
        return type == (sizeof(T) == 8 ? nd_c64 : nd_c128);
    } else { // C++ cannot list a struct's members.
        return nd_type_size(type) == sizeof(T) && nd_type_members(type, nullptr);
    }
}

template <class T, int R, int C> bool is_type(const nd_type *type, const mat<T, R, C> *) {
    return is_type(nd_type_component(type), static_cast<const T *>(nullptr)) &&
           type == nd_matrix(nd_type_component(type), R, C);
}

template <class T, int N> bool is_type(const nd_type *type, const vec<T, N> *) {
    return is_type(nd_type_component(type), static_cast<const T *>(nullptr)) &&
           type == nd_vector(nd_type_component(type), N);
}

template <class... Values>
nd_status refuse(nd_status status, const char *format, Values... values) {
    char message[512];
    snprintf(message, sizeof message, format, values...);
    return nd_report(status, message);
}

// `Count` is 32 bits wide where that is enough, because a GPU divides those far faster.
template <class Count, int N, class F>
__global__ void __launch_bounds__(256) for_each_index(extent<N> domain, Count count, F f) {
    for (Count item = Count(blockIdx.x) * 256 + threadIdx.x; item < count;
         item += Count(gridDim.x) * 256) {
        index<N> i{};
        Count rest = item;
        ND_UNROLL
        for (int axis = N - 1; axis > 0; axis--)
            i[axis] = int64_t(rest % Count(domain[axis])), rest /= Count(domain[axis]);
        i[0] = int64_t(rest);
        f(i);
    }
}

} // namespace detail

/// What view_of returns: a view for kernels, which is empty unless `status` is ND_OK.
template <class T, int N> struct bound_view : view<T, N> { nd_status status; };

/// Checks a view's rank, type and constness; of a struct, only its size. Like nd_data, it counts as
/// a write on the view's queue, so call it again before each launch that other queues must see.
template <class T, int N> bound_view<T, N> view_of(const nd_view &from) {
    bound_view<T, N> result{};
    if (nd_size(from) < 0)
        result.status = from.status ? from.status : nd_last_status();
    else if (from.extent.rank != N)
        result.status = detail::refuse(ND_ERR_EXTENT, "nd::view_of: the view has rank %d, not %d",
                                       from.extent.rank, N);
    else if (!detail::is_type(from.type, static_cast<const T *>(nullptr)))
        result.status = detail::refuse(
            ND_ERR_TYPE, "nd::view_of: the view holds %s, which is not the type asked for",
            nd_type_name(from.type));
    else if (nd_is_const(from) && !detail::same<T, const T>)
        result.status = nd_report(
            ND_ERR_ACCESS, "nd::view_of: the view is const, so its element type must be too");
    else if (!(result.address = static_cast<char *>(nd_data(from))) && nd_size(from) > 0)
        result.status = nd_last_status();
    for (int axis = 0; axis < N && !result.status; axis++)
        result.dim[axis] = from.extent.dim[axis], result.step[axis] = from.stride[axis];
    return result;
}

/// What grid_of returns: a grid for kernels, which may be used only if `status` is ND_OK.
template <class T, int D> struct bound_grid : point_grid<T, D> { nd_status status; };

/// Checks the type of a GPU's grid. As for view_of, call it again after each update.
template <class T, int D> bound_grid<T, D> grid_of(const nd_point_grid &from) {
    bound_grid<T, D> result{};
    char name[32];
    snprintf(name, sizeof name, "point_grid<f%d, %d>", int(8 * sizeof(T)), D);
    if (!(result.address = static_cast<const char *>(nd_data(from.memory_))))
        result.status = from.status ? from.status : nd_last_status();
    else if (strcmp(nd_type_name(from.memory_.type), name) != 0)
        result.status = detail::refuse(ND_ERR_TYPE, "nd::grid_of: the grid is a %s, not a %s",
                                       nd_type_name(from.memory_.type), name);
    else if (strcmp(nd_device_of(from.memory_), "cpu") == 0)
        result.status = nd_report(ND_ERR_DEVICE, "nd::grid_of: the grid is on the CPU");
    return result;
}

/// The stream of a view's queue, for <<<blocks, threads, 0, stream>>>.
inline cudaStream_t stream_of(const nd_view &view) { return nd_queue_stream(nd_queue_of(view)); }

/// Calls a device lambda with each nd::index<N> of `domain`, on the device and queue of `array`,
/// which counts as written.
template <int N, class F> nd_status for_each(const nd_view &array, const extent<N> &domain, F f) {
    cudaStream_t stream = stream_of(array);
    if (!stream) return array.status ? array.status : nd_last_status();
    int64_t count = 1;
    for (int axis = 0; axis < N; axis++)
        if (domain[axis] < 0 || __builtin_mul_overflow(count, domain[axis], &count))
            return detail::refuse(ND_ERR_EXTENT,
                                  "nd::for_each: axis %d of the domain is negative or too large",
                                  axis);
    if (count == 0) return ND_OK;
    if (!nd_data(array) && nd_size(array) != 0) return nd_last_status();
    auto launch = [&] {
        const auto blocks = unsigned(min((count - 1) / 256 + 1, 1 << 22));
        if (count < INT32_MAX)
            detail::for_each_index<<<blocks, 256, 0, stream>>>(domain, uint32_t(count), f);
        else
            detail::for_each_index<<<blocks, 256, 0, stream>>>(domain, uint64_t(count), f);
        const cudaError_t error = cudaGetLastError();
        return error ? detail::refuse(ND_ERR_DEVICE, "nd::for_each: %s", cudaGetErrorString(error))
                     : ND_OK;
    };
    return nd_with_device(
        nd_queue_of(array), [](void *own) { return (*static_cast<decltype(launch) *>(own))(); },
        &launch);
}

} // namespace nd

#endif
