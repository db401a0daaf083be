// CUB's selections and sorts.
#include "nvidia.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace {

template <class T, int N> struct parts { T part[N]; };

template <class T> void select_into(const nd_type *type) {
    const nd_array from = any(type, LINE), mask = noise(nd_bool, LINE);
    T *in = data_of<T>(from), *out = data_of<T>(any(type, LINE));
    auto *flags = data_of<uint8_t>(mask);
    auto *count = data_of<int64_t>(any(nd_i64, ND_SCALAR));
    count_cub(bytes_of(from) * 3 / 2 + bytes_of(mask), [&](void *temporary, size_t &bytes) {
        return cub::DeviceSelect::Flagged(temporary, bytes, in, flags, out, count, LENGTH,
                                          stream());
    });
}

// An array and its spare. The library sorts in place, so a result in the spare is copied back.
template <class T> struct buffers : cub::DoubleBuffer<T> {
    explicit buffers(nd_view home)
        : cub::DoubleBuffer<T>(data_of<T>(home), data_of<T>(any(home.type, LINE))) {}

    void bring_home() {
        if (this->selector)
            check(cudaMemcpyAsync(this->Alternate(), this->Current(), LENGTH * sizeof(T),
                                  cudaMemcpyDefault, stream()));
    }
};

template <class Key> void sort_keys(const nd_type *type) {
    buffers<Key> keys(noise(type, LINE));
    count_cub(2 * sizeof(Key) * LENGTH, [&](void *temporary, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(temporary, bytes, keys, int(LENGTH), 0,
                                              8 * sizeof(Key), stream());
    });
    keys.bring_home();
}

template <class Key, class Value> void sort_pairs(const nd_type *type) {
    buffers<Key> keys(noise(type, LINE));
    buffers<Value> values(any(sizeof(Value) == 4 ? nd_i32 : nd_i64, LINE));
    count_cub(2 * (sizeof(Key) + sizeof(Value)) * LENGTH, [&](void *temporary, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(temporary, bytes, keys, values, int(LENGTH), 0,
                                               8 * sizeof(Key), stream());
    });
    keys.bring_home();
    values.bring_home();
}

} // namespace

const traffic_case nvidia_orders[] = {{"select/into", select_into<uint8_t>, "u8"},
                                      {"select/into", select_into<uint16_t>, "u16"},
                                      {"select/into", select_into<parts<uint8_t, 3>>, "u8x3"},
                                      {"select/into", select_into<float>, "f32"},
                                      {"select/into", select_into<parts<uint8_t, 5>>, "u8x5"},
                                      {"select/into", select_into<parts<uint8_t, 7>>, "u8x7"},
                                      {"select/into", select_into<double>, "f64"},
                                      {"sort/keys", sort_keys<uint8_t>, "u8"},
                                      {"sort/keys", sort_keys<__half>, "f16"},
                                      {"sort/keys", sort_keys<int32_t>, "i32"},
                                      {"sort/keys", sort_keys<float>, "f32"},
                                      {"sort/keys", sort_keys<double>, "f64"},
                                      {"sort/pairs", sort_pairs<uint8_t, int32_t>, "u8"},
                                      {"sort/pairs", sort_pairs<float, int32_t>, "f32"},
                                      {"sort/wide-pairs", sort_pairs<float, int64_t>, "f32"},
                                      {}};
