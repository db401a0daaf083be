// CUB's reductions, scans and histograms. Its sums are kept in the type of the elements.
#include "nvidia.h"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

namespace {

template <class T> void sum_all(const nd_type *type) {
    const nd_array from = any(type, PLANE);
    T *in = data_of<T>(from), *out = data_of<T>(any(type, ND_SCALAR));
    count_cub(bytes_of(from), [&](void *temporary, size_t &bytes) {
        return cub::DeviceReduce::Sum(temporary, bytes, in, out, ROWS * COLUMNS, stream());
    });
}

template <class T> void max_all(const nd_type *type) {
    const nd_array from = noise(type, PLANE);
    T *in = data_of<T>(from), *out = data_of<T>(any(type, ND_SCALAR));
    count_cub(bytes_of(from), [&](void *temporary, size_t &bytes) {
        return cub::DeviceReduce::Max(temporary, bytes, in, out, ROWS * COLUMNS, stream());
    });
}

template <class T> void argmax_all(const nd_type *type) {
    const nd_array from = noise(type, PLANE);
    T *in = data_of<T>(from), *out = data_of<T>(any(type, ND_SCALAR));
    auto *position = data_of<int64_t>(any(nd_i64, ND_SCALAR));
    count_cub(bytes_of(from), [&](void *temporary, size_t &bytes) {
        return cub::DeviceReduce::ArgMax(temporary, bytes, in, out, position, ROWS * COLUMNS,
                                         stream());
    });
}

template <class T, int Skipped = 0> void scan_all(const nd_type *type) {
    const nd_view from = shifted(any(type, LINE), Skipped);
    T *in = data_of<T>(from), *out = data_of<T>(any(type, from.extent));
    count_cub(2 * bytes_of(from), [&](void *temporary, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(temporary, bytes, in, out, LENGTH - Skipped, stream());
    });
}

template <class T, class Level, int High, int Bins = 256> void histogram(const nd_type *type) {
    const nd_array from = noise(type, LINE), counts = any(nd_u32, ND_EXTENT(Bins));
    T *in = data_of<T>(from);
    auto *out = data_of<unsigned>(counts);
    count_cub(bytes_of(from) + bytes_of(counts), [&](void *temporary, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(temporary, bytes, in, out, Bins + 1, Level(0),
                                                   Level(High), int(LENGTH), stream());
    });
}

} // namespace

const traffic_case nvidia_folds[] = {{"sum/all", sum_all<uint8_t>, "u8"},
                                     {"sum/all", sum_all<__half>, "f16"},
                                     {"sum/all", sum_all<__nv_bfloat16>, "bf16"},
                                     {"sum/all", sum_all<int32_t>, "i32"},
                                     {"sum/all", sum_all<float>, "f32"},
                                     {"sum/all", sum_all<double>, "f64"},
                                     {"max/all", max_all<uint8_t>, "u8"},
                                     {"max/all", max_all<__half>, "f16"},
                                     {"max/all", max_all<float>, "f32"},
                                     {"argmax/all", argmax_all<uint8_t>, "u8"},
                                     {"argmax/all", argmax_all<__half>, "f16"},
                                     {"argmax/all", argmax_all<__nv_bfloat16>, "bf16"},
                                     {"argmax/all", argmax_all<float>, "f32"},
                                     {"scan/all", scan_all<uint8_t>, "u8"},
                                     {"scan/all", scan_all<int16_t>, "i16"},
                                     {"scan/all", scan_all<__half>, "f16"},
                                     {"scan/all", scan_all<int32_t>, "i32"},
                                     {"scan/all", scan_all<float>, "f32"},
                                     {"scan/all", scan_all<int64_t>, "i64"},
                                     {"scan/all", scan_all<double>, "f64"},
                                     {"scan/shifted", scan_all<uint8_t, 1>, "u8"},
                                     {"scan/shifted", scan_all<int32_t, 1>, "i32"},
                                     {"histogram/256", histogram<uint8_t, int, 256>, "u8"},
                                     {"histogram/256", histogram<uint16_t, int, 65536>, "u16"},
                                     {"histogram/256", histogram<float, float, 1>, "f32"},
                                     {"histogram/256", histogram<double, double, 1>, "f64"},
                                     {"histogram/1000", histogram<float, float, 1, 1000>, "f32"},
                                     {}};
