#include "jit/call.h"

void ndi_start_call(ndi_call *call, const struct ndi_style *style) {
    call->signature.style = style;
    call->signature.job = NULL;
    call->signature.count = 0;
    call->signature.has_int_index = false;
    call->only_loads = false;
    call->operand_count = 0;
    call->arg_count = 1; /* The domain comes first. */
}

static ndi_slot *add_slot(ndi_call *call, ndi_slot_kind kind, const nd_type *type, int value) {
    ndi_slot *slot = &call->signature.slots[call->signature.count++];
    *slot = (ndi_slot){.kind = (uint8_t)kind, .type = type, .value = (int16_t)value};
    return slot;
}

static void add_arg(ndi_call *call, const void *value, int64_t bytes) {
    call->arg_bytes[call->arg_count] = (int)bytes;
    call->args[call->arg_count++] = (void *)value;
}

/* The bytes that `count` sizes or positions are passed in: C++ has no empty arrays. */
static int64_t list_bytes(int count) { return ndi_max(count, 1) * (int64_t)sizeof(int64_t); }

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
    add_arg(call, &call->operands[call->operand_count++].layout.data, sizeof(void *));
    add_arg(call, shape, list_bytes(2 * layout->rank));
}

void ndi_pass_value(ndi_call *call, const nd_type *type, const void *element) {
    add_slot(call, NDI_SLOT_VALUE, type, 0);
    add_arg(call, element, type->size);
}

void ndi_pass_index(ndi_call *call, int rank, const int64_t *at) {
    add_slot(call, NDI_SLOT_INDEX, NULL, rank);
    add_arg(call, at, list_bytes(rank));
}

void ndi_pass_pointer(ndi_call *call, const nd_type *type, const void *const *pointer) {
    add_slot(call, NDI_SLOT_POINTER, type, 0);
    add_arg(call, pointer, sizeof *pointer);
}

void ndi_pass_constant(ndi_call *call, int value) {
    add_slot(call, NDI_SLOT_CONSTANT, NULL, value);
}

void ndi_pass_faults(ndi_call *call, const ndi_operand *record) {
    add_slot(call, NDI_SLOT_FAULTS, NULL, 0);
    call->operands[call->operand_count] = *record;
    add_arg(call, &call->operands[call->operand_count++].layout.data, sizeof(void *));
}
