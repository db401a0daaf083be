/* Finding GPUs. */
#include "cuda/cuda.h"

#include <pthread.h>

enum { LEAST_RUNTIME = 12080 };

static struct {
    _Atomic bool are_sought;
    int count;
    char why[512];
} gpus;

static void find_gpus(void) {
    if (ndi_cuda_is_forked()) return; /* In the middle of this, which the child starts again. */
    ndi_cuda_watch_for_fork();
    gpus.are_sought = true;
    const bool has_runtime = ndi_has_library(&ndi_cuda_runtime);
    int runtime = 0;
    if (!cudaRuntimeGetVersion(&runtime) && runtime < LEAST_RUNTIME) {
        snprintf(gpus.why, sizeof gpus.why,
                 "this process has loaded CUDA runtime %d.%d, perhaps with PyTorch, and ndcuda "
                 "needs 12.8 or later (put the toolkit's libcudart in LD_PRELOAD)",
                 runtime / 1000, runtime % 1000 / 10);
        return;
    }
    if (!has_runtime) {
        snprintf(gpus.why, sizeof gpus.why,
                 "a GPU needs CUDA's runtime: %.300s (install CUDA %d's libcudart, and put its "
                 "folder in LD_LIBRARY_PATH)",
                 ndi_cuda_runtime.found, NDI_CUDA_MAJOR);
        return;
    }
    cudaError_t error = cudaGetDeviceCount(&gpus.count);
    if (!error && gpus.count == 0) error = cudaErrorNoDevice;
    if (!error) error = ndi_cuda_find_driver();
    if (!error) return;
    gpus.count = 0;
    ndi_cuda_explain_absence(error, gpus.why, sizeof gpus.why);
    (void)cudaGetLastError();
}

int ndi_cuda_count(const char **why) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gpus);
    const bool forked = ndi_cuda_is_forked();
    *why =
        forked && (gpus.count || !*gpus.why) ? "CUDA cannot be used in a forked child" : gpus.why;
    return forked ? 0 : gpus.count;
}

nd_status ndi_cuda_describe(int ordinal, nd_device_info *info) {
    struct cudaDeviceProp properties;
    ndi_scope scope = {ordinal, .error = cudaGetDeviceProperties(&properties, ordinal)};
    if (scope.error) return ndi_cuda_leave(&scope, "a query of its properties");
    *info = (nd_device_info){.is_gpu = true,
                             .ordinal = ordinal,
                             .processors = properties.multiProcessorCount,
                             .capability = 10 * properties.major + properties.minor,
                             .memory_bytes = (int64_t)properties.totalGlobalMem,
                             .cache_bytes = properties.l2CacheSize};
    snprintf(info->id, sizeof info->id, "cuda:%hu", (unsigned short)ordinal);
    snprintf(info->model, sizeof info->model, "%s", properties.name);
    return ND_OK;
}

bool ndi_cuda_identify(const void *pointer, int *ordinal, nd_memory *memory) {
    const char *why = "";
    if (!(gpus.are_sought || ndi_is_cuda_loaded()) || !ndi_cuda_count(&why)) return false;
    struct cudaPointerAttributes attributes;
    ndi_scope scope = ndi_cuda_enter_any();
    if (!scope.error) scope.error = cudaPointerGetAttributes(&attributes, pointer);
    ndi_cuda_leave_quietly(&scope);
    if (scope.error) return false;
    *ordinal = attributes.device < 0 ? 0 : attributes.device;
    switch (attributes.type) {
    case cudaMemoryTypeDevice: *memory = ND_DEVICE; return true;
    case cudaMemoryTypeManaged: *memory = ND_MANAGED; return true;
    case cudaMemoryTypeHost: *memory = ND_STAGING; return true;
    default: return false;
    }
}
