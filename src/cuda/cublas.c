/* Products by cuBLAS, which is declared here so that a toolkit without it will do. */
#include "core/error.h"
#include "core/products.h"
#include "core/stack.h"
#include "cuda/cuda.h"

#include <library_types.h>

enum { AS_IT_IS = 0, TRANSPOSED = 1, DEFAULT_ALGORITHM = -1 };
enum { COMPUTE_32F = 68, COMPUTE_64F = 70 }; /* Neither allows TF32. */
enum { NO_REDUCED_PRECISION_REDUCTION = 16 };
enum { ALLOCATION_FAILED = 3, WRONG_ARCHITECTURE = 8, NOT_SUPPORTED = 15 };
enum {
    LEAST_WORKSPACE = 1 << 20,
    MOST_WORKSPACE = 32 << 20, /* What NVIDIA advises from Hopper on. */
    MOST_AT_ONCE = 255 * 256   /* Some releases fail on batches past a grid's 65535. */
};

static struct {
    int (*Create_v2)(void **handle), (*Destroy_v2)(void *handle);
    int (*SetMathMode)(void *handle, int mode);
    int (*SetStream_v2)(void *handle, cudaStream_t stream);
    int (*SetWorkspace_v2)(void *handle, void *workspace, size_t bytes);
    int (*GemmEx)(void *handle, int, int, int m, int n, int k, const void *alpha, const void *a,
                  cudaDataType, int, const void *b, cudaDataType, int, const void *beta, void *c,
                  cudaDataType, int, int computes, int algorithm);
    int (*GemmStridedBatchedEx)(void *handle, int, int, int m, int n, int k, const void *alpha,
                                const void *a, cudaDataType, int, long long, const void *b,
                                cudaDataType, int, long long, const void *beta, void *c,
                                cudaDataType, int, long long, int count, int computes,
                                int algorithm);
    const char *(*GetStatusName)(int status);
} cublas;

#define SYMBOL(name)                                                                               \
    { "cublas" #name, &cublas.name, false }
static ndi_library library = {
    .name = "cuBLAS",
    .remedy = "install the CUDA Toolkit's libcublas, and put its lib64 in LD_LIBRARY_PATH",
    .files = (const char *const[]){NDI_SONAME("cublas", NDI_CUDA_MAJOR), NULL},
    .setting = "NDCUDA_CUBLAS",
    .neighbour = &ndi_cuda_runtime,
    .symbols = (const ndi_symbol[]){SYMBOL(Create_v2),
                                    SYMBOL(Destroy_v2),
                                    SYMBOL(SetMathMode),
                                    SYMBOL(SetStream_v2),
                                    SYMBOL(SetWorkspace_v2),
                                    SYMBOL(GemmEx),
                                    SYMBOL(GemmStridedBatchedEx),
                                    SYMBOL(GetStatusName),
                                    {0}}};

/* A handle lasts for good, since to destroy one waits for the whole device. Queues take turns to
 * issue work through it, each with a workspace of its own. */
static struct {
    ndi_mutex mutex;
    void *handle;
} devices[NDI_MAX_GPUS];

static int create_handle(void **handle) {
    void *made = NULL;
    int error = cublas.Create_v2(&made);
    if (error) return error;
    error = cublas.SetMathMode(made, NO_REDUCED_PRECISION_REDUCTION);
    if (error)
        (void)cublas.Destroy_v2(made);
    else
        *handle = made;
    return error;
}

/* It holds partial sums, which would not pay if they far outgrew the matrices. */
static int64_t workspace_for(const ndi_gemm *job) {
    const double m = job->m, n = job->n, k = job->k,
                 bytes = 4 * (m * k + k * n + m * n) *
                         (double)(job->a.type->size * ndi_count(&job->to.starts));
    return bytes < MOST_WORKSPACE ? ndi_max((int64_t)bytes, LEAST_WORKSPACE) : MOST_WORKSPACE;
}

static cudaDataType code_of(const nd_type *type) {
    return type == nd_f16    ? CUDA_R_16F
           : type == nd_bf16 ? CUDA_R_16BF
           : type == nd_f32  ? CUDA_R_32F
           : type == nd_f64  ? CUDA_R_64F
           : type == nd_c64  ? CUDA_C_32F
                             : CUDA_C_64F;
}

#define FORM(of) ((of).is_transposed ? TRANSPOSED : AS_IT_IS)
#define MATRIX(of) ndi_piece(&(of).starts, first, 1).data, code_of((of).type), (of).leading
#define MATRICES(of) MATRIX(of), (of).starts.stride[(of).starts.rank - 1] / (of).type->size

/* cuBLAS goes by columns, so it sees each matrix transposed: to' = b' a'. */
static int multiply_run(void *handle, const ndi_gemm *job, int64_t first, int count) {
    static const _Alignas(16) float singles[] = {1, 0, 0, 0}; /* A complex 1, and 0. */
    static const _Alignas(16) double doubles[] = {1, 0, 0, 0};
    const bool is_double = job->to.type->alignment == sizeof(double);
    const void *one = is_double ? (const void *)doubles : singles,
               *zero = is_double ? (const void *)(doubles + 2) : singles + 2;
    const int computes = is_double ? COMPUTE_64F : COMPUTE_32F;
    if (count == 1)
        return cublas.GemmEx(handle, FORM(job->b), FORM(job->a), job->n, job->m, job->k, one,
                             MATRIX(job->b), MATRIX(job->a), zero, MATRIX(job->to), computes,
                             DEFAULT_ALGORITHM);
    return cublas.GemmStridedBatchedEx(handle, FORM(job->b), FORM(job->a), job->n, job->m, job->k,
                                       one, MATRICES(job->b), MATRICES(job->a), zero,
                                       MATRICES(job->to), count, computes, DEFAULT_ALGORITHM);
}

static int multiply_all(void *handle, cudaStream_t stream, const ndi_gemm *job) {
    const ndi_layout *starts = &job->to.starts;
    const int64_t all = ndi_count(starts), line = starts->dim[starts->rank - 1];
    int error = cublas.SetStream_v2(handle, stream); /* This forgets the workspace. */
    if (!error)
        error = cublas.SetWorkspace_v2(handle, job->workspace.data, (size_t)job->workspace.bytes);
    for (int64_t first = 0, count = 0; first < all && !error; first += count) {
        count = ndi_min(line - first % line, MOST_AT_ONCE);
        error = multiply_run(handle, job, first, (int)count);
    }
    return error;
}

typedef struct request {
    ndi_stream stream;
    ndi_gemm *job;
    int error;
} request;

/* The question for the workspace comes first, so no handle is made while a graph is captured. */
static void serve(void *context) {
    request *own = context;
    void **handle = &devices[own->stream.ordinal].handle;
    ndi_mutex_lock(&devices[own->stream.ordinal].mutex);
    if (!*handle) own->error = create_handle(handle);
    if (!own->job->workspace.data)
        own->job->workspace.bytes = workspace_for(own->job);
    else if (!own->error)
        own->error = multiply_all(*handle, own->stream.handle, own->job);
    ndi_mutex_unlock(&devices[own->stream.ordinal].mutex);
}

static nd_status multiply(ndi_stream stream, ndi_gemm *job) {
    request own = {stream, job, 0};
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) ndi_with_stack(NDI_COMPILER_STACK, serve, &own);
    if (own.error == ALLOCATION_FAILED) {
        scope.error = cudaErrorMemoryAllocation;
    } else if (own.error) { /* The cause may be an earlier fault, which any call reports. */
        enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        scope.error = cudaStreamIsCapturing(stream.handle, &capture);
    }
    const nd_status status = ndi_cuda_leave(&scope, "a product");
    if (status || !own.error) return status;
    return ndi_fail(own.error == WRONG_ARCHITECTURE || own.error == NOT_SUPPORTED
                        ? ND_ERR_UNSUPPORTED
                        : ND_ERR_DEVICE,
                    "cuda:%d gave %s for %d x %d by %d x %d of %s (NDCUDA_CUBLAS=none does without "
                    "cuBLAS)",
                    stream.ordinal, cublas.GetStatusName(own.error), job->m, job->k, job->k, job->n,
                    job->a.type->name);
}

const ndi_products ndi_cuda_products = {.libraries = (ndi_library *const[]){&library, NULL},
                                        .f16_from = 50,
                                        .bf16_from = 80,
                                        .needs_workspace = true,
                                        .multiply = multiply};
