#include "jit/call.h"

#include "core/overlap.h"

#include <ndk/domain.h>

enum {
    NARROW_LIMIT = INT32_MAX - 65536,
    STRIP_REGISTERS = 64,      /* Beyond this, strips would cost more threads than they save. */
    STRIP_ITEMS_PER_SM = 8192, /* With fewer items, strips would leave threads idle. */
    STRIP_COLUMNS = 32
};

void ndi_start_call(ndi_call *call, ndi_style style) {
    call->signature.style = (uint8_t)style;
    call->signature.count = 0;
    call->operand_count = 0;
    call->arg_count = 1; /* The domain comes first. */
}

static ndi_slot *add_slot(ndi_call *call, ndi_slot_kind kind, const nd_type *type, int value) {
    ndi_slot *slot = &call->signature.slots[call->signature.count++];
    *slot = (ndi_slot){.kind = (uint8_t)kind, .type = type, .value = (int16_t)value};
    return slot;
}

void ndi_pass_view(ndi_call *call, const ndi_operand *operand) {
    const ndi_layout *layout = &operand->layout;
    ndi_slot *slot = add_slot(call, NDI_SLOT_VIEW, operand->type, layout->rank);
    int64_t *shape = call->shapes[call->operand_count];
    slot->is_const = !operand->writes;
    slot->is_alone = true;
    slot->alignment = (uint8_t)ndi_alignment_of(layout);
    slot->unit_axis = -1;
    for (int axis = 0; axis < layout->rank; axis++) {
        shape[axis] = layout->dim[axis];
        shape[layout->rank + axis] = layout->stride[axis];
        if (layout->stride[axis] == layout->size) slot->unit_axis = (int8_t)axis;
        if (layout->stride[axis] == 0) slot->zero_axes |= (uint8_t)(1 << axis);
    }
    call->operands[call->operand_count] = *operand;
    call->args[call->arg_count++] = &call->operands[call->operand_count++].layout.data;
    call->args[call->arg_count++] = shape;
}

void ndi_pass_value(ndi_call *call, const nd_type *type, const void *element) {
    add_slot(call, NDI_SLOT_VALUE, type, 0);
    call->args[call->arg_count++] = (void *)element;
}

void ndi_pass_index(ndi_call *call, int rank, const int64_t *at) {
    add_slot(call, NDI_SLOT_INDEX, NULL, rank);
    call->args[call->arg_count++] = (void *)at;
}

void ndi_pass_constant(ndi_call *call, int value) {
    add_slot(call, NDI_SLOT_CONSTANT, NULL, value);
}

/* Fills in what the signature says about the views as a group. */
static void compare_views(ndi_call *call, const ndi_queue *queue, int64_t items) {
    ndi_signature *signature = &call->signature;
    ndi_slot *slots[NDI_MAX_SLOTS];
    ndi_span spans[NDI_MAX_SLOTS];
    signature->device = queue->device;
    signature->narrow = queue->device->info.is_gpu && items < NARROW_LIMIT;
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

static bool suits_strips(const ndi_variant *variant, const ndk_domain *domain, int rank) {
    if (!variant->strips.code || variant->strips.registers > STRIP_REGISTERS ||
        domain->items < (int64_t)STRIP_ITEMS_PER_SM * variant->signature.device->info.processors)
        return false;
    return rank == 1 || (domain->axis[rank - 1].value >= STRIP_COLUMNS &&
                         domain->axis[rank - 2].value >= NDK_STRIP);
}

/* Chooses the entry point and grid, and turns the domain's sizes into divisors. */
static void shape_grid(ndi_variant *variant, ndk_domain *domain, int rank, ndi_launch *launch) {
    if (suits_strips(variant, domain, rank)) {
        launch->function = &variant->strips;
        uint64_t *rows = &domain->axis[rank > 1 ? rank - 2 : 0].value;
        domain->rows = (int64_t)*rows;
        *rows = (uint64_t)(rank > 1 ? ndi_ceil_div(domain->rows, NDK_STRIP)
                                    : ndi_ceil_div(domain->rows, (int64_t)NDK_STRIP * NDK_THREADS) *
                                          NDK_THREADS);
        domain->items = domain->items / domain->rows * (int64_t)*rows;
    }
    for (int axis = 1; axis < rank; axis++)
        domain->axis[axis] =
            ndk_make_divisor((int64_t)domain->axis[axis].value, variant->signature.narrow);
    launch->threads = NDK_THREADS;
    launch->blocks = variant->signature.style == NDI_BLOCKS
                         ? domain->items
                         : ndi_ceil_div(domain->items, NDK_THREADS);
}

static nd_status enqueue(const ndi_call *call, ndi_queue *queue, const ndi_launch *launch) {
    if (!ndi_is_asynchronous(queue)) return queue->backend->launch(queue->stream, launch);
    nd_status status = ndi_before(queue, call->operand_count, call->operands);
    if (!status) status = queue->backend->launch(queue->stream, launch);
    if (!status) ndi_after(queue, call->operand_count, call->operands);
    return status;
}

nd_status ndi_run(ndi_program *program, ndi_call *call, ndi_queue *queue, int rank,
                  const int64_t *dim) {
    ndk_domain domain = {.items = ndi_product(rank, dim)};
    if (domain.items == 0) return ND_OK;
    int fast = choose_fast_axis(call, rank);
    call->signature.rank = (int16_t)rank;
    call->signature.fast_axis = (int16_t)fast;

    compare_views(call, queue, domain.items);
    ndi_variant *variant = NULL;
    nd_status status = ndi_find_variant(program, &call->signature, &variant);
    if (status) return status;

    for (int k = 0; k < rank; k++)
        domain.axis[k].value = (uint64_t)dim[k == rank - 1 ? fast : k + (k >= fast)];
    ndi_launch launch = {.function = &variant->entry, .args = call->args, .items = domain.items};
    if (queue->device->info.is_gpu) shape_grid(variant, &domain, rank, &launch);
    call->args[0] = &domain;
    status = enqueue(call, queue, &launch);
    call->args[0] = NULL;
    return status;
}

nd_status ndi_run_on_views(ndi_program *program, ndi_queue *queue, int count,
                           const ndi_operand *views) {
    ndi_call call;
    ndi_start_call(&call, NDI_EACH);
    for (int i = 0; i < count; i++) ndi_pass_view(&call, &views[i]);
    return ndi_run(program, &call, queue, views->layout.rank, views->layout.dim);
}
