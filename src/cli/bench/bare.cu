// The plain CUDA calls that a GPU's results are ratios to.
#include <cuda_runtime.h>

static __global__ void nothing() {}

extern "C" int bench_bare_copy(void *to, const void *from, size_t bytes, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

extern "C" int bench_bare_launch(cudaStream_t stream) {
    return cudaLaunchKernel(nothing, 1, 256, nullptr, 0, stream);
}
