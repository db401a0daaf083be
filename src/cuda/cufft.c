/* Fourier transforms by cuFFT. Its header need not be installed, so this declares what it uses. */
#include "core/error.h"
#include "core/transforms.h"
#include "cuda/cuda.h"

enum { MOST_AXES = 3 };
enum { R2C = 0x2a, C2R = 0x2c, C2C = 0x29, IN_DOUBLE = 0x40 };
enum { ALLOC_FAILED = 0x2, INVALID_SIZE = 0x8, NOT_SUPPORTED = 0x10 };

static struct {
    int (*Create)(int *handle), (*Destroy)(int handle);
    int (*SetAutoAllocation)(int handle, int allocates);
    int (*MakePlanMany64)(int handle, int rank, long long *sizes, long long *from_embed,
                          long long from_step, long long from_distance, long long *to_embed,
                          long long to_step, long long to_distance, int type, long long batch,
                          size_t *work_bytes);
    int (*SetStream)(int handle, cudaStream_t stream), (*SetWorkArea)(int handle, void *area);
    int (*ExecC2C)(int, void *, void *, int sign), (*ExecZ2Z)(int, void *, void *, int sign);
    int (*ExecR2C)(int, void *, void *), (*ExecD2Z)(int, void *, void *);
    int (*ExecC2R)(int, void *, void *), (*ExecZ2D)(int, void *, void *);
} cufft;

// clang-format off
#define SYMBOL(name) {"cufft" #name, &cufft.name, false}
static ndi_library library = {
    .name = "cuFFT",
    .remedy = "install the CUDA Toolkit's libcufft, and put its lib64 in LD_LIBRARY_PATH",
    .files = (const char *const[]){NDI_CUDA_MAJOR == 12 ? NDI_SONAME("cufft", 11)
                                                        : NDI_SONAME("cufft", 12), NULL},
    .setting = "NDCUDA_CUFFT",
    .neighbour = &ndi_cuda_runtime,
    .symbols = (const ndi_symbol[]){
        SYMBOL(Create), SYMBOL(Destroy), SYMBOL(SetAutoAllocation), SYMBOL(MakePlanMany64),
        SYMBOL(SetStream), SYMBOL(SetWorkArea), SYMBOL(ExecC2C), SYMBOL(ExecZ2Z), SYMBOL(ExecR2C),
        SYMBOL(ExecD2Z), SYMBOL(ExecC2R), SYMBOL(ExecZ2D), {0}}};
// clang-format on

/* One side in cuFFT's terms: element (x, y) of signal b is at
 * b * distance + (x * embed[1] + y) * step. */
typedef struct side {
    long long embed[MOST_AXES], step, distance;
    bool is_packed;
} side;

static int64_t step_of(const ndi_transform_form *form, int axis, bool is_output) {
    return is_output ? form->axes[axis].to_step : form->axes[axis].from_step;
}

/* False if its strides are not of that kind. */
static bool describe(const ndi_transform_form *form, bool is_output, side *own) {
    const bool is_halved = form->direction == (is_output ? NDI_FROM_REAL : NDI_TO_REAL);
    const int last = form->rank - 1;
    *own = (side){.step = step_of(form, last, is_output)};
    own->is_packed = own->step == 1;
    for (int k = 0; k <= last; k++) {
        const int64_t whole = form->axes[k].size,
                      size = is_halved && k == last ? whole / 2 + 1 : whole,
                      step = step_of(form, k, is_output),
                      room = k ? step_of(form, k - 1, is_output) : size * step;
        own->embed[k] = room / step;
        if (room % step != 0 || own->embed[k] < size) return false;
        own->is_packed &= own->embed[k] == size;
    }
    const int64_t signal = own->embed[0] * step_of(form, 0, is_output);
    own->distance = form->batch_rank ? step_of(form, form->rank, is_output) : signal;
    own->is_packed &= own->distance == signal;
    return true;
}

static bool accept(ndi_transform *job) {
    const uintptr_t complex_bytes = job->form.is_double ? 16 : 8;
    side unused;
    return job->form.batch_rank <= 1 &&
           ((uintptr_t)job->to | (uintptr_t)job->from) % complex_bytes == 0 &&
           describe(&job->form, false, &unused) && describe(&job->form, true, &unused);
}

/* cuFFT does not tell which error of CUDA's it met. A query finds one that lost the device. */
static nd_status leave(ndi_scope *scope, int result, const char *doing) {
    if (result == ALLOC_FAILED) scope->error = cudaErrorMemoryAllocation;
    if (result && !scope->error) {
        size_t free_bytes = 0, all_bytes = 0;
        scope->error = cudaMemGetInfo(&free_bytes, &all_bytes);
    }
    const nd_status status = ndi_cuda_leave(scope, doing);
    if (status || !result) return status;
    if (result == INVALID_SIZE || result == NOT_SUPPORTED)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "cuFFT refuses these sizes (past 2^32 elements, it wants even ones with "
                        "small prime factors)");
    return ndi_fail(ND_ERR_DEVICE, "cuda:%d failed during %s: cuFFT gave error %d", scope->ordinal,
                    doing, result);
}

typedef struct plan {
    int handle;
    ndi_mutex mutex; /* The handle holds the stream and work area of one call. */
} plan;

static int configure(int handle, const ndi_transform_form *form, size_t *work_bytes) {
    side from = {0}, to = {0};
    long long sizes[MOST_AXES] = {0};
    for (int k = 0; k < form->rank; k++) sizes[k] = form->axes[k].size;
    const bool is_plain =
        describe(form, false, &from) && describe(form, true, &to) && from.is_packed && to.is_packed;
    const int type = form->direction == NDI_FROM_REAL ? R2C
                     : form->direction == NDI_TO_REAL ? C2R
                                                      : C2C;
    const int result = cufft.SetAutoAllocation(handle, 0);
    return result ? result
                  : cufft.MakePlanMany64(handle, form->rank, sizes, is_plain ? NULL : from.embed,
                                         from.step, from.distance, is_plain ? NULL : to.embed,
                                         to.step, to.distance, type + form->is_double * IN_DOUBLE,
                                         form->batch_rank ? form->axes[form->rank].size : 1,
                                         work_bytes);
}

static nd_status make_plan(int ordinal, const ndi_transform *job, void **made,
                           int64_t *work_bytes) {
    plan *own = calloc(1, sizeof *own);
    if (!own) return ndi_out_of_memory();
    size_t bytes = 0;
    ndi_scope scope = ndi_cuda_enter(ordinal);
    int result = scope.error ? 0 : cufft.Create(&own->handle);
    if (!scope.error && !result) {
        result = configure(own->handle, &job->form, &bytes);
        if (result) (void)cufft.Destroy(own->handle);
    }
    const nd_status status = leave(&scope, result, "the planning of a transform");
    if (status) free(own);
    *made = status ? NULL : own;
    *work_bytes = (int64_t)bytes;
    return status;
}

static void destroy_plan(int ordinal, void *made) {
    const ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) (void)cufft.Destroy(((plan *)made)->handle);
    ndi_cuda_leave_quietly(&scope);
    free(made);
}

static int execute(int handle, const ndi_transform *job) {
    const bool is_double = job->form.is_double;
    if (job->form.direction == NDI_FROM_REAL)
        return (is_double ? cufft.ExecD2Z : cufft.ExecR2C)(handle, job->from, job->to);
    if (job->form.direction == NDI_TO_REAL)
        return (is_double ? cufft.ExecZ2D : cufft.ExecC2R)(handle, job->from, job->to);
    return (is_double ? cufft.ExecZ2Z : cufft.ExecC2C)(handle, job->from, job->to,
                                                       job->form.direction == NDI_FORWARD ? -1 : 1);
}

static nd_status run(ndi_stream stream, void *made, const ndi_transform *job, void *work_area) {
    plan *own = made;
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    int result = 0;
    if (!scope.error) {
        ndi_mutex_lock(&own->mutex);
        result = cufft.SetStream(own->handle, stream.handle);
        if (!result) result = cufft.SetWorkArea(own->handle, work_area);
        if (!result) result = execute(own->handle, job);
        ndi_mutex_unlock(&own->mutex);
    }
    if (!scope.error && !result) ndi_cuda_note_launch(stream, "those of cuFFT");
    return leave(&scope, result, "a transform");
}

const ndi_transforms ndi_cuda_transforms = {
    .libraries = (ndi_library *const[]){&library, NULL},
    .for_f32 = &library,
    .for_f64 = &library,
    .most_axes = MOST_AXES,
    .accept = accept,
    .plan = make_plan,
    .run = run,
    .destroy = destroy_plan,
};
