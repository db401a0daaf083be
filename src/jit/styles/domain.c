#include "jit/styles/domain.h"

#include "core/overlap.h"
#include "jit/launch.h"
#include "jit/parameter.h"
#include "jit/styles/hints.h"
#include "jit/variant.h"
#include "runtime/fault.h"

enum { NARROW_LIMIT = INT32_MAX - 65536 };

/* Fills in what the signature says about the views as a group. */
static void compare_views(ndi_call *call, const ndi_queue *queue, int64_t items) {
    ndi_signature *signature = &call->signature;
    ndi_slot *slots[NDI_MAX_SLOTS];
    ndi_span spans[NDI_MAX_SLOTS];
    signature->device = queue->device;
    signature->narrow = ndi_traits_of(queue)->prefers_32_bits && items < NARROW_LIMIT;
    for (int s = 0, i = 0; s < signature->count; s++) {
        if (signature->slots[s].kind != NDI_SLOT_VIEW) continue;
        const ndi_operand *view = &call->operands[i];
        slots[i] = &signature->slots[s];
        ndi_span_of(&view->layout, &spans[i]);
        if (signature->narrow)
            signature->narrow = spans[i].high - spans[i].low < NARROW_LIMIT &&
                                ndi_count(&view->layout) < NARROW_LIMIT;
        for (int j = 0; j < i; j++) {
            const ndi_operand *other = &call->operands[j];
            if (spans[i].low < spans[j].high && spans[j].low < spans[i].high &&
                (view->writes || other->writes) && ndi_may_overlap(&view->layout, &other->layout))
                slots[i]->is_alone = slots[j]->is_alone = false;
        }
        i++;
    }
}

/* The domain is walked along whichever axis is densest in the first view that may be the output. */
static int choose_fast_axis(const ndi_call *call, int rank) {
    int fast = rank - 1;
    for (int i = 0; i < call->operand_count; i++) {
        const ndi_layout *layout = &call->operands[i].layout;
        if (!call->operands[i].writes || layout->rank != rank) continue;
        for (int axis = rank - 2; axis >= 0; axis--)
            if (layout->dim[axis] > 1 && layout->stride[axis] != 0 &&
                ndi_abs(layout->stride[axis]) < ndi_abs(layout->stride[fast]))
                fast = axis;
        break;
    }
    return fast;
}

void ndi_sign_call(const ndi_program *program, ndi_call *call, const ndi_queue *queue, int rank,
                   const int64_t *dim) {
    call->signature.rank = (int8_t)rank;
    call->signature.fast_axis = (int8_t)choose_fast_axis(call, rank);
    compare_views(call, queue, ndi_product(rank, dim));
    if (!program->built_in) ndi_add_hints(program, call, dim);
}

void ndi_list_axes(const ndi_variant *variant, const int64_t *dim, ndk_domain *domain) {
    const int rank = (uint8_t)variant->signature.rank, fast = (int)variant->signature.fast_axis;
    for (int k = 0; k < rank; k++)
        domain->axis[k].value = (uint64_t)dim[k == rank - 1 ? fast : k + (k >= fast)];
}

/* On a grid, the domain's sizes are divisors. */
static ndi_grid make_grid(const ndi_variant *variant, ndk_domain *domain, int *entry) {
    const ndi_signature *signature = &variant->signature;
    const int64_t blocks = signature->style->shape_grid(variant, domain, entry);
    for (int axis = 1; axis < signature->rank; axis++)
        domain->axis[axis] = ndk_make_divisor((int64_t)domain->axis[axis].value, signature->narrow);
    return ndi_flat_grid(blocks, NDK_THREADS);
}

static nd_status run(ndi_program *program, ndi_call *call, ndi_queue *queue, int rank,
                     const int64_t *dim) {
    const ndi_style *style = call->signature.style;
    ndk_domain domain = {.items = ndi_product(rank, dim)};
    if (domain.items == 0) return ND_OK;
    ndi_sign_call(program, call, queue, rank, dim);
    ndi_variant *variant = NULL;
    nd_status status = ndi_find_variant(program, &call->signature, &variant);
    if (!status && variant->narrows) status = ndi_check_numbers(variant, call);
    if (!status && style->refine) status = style->refine(program, call, dim, &variant);
    if (status || call->only_loads || queue->device->rehearsal) return status;

    ndi_list_axes(variant, dim, &domain);
    ndi_launch launch = {.args = call->args,
                         .arg_bytes = call->arg_bytes,
                         .arg_count = call->arg_count,
                         .items = domain.items};
    int entry = NDI_MAIN_ENTRY;
    if (ndi_traits_of(queue)->takes_grids) launch.grid = make_grid(variant, &domain, &entry);
    call->args[0] = &domain;
    call->arg_bytes[0] = sizeof domain;
    status = ndi_submit_launch(program, variant, entry, call, queue, &launch);
    call->args[0] = NULL;
    return status;
}

nd_status ndi_run_on_domain(ndi_program *program, ndi_call *call, ndi_queue *queue,
                            const ndi_shape *shape) {
    if (!program->checked) return run(program, call, queue, shape->rank, shape->dim);
    ndi_faults faults;
    nd_status status = ndi_open_faults(queue, &faults);
    ndi_pass_faults(call, &faults.record);
    if (!status) status = run(program, call, queue, shape->rank, shape->dim);
    return ndi_close_faults(&faults, status);
}
