/* Finding GPUs, and making one current without disturbing the caller. */
#include "core/error.h"
#include "cuda/cuda.h"

#include <pthread.h>

static struct {
    int count;
    char why[200];
    int (*current_context)(void **context); /* The driver's cuCtxGetCurrent. */
    bool forked;
} gpus;

static void note_fork(void) { gpus.forked = true; }

static void find_gpus(void) {
    void *function = NULL;
    cudaError_t error = cudaGetDeviceCount(&gpus.count);
    if (!error && gpus.count == 0) error = cudaErrorNoDevice;
    if (!error)
        error = cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &function, 12000,
                                                 cudaEnableDefault, NULL);
    memcpy(&gpus.current_context, &function, sizeof function);
    if (error || !function) {
        gpus.count = 0;
        snprintf(gpus.why, sizeof gpus.why, "CUDA finds no usable GPU and driver (%s)",
                 cudaGetErrorString(error));
        (void)cudaGetLastError();
    }
    pthread_atfork(NULL, NULL, note_fork);
}

int ndi_cuda_count(const char **why) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gpus);
    *why = gpus.forked && gpus.count ? "CUDA cannot be used in a forked child" : gpus.why;
    return gpus.forked ? 0 : gpus.count;
}

ndi_scope ndi_cuda_enter(int ordinal) {
    ndi_scope scope = {.ordinal = ordinal, .previous = -1};
    if (gpus.forked) {
        scope.error = cudaErrorInitializationError;
        return scope;
    }
    /* With no context current, "device 0" is only a default, and setting it would create one. */
    void *context = NULL;
    int current = -1;
    if (gpus.current_context(&context) == 0 && context) scope.error = cudaGetDevice(&current);
    if (scope.error || current == ordinal) return scope;
    scope.previous = current;
    scope.error = cudaSetDevice(ordinal);
    return scope;
}

void ndi_cuda_leave_quietly(const ndi_scope *scope) {
    if (gpus.forked) return;
    if (scope->previous >= 0) (void)cudaSetDevice(scope->previous);
    if (scope->error) (void)cudaGetLastError(); /* The user's code, and CUB, would find it there. */
}

nd_status ndi_cuda_leave(const ndi_scope *scope, const char *doing) {
    ndi_cuda_leave_quietly(scope);
    if (!scope->error) return ND_OK;
    if (gpus.forked)
        return ndi_fail(ND_ERR_DEVICE, "cuda:%d cannot be used in a forked child", scope->ordinal);
    if (ndi_cuda_is_loss(scope->error)) return ndi_cuda_explain_loss(scope->ordinal, scope->error);
    if (scope->error == cudaErrorMemoryAllocation)
        return ndi_fail(ND_ERR_MEMORY, "cuda:%d is out of memory for %s", scope->ordinal, doing);
    return ndi_fail(ND_ERR_DEVICE, "cuda:%d failed during %s: %s (%s)", scope->ordinal, doing,
                    cudaGetErrorString(scope->error), cudaGetErrorName(scope->error));
}

nd_status ndi_cuda_describe(int ordinal, nd_device_info *info) {
    struct cudaDeviceProp properties;
    ndi_scope scope = {ordinal, -1, cudaGetDeviceProperties(&properties, ordinal)};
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
    struct cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, pointer)) {
        (void)cudaGetLastError();
        return false;
    }
    *ordinal = attributes.device < 0 ? 0 : attributes.device;
    switch (attributes.type) {
    case cudaMemoryTypeDevice: *memory = ND_DEVICE; return true;
    case cudaMemoryTypeManaged: *memory = ND_MANAGED; return true;
    case cudaMemoryTypeHost: *memory = ND_STAGING; return true;
    default: return false;
    }
}
