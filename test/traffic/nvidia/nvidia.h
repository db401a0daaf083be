// NVIDIA's own kernels, on the work of the library's cases and under their names.
#ifndef TEST_TRAFFIC_NVIDIA_H
#define TEST_TRAFFIC_NVIDIA_H

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <ndcuda.h>

extern "C" {
#include "../traffic.h"
extern const traffic_case nvidia_folds[], nvidia_orders[], nvidia_draws[];
}

template <class T> T *data_of(nd_view view) { return static_cast<T *>(nd_data(view)); }

inline cudaStream_t stream() { return nd_queue_stream(ND_DEFAULT_QUEUE); }

inline void check(cudaError_t error) {
    if (error) ND_CHECK(nd_report(ND_ERR_DEVICE, cudaGetErrorString(error)));
}

// `call` takes CUB's first two arguments: the temporary storage and its size.
void count_cub(int64_t needed, auto call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    void *temporary = nd_data(any(nd_u8, ND_EXTENT(int64_t(bytes))));
    count_from_here(needed);
    check(call(temporary, bytes));
}

#endif
