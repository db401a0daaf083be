#include "jit/styles/hints.h"

#include "jit/reaches.h"
#include "jit/style.h"

enum { FEWEST_ITEMS = 1024, MOST_COMPONENTS = 32, REACH = 4 /* As in ndcuda/edges.cuh. */ };

static void add_components(ndi_slot *slot, const ndi_layout *layout) {
    const int last = layout->rank - 1;
    const int64_t count = layout->dim[last];
    if (count < 2 || count > MOST_COMPONENTS) return;
    slot->components = (unsigned)count & 63;
    slot->is_interleaved =
        layout->stride[last] == layout->size && layout->stride[last - 1] == count * layout->size;
    if (!slot->is_interleaved) return;
    ndi_layout elements = *layout;
    elements.rank--, elements.size *= count;
    slot->alignment = (uint8_t)ndi_alignment_of(&elements);
}

static bool covers(const ndi_layout *layout, int rank, const int64_t *dim) {
    bool is_enough = layout->rank >= rank && ndi_count(layout) > 0;
    for (int axis = 0; axis < rank && is_enough; axis++)
        is_enough = layout->dim[axis] >= ndi_max(dim[axis], REACH);
    return is_enough;
}

void ndi_add_hints(const ndi_program *program, ndi_call *call, const int64_t *dim) {
    ndi_signature *signature = &call->signature;
    const int rank = (uint8_t)signature->rank;
    bool is_small = true;
    for (int axis = 0; axis < rank; axis++) is_small &= dim[axis] < NDI_SMALL_INDEX;
    signature->has_int_index = is_small && !signature->device->backend->traits.takes_grids;
    if (program->checked || program->debug || ndi_product(rank, dim) < FEWEST_ITEMS) return;
    const ndi_operand *view = call->operands;
    for (ndi_slot *slot = signature->slots; slot < signature->slots + signature->count; slot++) {
        if (slot->kind != NDI_SLOT_VIEW) continue;
        const ndi_layout *layout = &view++->layout;
        if (layout->rank == rank + 1) add_components(slot, layout);
        slot->covers = (program->may_call_at || ndi_settles_contains(program, signature)) &&
                       is_small && covers(layout, rank, dim);
    }
}

bool ndi_settles_contains(const ndi_program *program, const ndi_signature *signature) {
    return signature->style->print_source && program->calls_contains;
}

bool ndi_uses_vicinity(const ndi_program *program, const ndi_signature *signature) {
    for (int i = 0; i < signature->count; i++)
        if (signature->slots[i].covers)
            return ndi_calls_at(program) || ndi_settles_contains(program, signature);
    return false;
}
