/* The forwarders. The tool links a copy for its own kernels, so this calls nothing of ndcuda's. */
#include "cuda/cudart.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are the names that nvcc's code calls.
// clang-format off
#define LAUNCH_CALLS(CALL)                                                                         \
    CALL(__cudaGetKernel, cudaKernel_t *, const void *)                                            \
    CALL(__cudaLaunchKernel, cudaKernel_t, dim3, dim3, void **, size_t, cudaStream_t)              \
    CALL(__cudaPopCallConfiguration, dim3 *, dim3 *, size_t *, void *)                             \
    CALL(__cudaPushCallConfiguration, dim3, dim3, size_t, cudaStream_t)

#define REGISTRATION_CALLS(CALL)                                                                   \
    CALL(void **, __cudaRegisterFatBinary, void *)                                                 \
    CALL(void, __cudaRegisterFunction, void **, const char *, char *, const char *, int, uint3 *,  \
         uint3 *, dim3 *, dim3 *, int *)                                                           \
    CALL(void, __cudaRegisterVar, void **, char *, char *, const char *, int, size_t, int, int)    \
    CALL(void, __cudaRegisterFatBinaryEnd, void **)                                                \
    CALL(void, __cudaUnregisterFatBinary, void **)
// clang-format on

#define DECLARE(result, name, ...) result name(__VA_ARGS__) NDI_FORWARDED(name);
#define DECLARE_CALL(name, ...) DECLARE(cudaError_t, name, __VA_ARGS__)
LAUNCH_CALLS(DECLARE_CALL)
REGISTRATION_CALLS(DECLARE)

#define EACH_FUNCTION(CALL, OTHER)                                                                 \
    NDI_CUDART_CALLS(CALL, OTHER) LAUNCH_CALLS(CALL) REGISTRATION_CALLS(OTHER)

/* What the runtime lacks stays NULL. */
#define POINTER(name, ...) __typeof__(name) *name;
#define OTHER_POINTER(result, name, ...) POINTER(name, ~)
static struct { EACH_FUNCTION(POINTER, OTHER_POINTER) } real;

#define SYMBOL(name, ...) {NDI_SYMBOL_OF(name), &real.name, true},
#define OTHER_SYMBOL(result, name, ...) SYMBOL(name, ~)
static const ndi_symbol symbols[] = {EACH_FUNCTION(SYMBOL, OTHER_SYMBOL){0}};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool is_attached;

/* Each object of nvcc's registers its code, kernels and variables before main. That is noted, and
 * passed on when there is a runtime. A kernel that could not be noted fails to launch. */

typedef struct member {
    struct member *next;
    bool is_variable;
    char *host, *device;
    const char *name;
    int thread_limit, is_external, is_constant, is_global;
    size_t size;
} member;

typedef struct binary {
    struct binary *next;
    void *image, **handle;
    member *members, **end;
} binary;

static binary *waiting;

static void register_waiting(void) {
    for (; waiting; waiting = waiting->next) {
        void **handle = waiting->handle = real.__cudaRegisterFatBinary(waiting->image);
        for (const member *m = waiting->members; m; m = m->next)
            if (m->is_variable)
                real.__cudaRegisterVar(handle, m->host, m->device, m->name, m->is_external, m->size,
                                       m->is_constant, m->is_global);
            else
                real.__cudaRegisterFunction(handle, m->host, m->device, m->name, m->thread_limit,
                                            NULL, NULL, NULL, NULL, NULL);
        real.__cudaRegisterFatBinaryEnd(handle);
    }
}

void **__cudaRegisterFatBinary(void *image) {
    binary *noted = malloc(sizeof *noted);
    if (noted) *noted = (binary){.image = image, .end = &noted->members};
    return (void **)noted;
}

static void note(void **handle, member value) {
    binary *noted = (binary *)handle;
    member *added = noted ? malloc(sizeof *added) : NULL;
    if (!added) return;
    *added = value;
    *noted->end = added;
    noted->end = &added->next;
}

/* nvcc passes NULL for the last five. */
void __cudaRegisterFunction(void **handle, const char *host, char *device, const char *name,
                            int thread_limit, uint3 *thread, uint3 *block, dim3 *threads,
                            dim3 *blocks, int *warp) {
    (void)thread, (void)block, (void)threads, (void)blocks, (void)warp;
    note(handle,
         (member){
             .host = (char *)host, .device = device, .name = name, .thread_limit = thread_limit});
}

void __cudaRegisterVar(void **handle, char *host, char *device, const char *name, int is_external,
                       size_t size, int is_constant, int is_global) {
    note(handle,
         (member){NULL, true, host, device, name, 0, is_external, is_constant, is_global, size});
}

/* With the static library, a user's constructor may have used a GPU already. */
void __cudaRegisterFatBinaryEnd(void **handle) {
    binary *noted = (binary *)handle;
    if (!noted) return;
    pthread_mutex_lock(&mutex);
    noted->next = waiting;
    waiting = noted;
    if (is_attached) register_waiting();
    pthread_mutex_unlock(&mutex);
}

/* At exit this follows the end of a runtime that was loaded later, which then ignores it. The
 * notes stay, since another thread may be registering them. */
void __cudaUnregisterFatBinary(void **handle) {
    const binary *noted = (binary *)handle;
    if (noted && is_attached) real.__cudaUnregisterFatBinary(noted->handle);
}
// NOLINTEND(bugprone-reserved-identifier)

/* If the program links this very runtime, whatever stands in for its functions there, as a
 * preloaded tracer does, gets our calls too. */
static void find_functions(void *runtime) {
    const bool is_linked = dlsym(RTLD_DEFAULT, symbols->name) == dlsym(runtime, symbols->name);
    for (const ndi_symbol *symbol = symbols; symbol->name; symbol++) {
        void *address = dlsym(runtime, symbol->name);
        if (address && is_linked) address = dlsym(RTLD_DEFAULT, symbol->name);
        memcpy(symbol->pointer, &address, sizeof address);
    }
}

void ndi_attach_cudart(const char *file) {
    pthread_mutex_lock(&mutex);
    void *runtime = is_attached ? NULL : dlopen(file, RTLD_NOW | RTLD_NOLOAD);
    if (runtime) find_functions(runtime);
    (void)dlerror();
    if (runtime && real.__cudaRegisterFatBinary) {
        register_waiting();
        is_attached = true;
    }
    pthread_mutex_unlock(&mutex);
}

static bool has_runtime(void) {
    if (!is_attached) ndi_attach_cudart(NDI_CUDART_SONAME);
    return is_attached;
}

/* NUMBERED(F, a, b, c) is F(a, p3), F(b, p2), F(c, p1). */
#define NUMBERED(F, ...) ND_JOIN_(NUMBERED_, ND_COUNT_(__VA_ARGS__), _)(F, __VA_ARGS__)
#define NUMBERED_1_(F, type) F(type, p1)
#define NUMBERED_2_(F, type, ...) F(type, p2), NUMBERED_1_(F, __VA_ARGS__)
#define NUMBERED_3_(F, type, ...) F(type, p3), NUMBERED_2_(F, __VA_ARGS__)
#define NUMBERED_4_(F, type, ...) F(type, p4), NUMBERED_3_(F, __VA_ARGS__)
#define NUMBERED_5_(F, type, ...) F(type, p5), NUMBERED_4_(F, __VA_ARGS__)
#define NUMBERED_6_(F, type, ...) F(type, p6), NUMBERED_5_(F, __VA_ARGS__)
#define NUMBERED_7_(F, type, ...) F(type, p7), NUMBERED_6_(F, __VA_ARGS__)
#define NUMBERED_8_(F, type, ...) F(type, p8), NUMBERED_7_(F, __VA_ARGS__)
#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name

/* The declaration makes a parameter of the wrong type a compiler's error. */
#define FORWARD_OTHER(result, name, parameters, arguments, otherwise)                              \
    __typeof__(name) ND_JOIN_(ndi, _, name);                                                       \
    result ND_JOIN_(ndi, _, name) parameters {                                                     \
        return has_runtime() && real.name ? real.name arguments : otherwise;                       \
    }
#define FORWARD(name, ...)                                                                         \
    FORWARD_OTHER(cudaError_t, name, (NUMBERED(PARAMETER, __VA_ARGS__)),                           \
                  (NUMBERED(ARGUMENT, __VA_ARGS__)), cudaErrorSharedObjectSymbolNotFound)
NDI_CUDART_CALLS(FORWARD, FORWARD_OTHER)
LAUNCH_CALLS(FORWARD)
