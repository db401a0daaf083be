#include "grad/reversal.h"

#include "core/error.h"
#include "core/grid_type.h"
#include "core/overlap.h"
#include "grad/parts.h"
#include "grad/sinks.h"
#include "grad/styles.h"

void ndi_reverser_free(ndi_reverser *own) {
    ndi_drop(&own->pending);
    ndi_drop(&own->report);
}

ndi_reversal *ndi_start_reversal(ndi_reverser *shared) {
    ndi_reversal *own = calloc(1, sizeof *own);
    shared->has_changed_nothing = true;
    if (own) own->shared = shared, own->queue = shared->queue, own->count = NDI_OWN_SLOTS;
    return own;
}

void ndi_add_to_reversal(ndi_reversal *own, const nd_arg *arg, const ndi_operand *view,
                         bool is_active, char *gradient) {
    own->active |= (uint32_t)is_active << (own->count - NDI_OWN_SLOTS);
    own->job.sinks[own->count].gradient = is_active ? gradient : NULL;
    if (arg->kind == ND_ARG_VIEW) own->views[own->count] = *view;
    own->args[own->count++] = *arg;
}

void ndi_add_given(ndi_reversal *own, const ndi_reversed *given, int i, const nd_arg *arg,
                   const ndi_operand *view) {
    const bool is_active = i < given->count && given->active >> i & 1;
    ndi_add_to_reversal(own, arg, view, is_active,
                        is_active && given->gradients ? given->gradients[i] : NULL);
}

bool ndi_is_lifted(const ndi_operand *view) {
    return view->type && !ndi_is_grid(view->type) &&
           ndi_makeup_of(view->type) & (NDI_F32 | NDI_F64);
}

static bool conflict(const void *views, int a, int b) {
    const ndi_operand *first = (const ndi_operand *)views + a,
                      *second = (const ndi_operand *)views + b;
    return (first->writes || second->writes) && ndi_may_overlap(&first->layout, &second->layout);
}

bool ndi_is_shared(const ndi_reversal *own, int slot) {
    for (int i = 0; i < own->count; i++)
        if (i != slot && own->leaders[i] == own->leaders[slot]) return true;
    return false;
}

/* Whether the two would overlap in the same way as active numbers. */
static bool widen_alike(const ndi_operand *view, const ndi_operand *leader, ndi_span whole) {
    if (!ndi_is_lifted(view) && !ndi_is_lifted(leader)) return true;
    if (ndi_is_all_one_float(view->type))
        return ndi_makeup_of(view->type) == ndi_makeup_of(leader->type);
    bool fits = view->type == leader->type &&
                ((uintptr_t)view->layout.data - whole.low) % (uintptr_t)view->layout.size == 0;
    for (int axis = 0; axis < view->layout.rank; axis++)
        fits &= view->layout.stride[axis] % view->layout.size == 0;
    return fits;
}

nd_status ndi_group_views(ndi_reversal *own) {
    ndi_span spans[NDI_MAX_SLOTS] = {{0}};
    for (int i = 0; i < own->count; i++)
        if (own->views[i].storage) ndi_span_of(&own->views[i].layout, &spans[i]);
    ndi_group(own->count, spans, conflict, own->views, own->leaders, own->wholes);
    for (int i = 0; i < own->count; i++) {
        const ndi_operand *view = &own->views[i], *leader = &own->views[own->leaders[i]];
        if (ndi_is_shared(own, i) && !widen_alike(view, leader, own->wholes[own->leaders[i]]))
            return ndi_fail(ND_ERR_UNSUPPORTED,
                            "it may write to a view of %s that overlaps one of %s (pass one view "
                            "of those structs, or only their members)",
                            view->type->name, leader->type->name);
    }
    return ND_OK;
}

void ndi_drop_copies(ndi_reversal *own) {
    for (int i = 0; i < own->count; i++) ndi_drop(&own->copies[i].array);
}

nd_status ndi_copy_plain_views(ndi_reversal *own) {
    nd_status status = ND_OK;
    for (int i = 0; i < own->count && !status; i++) {
        const ndi_operand *view = &own->views[i];
        const int leader = own->leaders[i];
        own->passed[i] = *view;
        if (!view->storage || ndi_is_lifted(view) || !(view->writes || ndi_is_shared(own, i)))
            continue;
        const nd_view bytes =
            ndi_bytes_in(view->storage->owner.storage_, own->wholes[leader], own->queue);
        if (leader == i) status = ndi_copy_twin(own->queue, own->wholes[i], bytes, &own->copies[i]);
        own->passed[i].layout.data =
            ndi_in_twin(&own->copies[leader], (nd_view){.data_ = view->layout.data}).data_;
    }
    return status;
}

nd_status ndi_allocate_wide_views(ndi_reversal *own) {
    for (int i = 0; i < own->count; i++) {
        if (!ndi_is_lifted(&own->views[i])) continue;
        const ndi_span whole = own->wholes[own->leaders[i]];
        ndi_layout layout = own->views[i].layout;
        for (int axis = 0; axis < layout.rank; axis++)
            if (layout.stride[axis] == 0) layout.dim[axis] = 1;
        const bool shares = ndi_is_shared(own, i);
        const int64_t bytes = shares ? (int64_t)(whole.high - whole.low) : ndi_bytes(&layout);
        nd_array *copy = &own->copies[own->leaders[i]].array;
        if (own->leaders[i] == i)
            *copy = ndi_make_array(own->queue, nd_u8, &ND_EXTENT(NDK_WIDENING, bytes), false);
        if (copy->status) return copy->status;
        own->job.sinks[i].wide = copy->data_;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        own->job.sinks[i].shared = shares ? (const char *)whole.low : NULL;
    }
    return ND_OK;
}
