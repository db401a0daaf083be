/* CUB's radix sort, which nvcc builds ahead of time, as the C host sees it. */
#ifndef NDCUDA_SORT_H
#define NDCUDA_SORT_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The parameters are the fields of ndi_sort. */
cudaError_t ndk_sort(void *codes, uint32_t *order, int64_t rows, int64_t length, int code_bytes,
                     int bits, char *workspace, int64_t *workspace_bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
