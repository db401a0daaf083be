/* The CUDA table, and those of its entries that are one or two CUDA calls. */
#include "core/error.h"
#include "cuda/cuda.h"

#include <random.h>
#include <sort.h>

static nd_status create_stream(ndi_stream *stream, bool is_default) {
    cudaStream_t created = NULL;
    ndi_scope scope = ndi_cuda_enter(stream->ordinal);
    if (!scope.error)
        scope.error = cudaStreamCreateWithFlags(&created, is_default ? cudaStreamDefault
                                                                     : cudaStreamNonBlocking);
    stream->handle = scope.error ? NULL : created;
    return ndi_cuda_leave(&scope, "the creation of a stream");
}

static void destroy_stream(ndi_stream stream) {
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) {
        cudaError_t waited = cudaStreamSynchronize(stream.handle);
        scope.error = cudaStreamDestroy(stream.handle);
        if (waited) scope.error = waited;
    }
    ndi_cuda_leave_quietly(&scope);
}

static nd_status adopt_stream(ndi_stream *stream) {
    if (stream->handle == cudaStreamPerThread)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "cudaStreamPerThread is another stream in each thread, and a queue is one");
    if (!stream->handle) stream->handle = cudaStreamLegacy;
    ndi_scope scope = {0, -1, cudaStreamGetDevice(stream->handle, &stream->ordinal)};
    return ndi_cuda_leave(&scope, "a query of the stream");
}

static void finish_device(int ordinal) {
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaDeviceSynchronize();
    ndi_cuda_leave_quietly(&scope);
}

static nd_status finish(ndi_stream stream) {
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) scope.error = cudaStreamSynchronize(stream.handle);
    return ndi_cuda_leave(&scope, "queued work");
}

static nd_status record(ndi_stream stream, void **event) {
    cudaEvent_t made = *event;
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error && !made)
        scope.error = cudaEventCreateWithFlags(&made, cudaEventDisableTiming);
    if (!scope.error) {
        *event = made;
        scope.error = cudaEventRecord(made, stream.handle);
    }
    return ndi_cuda_leave(&scope, "the recording of an event");
}

static nd_status follow(ndi_stream stream, void *event) {
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) scope.error = cudaStreamWaitEvent(stream.handle, event, 0);
    return ndi_cuda_leave(&scope, "the ordering of two queues");
}

/* On a device that has failed, nothing is still to come. */
static bool has_happened(int ordinal, void *event) {
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaEventQuery(event);
    bool pending = scope.error == cudaErrorNotReady;
    if (pending) scope.error = cudaSuccess;
    ndi_cuda_leave_quietly(&scope);
    return !pending;
}

static void destroy_event(int ordinal, void *event) {
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaEventDestroy(event);
    ndi_cuda_leave_quietly(&scope);
}

static nd_status load(int ordinal, const char *path, const ndi_text *image, void **module) {
    (void)path;
    cudaLibrary_t library = NULL;
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error)
        scope.error = cudaLibraryLoadData(&library, image->data, NULL, NULL, 0, NULL, NULL, 0);
    *module = scope.error ? NULL : library;
    return ndi_cuda_leave(&scope, "the loading of a kernel");
}

static nd_status find(int ordinal, void *module, const char *name, ndi_function *function) {
    cudaKernel_t kernel = NULL;
    struct cudaFuncAttributes attributes = {0};
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaLibraryGetKernel(&kernel, module, name);
    if (!scope.error) scope.error = cudaFuncGetAttributes(&attributes, kernel);
    function->code = kernel;
    function->registers = attributes.numRegs;
    function->max_threads = attributes.maxThreadsPerBlock;
    return ndi_cuda_leave(&scope, "the loading of a kernel");
}

static void unload(int ordinal, void *module) {
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaLibraryUnload(module);
    ndi_cuda_leave_quietly(&scope);
}

nd_status ndi_cuda_run(ndi_stream stream, const void *kernel, int64_t blocks, unsigned threads,
                       void **args) {
    dim3 grid = {(unsigned)ndi_min(blocks, NDI_MAX_BLOCKS), 1, 1}, block = {threads, 1, 1};
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) scope.error = cudaLaunchKernel(kernel, grid, block, args, 0, stream.handle);
    return ndi_cuda_leave(&scope, "a launch");
}

static nd_status launch(ndi_stream stream, const ndi_launch *work) {
    return ndi_cuda_run(stream, work->function->code, work->blocks, work->threads, work->args);
}

static nd_status sort(ndi_stream stream, ndi_sort *job) {
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    (void)cudaGetLastError(); /* CUB would take an earlier error, the user's too, for its own. */
    if (!scope.error)
        scope.error = ndk_sort(job->codes, job->order, job->rows, job->length, job->code_bytes,
                               job->bits, job->workspace, &job->workspace_bytes, stream.handle);
    return ndi_cuda_leave(&scope, "a sort");
}

static nd_status fill_randomly(ndi_stream stream, void *to, const ndk_random *job) {
    return ndi_cuda_run(stream, ndk_random_kernel(job),
                        ndi_ceil_div(job->groups, NDK_RANDOM_THREADS), NDK_RANDOM_THREADS,
                        (void *[]){&to, (void *)job});
}

const ndi_backend ndi_cuda_backend = {
    .count = ndi_cuda_count,
    .describe = ndi_cuda_describe,
    .identify = ndi_cuda_identify,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .adopt_stream = adopt_stream,
    .finish_device = finish_device,
    .finish = finish,
    .record = record,
    .follow = follow,
    .has_happened = has_happened,
    .destroy_event = destroy_event,
    .allocate = ndi_cuda_allocate,
    .release = ndi_cuda_release,
    .trim = ndi_cuda_trim,
    .copy = ndi_cuda_copy,
    .fill = ndi_cuda_fill,
    .transfer = ndi_cuda_transfer,
    .sort = sort,
    .random = fill_randomly,
    .name_compiler = ndi_cuda_name_compiler,
    .compile = ndi_cuda_compile,
    .load = load,
    .find = find,
    .unload = unload,
    .launch = launch,
};
