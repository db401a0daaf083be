#include "ops/fft_pass.h"

#include "core/number.h"
#include "ops/copy.h"
#include "ops/eval.h"
#include "runtime/fft_plan.h"
#include "runtime/scratch.h"
#include "runtime/submit.h"

#include <ndk/ops/hermitian.cuh>

typedef struct call {
    ndi_transform transform;
    ndi_fft_plan *plan;
    void *work_area;
} call;

static nd_status run_call(const ndi_backend *backend, ndi_stream stream, void *job) {
    const call *own = job;
    return backend->transforms->run(stream, own->plan->handle, &own->transform, own->work_area);
}

static void *copy_call(const void *job) {
    call *copy = malloc(sizeof *copy);
    if (!copy) return NULL;
    *copy = *(const call *)job;
    copy->plan->references++;
    return copy;
}

static void release_call(void *copy) {
    ndi_release_fft_plan(((call *)copy)->plan);
    free(copy);
}

static const ndi_command_kind kind = {.run = run_call, .copy = copy_call, .release = release_call};

/* Transforms are linear, so the copy of the input can do the scaling. Its large frame is kept out
 * of its caller's. */
__attribute__((noinline)) static nd_status copy_scaled(const ndi_operand *to,
                                                       const ndi_operand *from, double scale) {
    if (scale == 1) return ndi_copy(to, from);
    ndi_formula formula;
    ndi_formula_of(from, &formula);
    formula.text = "a * b";
    nd_arg *factor = &formula.values[formula.count++];
    *factor = (nd_arg){.kind = ND_ARG_SCALAR, .type = to->type == nd_c64 ? nd_f32 : nd_f64};
    const nd_status status =
        ndi_number_store(factor->type, (ndi_number){.real = scale}, factor->as.bytes);
    return status ? status : ndi_eval(to, &formula);
}

/* Along the halved axis of `size` reals, frequencies 0 and size / 2 are their own opposites. NumPy
 * ignores what is not Hermitian in those planes, and a library need not. */
static nd_status make_hermitian(const ndi_fft_pass *pass, const ndi_operand *spectrum,
                                int64_t size) {
    static ndi_program program = NDI_BUILT_IN("ops/hermitian.cuh", "hermitian");
    ndi_layout others = spectrum->layout;
    others.dim[pass->halved] = size % 2 ? 1 : 2;
    others.stride[pass->halved] *= size / 2;
    ndi_layout planes = {.data = others.data, .size = others.size};
    for (int axis = 0; axis < others.rank; axis++) {
        if (!ndi_transforms_axis(pass, axis) || axis == pass->halved) continue;
        ndi_append_axis(&planes, others.dim[axis], others.stride[axis]);
        others.dim[axis] = 1;
    }
    const int mirrored = planes.rank;
    ndi_sort_axes(1, &others);
    ndi_merge_axes(1, &others);
    for (int axis = 0; axis < others.rank; axis++) {
        ndi_append_axis(&planes, others.dim[axis], others.stride[axis]);
    }
    if (planes.rank == 0) planes = ndi_packed(planes.data, planes.size, 1, &(int64_t){1});
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, spectrum->queue, status) {
        ndi_layout own = planes;
        ndi_suit_attempt(&attempt, 1, &own);
        const ndi_job job = NDI_JOB(ndk_hermitian_job, .planes = ndi_borrow(spectrum, &own, true),
                                    .mirrored = mirrored + own.rank - planes.rank);
        status = ndi_run_job(&program, job, spectrum->queue, own.rank, own.dim);
    }
    return status;
}

/* Gives a route's layout its memory, if it is in scratch. */
static nd_status open_place(ndi_queue *queue, const nd_type *type, ndi_fft_place place,
                            ndi_layout *layout, ndi_operand *scratch) {
    if (place != NDI_SCRATCH) return ND_OK;
    const nd_status status = ndi_open_scratch(queue, type, layout->rank, layout->dim, scratch);
    if (!status) layout->data = scratch->layout.data;
    return status;
}

enum { INPUT, OUTPUT, WORK_AREA, PLACES };

static nd_status run(const ndi_fft_pass *pass, const ndi_operand *to, const ndi_operand *from,
                     ndi_operand *scratch, call *job) {
    ndi_queue *queue = to->queue;
    const ndi_transforms *library = queue->backend->transforms;
    ndi_fft_route route = ndi_route_fft(library, pass, &to->layout, &from->layout);
    nd_status status = open_place(queue, from->type, route.input, &route.from, &scratch[INPUT]);
    if (!status) status = open_place(queue, to->type, route.output, &route.to, &scratch[OUTPUT]);
    if (route.input == NDI_IN_OUTPUT) route.from = route.to;
    if (status) return status;
    (void)ndi_describe_fft(library, pass, &route, &job->transform);
    status = ndi_acquire_fft_plan(queue->device, &job->transform, &job->plan);
    if (!status && job->plan->work_bytes > 0)
        status = ndi_open_scratch(queue, nd_u8, 1, &job->plan->work_bytes, &scratch[WORK_AREA]);
    if (status) return status;
    job->work_area = scratch[WORK_AREA].layout.data;

    const ndi_operand *output = route.output == NDI_GIVEN ? to : &scratch[OUTPUT],
                      *input = route.input == NDI_GIVEN     ? from
                               : route.input == NDI_SCRATCH ? &scratch[INPUT]
                                                            : output;
    const ndi_operand used[PLACES] = {ndi_borrow(input, &route.from, route.input != NDI_GIVEN),
                                      ndi_borrow(output, &route.to, true), scratch[WORK_AREA]};
    if (route.input != NDI_GIVEN) status = copy_scaled(&used[INPUT], from, pass->scale);
    if (!status && pass->direction == NDI_TO_REAL)
        status = make_hermitian(pass, &used[INPUT], to->layout.dim[pass->halved]);
    if (!status)
        status = ndi_submit(queue, (ndi_command){.kind = &kind, .job = job},
                            job->work_area ? PLACES : WORK_AREA, used);
    return status || route.output == NDI_GIVEN ? status : ndi_copy(to, &used[OUTPUT]);
}

nd_status ndi_run_fft_pass(const ndi_fft_pass *pass, const ndi_operand *to,
                           const ndi_operand *from) {
    ndi_operand target = ndi_writing(to), source = ndi_reading(from), scratch[PLACES] = {0};
    for (int axis = 0; axis < to->layout.rank; axis++) {
        if (ndi_transforms_axis(pass, axis) || to->layout.stride[axis] >= 0) continue;
        ndi_reverse_axis(&target.layout, axis);
        ndi_reverse_axis(&source.layout, axis);
    }
    call job = {0};
    const nd_status status = run(pass, &target, &source, scratch, &job);
    ndi_release_fft_plan(job.plan);
    ndi_close_all(PLACES, scratch);
    return status;
}
