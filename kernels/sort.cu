// Several rows are sorted as one array, and then again by row. CUB's segmented sort would wait for
// the host, and its segmented radix sort gives a whole row to one block, however long or short it
// is.
#include "ndk/divisor.h"
#include "sort.h"

#include <cub/device/device_radix_sort.cuh>

namespace {

constexpr unsigned threads = 256;

__global__ void nd_sort_rows_of(uint32_t *rows, const uint32_t *order, uint32_t count,
                                ndk_divisor length) {
    const uint64_t i = uint64_t(blockIdx.x) * threads + threadIdx.x;
    if (i >= count) return;
    uint64_t row = order[i];
    ndk_divide(row, length);
    rows[i] = uint32_t(row);
}

template <class Code>
cudaError_t sort_pairs(void *temporary, size_t &bytes, void *codes, void *spare,
                       cub::DoubleBuffer<uint32_t> &order, uint32_t count, int bits,
                       cudaStream_t stream) {
    cub::DoubleBuffer<Code> keys(static_cast<Code *>(codes), static_cast<Code *>(spare));
    return cub::DeviceRadixSort::SortPairs(temporary, bytes, keys, order, count, 0, bits, stream);
}

size_t aligned(size_t bytes) { return (bytes + 255) / 256 * 256; }

} // namespace

cudaError_t ndk_sort(void *codes, uint32_t *order, int64_t rows, int64_t length, int code_bytes,
                     int bits, char *workspace, int64_t *workspace_bytes, cudaStream_t stream) {
    const auto count = uint32_t(rows * length);
    const size_t order_at = aligned(size_t(count) * code_bytes),
                 temporary_at = order_at + aligned(count * sizeof *order);
    cub::DoubleBuffer<uint32_t> orders(
        order, workspace ? reinterpret_cast<uint32_t *>(workspace + order_at) : nullptr);
    void *temporary = workspace ? workspace + temporary_at : nullptr;
    size_t by_code = workspace ? *workspace_bytes - temporary_at : 0, by_row = by_code;

    auto *sort_codes = code_bytes == 4 ? sort_pairs<uint32_t> : sort_pairs<uint64_t>;
    cudaError_t error =
        sort_codes(temporary, by_code, codes, workspace, orders, count, bits, stream);
    if (!error && rows > 1) {
        if (workspace)
            nd_sort_rows_of<<<(count - 1) / threads + 1, threads, 0, stream>>>(
                static_cast<uint32_t *>(codes), orders.Current(), count,
                ndk_make_divisor(length, false));
        error = cudaPeekAtLastError();
        if (!error)
            error = sort_pairs<uint32_t>(temporary, by_row, codes, workspace, orders, count,
                                         64 - __builtin_clzll(rows - 1), stream);
    }
    if (!workspace) *workspace_bytes = temporary_at + (by_code > by_row ? by_code : by_row);
    if (error || orders.Current() == order) return error;
    return cudaMemcpyAsync(order, orders.Current(), count * sizeof *order, cudaMemcpyDeviceToDevice,
                           stream);
}
