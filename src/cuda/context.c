/* Makes a GPU current without disturbing the caller, or any thread that is capturing a graph. */
#include "cuda/cuda.h"

#include <dlfcn.h>
#include <pthread.h>

static struct {
    int (*get)(void **context), (*set)(void *context); /* cuCtxGetCurrent and cuCtxSetCurrent. */
    void *_Atomic primary[NDI_MAX_GPUS];               /* NULL until that GPU is used. */
} contexts;

static cudaError_t look_up(const char *name, void *function) {
    void *found = NULL;
    const cudaError_t error =
        cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, NULL);
    memcpy(function, &found, sizeof found);
    /* At exit the runtime may let go of the driver before a user's destructor frees an array. */
    Dl_info driver;
    if (found && dladdr(found, &driver)) (void)dlopen(driver.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    return error || found ? error : cudaErrorCallRequiresNewerDriver;
}

cudaError_t ndi_cuda_find_driver(void) {
    const cudaError_t error = look_up("cuCtxGetCurrent", &contexts.get);
    return error ? error : look_up("cuCtxSetCurrent", &contexts.set);
}

static void *open_primary(void *opening) {
    ndi_scope *scope = opening;
    void *context = NULL;
    scope->error = cudaSetDevice(scope->ordinal);
    if (!scope->error) scope->error = (cudaError_t)contexts.get(&context);
    if (!scope->error) contexts.primary[scope->ordinal] = context;
    return NULL;
}

/* cudaSetDevice cannot be undone on a thread that had no context, short of making one on its
 * default GPU. So it runs once, on a thread of its own, and the driver switches from then on. */
static void bind_primary(ndi_scope *scope) {
    if (!contexts.primary[scope->ordinal]) {
        pthread_t helper;
        if (pthread_create(&helper, NULL, open_primary, scope) == 0)
            pthread_join(helper, NULL);
        else
            open_primary(scope);
    }
    if (!scope->error) scope->error = (cudaError_t)contexts.set(contexts.primary[scope->ordinal]);
}

static ndi_scope make_current(int ordinal) {
    ndi_scope scope = {.ordinal = ordinal, .error = cudaErrorInitializationError};
    int current = -1;
    if (ndi_cuda_is_forked()) return scope;
    scope.error = (cudaError_t)contexts.get(&scope.previous);
    if (!scope.error) scope.error = cudaGetDevice(&current);
    if (scope.error || (scope.previous && current == ordinal)) return scope;
    scope.has_switched = current != ordinal; /* The thread's next CUDA call would bind its own. */
    bind_primary(&scope);
    return scope;
}

/* A capture in CUDA's default mode forbids every other thread to allocate, free or wait, unless
 * that thread says that it takes no part. */
ndi_scope ndi_cuda_enter(int ordinal) {
    ndi_scope scope = make_current(ordinal);
    scope.mode = cudaStreamCaptureModeRelaxed;
    if (!scope.error) scope.error = cudaThreadExchangeStreamCaptureMode(&scope.mode);
    scope.has_relaxed = !scope.error;
    return scope;
}

ndi_scope ndi_cuda_enter_any(void) {
    void *context = NULL;
    if (!ndi_cuda_is_forked() && contexts.get(&context) == 0 && !context)
        for (int ordinal = 0; ordinal < NDI_MAX_GPUS; ordinal++)
            if (contexts.primary[ordinal]) return make_current(ordinal);
    return (ndi_scope){0};
}

void ndi_cuda_leave_quietly(const ndi_scope *scope) {
    if (ndi_cuda_is_forked()) return;
    enum cudaStreamCaptureMode mode = scope->mode;
    if (scope->has_relaxed) (void)cudaThreadExchangeStreamCaptureMode(&mode);
    if (scope->error) (void)cudaGetLastError(); /* The user's code, and CUB, would find it there. */
    if (scope->has_switched) (void)contexts.set(scope->previous);
}

nd_status ndi_cuda_leave(const ndi_scope *scope, const char *doing) {
    ndi_cuda_leave_quietly(scope);
    return scope->error ? ndi_cuda_explain(scope->ordinal, scope->error, doing) : ND_OK;
}

nd_status ndi_cuda_with_device(int ordinal, nd_status (*body)(void *context), void *context) {
    const ndi_scope scope = make_current(ordinal);
    if (scope.error) return ndi_cuda_leave(&scope, "its selection");
    const nd_status status = body(context);
    ndi_cuda_leave_quietly(&scope);
    return status;
}
