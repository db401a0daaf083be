/* CUDA's runtime, which nothing links. Each of its functions that ndcuda calls has a forwarder,
 * whose symbol is "ndi_" and the function's, so that a user's calls never reach it. This header
 * gives C those symbols, and src/cuda/rename-symbols gives them to nvcc's objects. */
#ifndef NDI_CUDA_CUDART_H
#define NDI_CUDA_CUDART_H

#include "core/library.h"

#include <cuda_runtime_api.h>

#define NDI_CUDART_SONAME NDI_SONAME("cudart", NDI_CUDA_MAJOR)

/* Points the forwarders at a runtime that is loaded, and registers the kernels with it, once.
 * A forwarder that is called before this does the same with the soname. */
void ndi_attach_cudart(const char *file);

#if CUDART_VERSION < 13000
#undef cudaMemPrefetchAsync
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#endif

/* A function that is not here fails to link. CALL has its name and its parameters' types. OTHER has
 * its result's type, its name, parameters and arguments, and its result if there is no runtime. */
// clang-format off
#define NDI_CUDART_CALLS(CALL, OTHER)                                                              \
    OTHER(const char *, cudaGetErrorName, (cudaError_t error), (error), "cudaErrorUnknown")        \
    OTHER(const char *, cudaGetErrorString, (cudaError_t error), (error), "no CUDA runtime")       \
    OTHER(cudaError_t, cudaGetLastError, (void), (), cudaSuccess)                                  \
    OTHER(cudaError_t, cudaPeekAtLastError, (void), (), cudaSuccess)                               \
    CALL(cudaDeviceCanAccessPeer, int *, int, int)                                                 \
    CALL(cudaDeviceDisablePeerAccess, int)                                                         \
    CALL(cudaDeviceEnablePeerAccess, int, unsigned int)                                            \
    CALL(cudaDeviceGetAttribute, int *, enum cudaDeviceAttr, int)                                  \
    CALL(cudaDriverGetVersion, int *)                                                              \
    CALL(cudaEventCreateWithFlags, cudaEvent_t *, unsigned int)                                    \
    CALL(cudaEventDestroy, cudaEvent_t)                                                            \
    CALL(cudaEventElapsedTime, float *, cudaEvent_t, cudaEvent_t)                                  \
    CALL(cudaEventQuery, cudaEvent_t)                                                              \
    CALL(cudaEventRecord, cudaEvent_t, cudaStream_t)                                               \
    CALL(cudaEventSynchronize, cudaEvent_t)                                                        \
    CALL(cudaFree, void *)                                                                         \
    CALL(cudaFreeAsync, void *, cudaStream_t)                                                      \
    CALL(cudaFreeHost, void *)                                                                     \
    CALL(cudaFuncGetAttributes, struct cudaFuncAttributes *, const void *)                         \
    CALL(cudaFuncSetAttribute, const void *, enum cudaFuncAttribute, int)                          \
    CALL(cudaGetDevice, int *)                                                                     \
    CALL(cudaGetDeviceCount, int *)                                                                \
    CALL(cudaGetDeviceProperties, struct cudaDeviceProp *, int)                                    \
    CALL(cudaGetDriverEntryPointByVersion, const char *, void **, unsigned int,                    \
         unsigned long long, enum cudaDriverEntryPointQueryResult *)                               \
    CALL(cudaGraphDestroy, cudaGraph_t)                                                            \
    CALL(cudaGraphExecDestroy, cudaGraphExec_t)                                                    \
    CALL(cudaGraphInstantiate, cudaGraphExec_t *, cudaGraph_t, unsigned long long)                 \
    CALL(cudaGraphLaunch, cudaGraphExec_t, cudaStream_t)                                           \
    CALL(cudaHostAlloc, void **, size_t, unsigned int)                                             \
    CALL(cudaKernelSetAttributeForDevice, cudaKernel_t, enum cudaFuncAttribute, int, int)          \
    CALL(cudaLaunchKernel, const void *, dim3, dim3, void **, size_t, cudaStream_t)                \
    CALL(cudaLaunchKernelExC, const cudaLaunchConfig_t *, const void *, void **)                   \
    CALL(cudaLibraryGetGlobal, void **, size_t *, cudaLibrary_t, const char *)                     \
    CALL(cudaLibraryGetKernel, cudaKernel_t *, cudaLibrary_t, const char *)                        \
    CALL(cudaLibraryLoadData, cudaLibrary_t *, const void *, enum cudaJitOption *, void **,        \
         unsigned int, enum cudaLibraryOption *, void **, unsigned int)                            \
    CALL(cudaLibraryUnload, cudaLibrary_t)                                                         \
    CALL(cudaMalloc, void **, size_t)                                                              \
    CALL(cudaMallocFromPoolAsync, void **, size_t, cudaMemPool_t, cudaStream_t)                    \
    CALL(cudaMallocManaged, void **, size_t, unsigned int)                                         \
    CALL(cudaMemGetInfo, size_t *, size_t *)                                                       \
    CALL(cudaMemPoolCreate, cudaMemPool_t *, const struct cudaMemPoolProps *)                      \
    CALL(cudaMemPoolSetAccess, cudaMemPool_t, const struct cudaMemAccessDesc *, size_t)            \
    CALL(cudaMemPoolSetAttribute, cudaMemPool_t, enum cudaMemPoolAttr, void *)                     \
    CALL(cudaMemPoolTrimTo, cudaMemPool_t, size_t)                                                 \
    CALL(cudaMemPrefetchAsync, const void *, size_t, struct cudaMemLocation, unsigned int,         \
         cudaStream_t)                                                                             \
    CALL(cudaMemcpy2DAsync, void *, size_t, const void *, size_t, size_t, size_t,                  \
         enum cudaMemcpyKind, cudaStream_t)                                                        \
    CALL(cudaMemcpyAsync, void *, const void *, size_t, enum cudaMemcpyKind, cudaStream_t)         \
    CALL(cudaMemcpyPeerAsync, void *, int, const void *, int, size_t, cudaStream_t)                \
    CALL(cudaMemsetAsync, void *, int, size_t, cudaStream_t)                                       \
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *, const void *, int, size_t)          \
    CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *, const void *, int,         \
         size_t, unsigned int)                                                                     \
    CALL(cudaPointerGetAttributes, struct cudaPointerAttributes *, const void *)                   \
    CALL(cudaRuntimeGetVersion, int *)                                                             \
    CALL(cudaSetDevice, int)                                                                       \
    CALL(cudaStreamBeginCapture, cudaStream_t, enum cudaStreamCaptureMode)                         \
    CALL(cudaStreamCreateWithFlags, cudaStream_t *, unsigned int)                                  \
    CALL(cudaStreamDestroy, cudaStream_t)                                                          \
    CALL(cudaStreamEndCapture, cudaStream_t, cudaGraph_t *)                                        \
    CALL(cudaStreamGetDevice, cudaStream_t, int *)                                                 \
    CALL(cudaStreamIsCapturing, cudaStream_t, enum cudaStreamCaptureStatus *)                      \
    CALL(cudaStreamSynchronize, cudaStream_t)                                                      \
    CALL(cudaStreamWaitEvent, cudaStream_t, cudaEvent_t, unsigned int)                             \
    CALL(cudaThreadExchangeStreamCaptureMode, enum cudaStreamCaptureMode *)
// clang-format on

/* The toolkit's macros give some functions a suffix, which this text has. */
#define NDI_SYMBOL_OF(name) NDI_TEXT_OF_(name)
#define NDI_FORWARDED(name) __asm__("ndi_" NDI_SYMBOL_OF(name))

#define NDI_RENAME_CALL_(name, ...) __typeof__(name) name NDI_FORWARDED(name);
#define NDI_RENAME_OTHER_(result, name, ...) NDI_RENAME_CALL_(name, ~)
NDI_CUDART_CALLS(NDI_RENAME_CALL_, NDI_RENAME_OTHER_)

#endif
