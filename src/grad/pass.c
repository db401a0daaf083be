#include "grad/pass.h"

#include "core/error.h"
#include "core/handle.h"
#include "core/overlap.h"

int ndi_int_at(const ndi_step *step, int i) {
    int number;
    memcpy(&number, step->arguments[i].arg.as.bytes, sizeof number);
    return number;
}

/* ---- Values and gradients */

static ndi_operand all_of(const ndi_place *place) {
    const nd_view bytes = ndi_bytes_of(place);
    return (ndi_operand){ndi_layout_of(&bytes), nd_u8, place->held, place->queue, false};
}

/* A storage that is held may have been freed, so it gets another handle for the pass. */
static nd_status borrow_values(ndi_place *place) {
    if (place->copy.array.type) {
        place->values = place->copy;
        place->values.array.flags_ = 0;
        return ND_OK;
    }
    const ndi_operand bytes = all_of(place);
    const nd_status status = ndi_before(place->queue, 1, &bytes);
    if (status) return status;
    const nd_array alias =
        ndi_adopt(place->queue, nd_u8, &bytes.layout, &(ndi_foreign){.kind = ND_DEVICE});
    if (!alias.status) place->values = (ndi_twin){alias, 0};
    return alias.status;
}

static void drop_values(ndi_place *place) {
    if (place->values.array.type && !place->has_own_values && place->held) {
        const ndi_operand bytes = all_of(place);
        ndi_after(place->queue, 1, &bytes);
    }
    ndi_drop(&place->values.array);
    place->has_own_values = false;
}

nd_view ndi_values_at(ndi_pass *pass, int i) {
    ndi_place *place = pass->step->arguments[i].place;
    if (!place->values.array.type) NDI_DO(pass, borrow_values(place));
    return pass->status ? ndi_failed_view(pass->status)
                        : ndi_in_twin(&place->values, *ndi_given(pass, i));
}

/* Then the values that it has kept can be used where they are. */
static bool is_all_of(const ndi_place *place, const ndi_change *change) {
    const ndi_layout where = ndi_layout_of(&change->where);
    return !change->places.type && ndi_is_packed(&where) && place->span.low % 16 == 0 &&
           (uintptr_t)ndi_bytes(&where) == place->span.high - place->span.low;
}

void ndi_undo(ndi_pass *pass, const ndi_change *change) {
    ndi_place *place = change->place;
    if (is_all_of(place, change)) {
        drop_values(place);
        place->values = (ndi_twin){change->values,
                                   (intptr_t)change->values.data_ - (intptr_t)change->where.data_};
        place->values.array.flags_ = 0;
        return;
    }
    if (!place->values.array.type) NDI_DO(pass, borrow_values(place));
    if (!place->has_own_values && !pass->status) {
        ndi_twin own = {0};
        pass->status = ndi_copy_twin(place->queue, place->span,
                                     ndi_in_twin(&place->values, ndi_bytes_of(place)), &own);
        drop_values(place);
        place->values = own, place->has_own_values = true;
    }
    NDI_DO(pass, ndi_undo_change(place->queue, change, &place->values));
}

nd_view ndi_gradient_in(ndi_pass *pass, ndi_place *place, const nd_view *view) {
    if (!place->gradient.array.type)
        NDI_DO(pass, ndi_make_twin(place->queue, place->span, true, &place->gradient));
    return pass->status ? ndi_failed_view(pass->status) : ndi_in_twin(&place->gradient, *view);
}

nd_view ndi_gradient_at(ndi_pass *pass, int i) {
    return ndi_gradient_in(pass, pass->step->arguments[i].place, ndi_given(pass, i));
}

void ndi_leave_place(ndi_place *place) {
    drop_values(place);
    if (!place->is_input) ndi_drop(&place->gradient.array);
}

/* ---- Scratch */

nd_view ndi_scratch(ndi_pass *pass, const nd_type *type, nd_extent extent, bool is_zeroed) {
    if (pass->status) return ndi_failed_view(pass->status);
    nd_array array = ndi_make_array(pass->tape->queue, type, &extent, is_zeroed);
    pass->status = array.status;
    ndi_append(&pass->scratch, &array, sizeof array);
    if (pass->scratch.failed) ndi_drop(&array), pass->status = ndi_out_of_memory();
    return pass->status ? ndi_failed_view(pass->status) : array;
}

nd_view ndi_scratch_like(ndi_pass *pass, nd_view view, const nd_type *type, bool is_zeroed) {
    if (NDI_DO(pass, view.status)) return ndi_failed_view(pass->status);
    return ndi_scratch(pass, type ? ndi_shaped_like(view.type, type) : view.type, view.extent,
                       is_zeroed);
}

nd_view ndi_converted(ndi_pass *pass, nd_view view, const nd_type *type) {
    const nd_view copy = ndi_scratch_like(pass, view, type, false);
    NDI_DO(pass, copy.type == view.type ? nd_copy(copy, view) : nd_eval(copy, "a", view));
    return pass->status ? ndi_failed_view(pass->status) : copy;
}

void ndi_free_scratch(ndi_pass *pass) {
    NDI_FOR_ALL(nd_array, each, pass->scratch) ndi_drop(each);
    pass->scratch.size = 0;
}

/* ---- Adding */

/* `to` has the extent of `from`, and both hold scalars. */
static void add_scalars(ndi_pass *pass, nd_view to, nd_view from) {
    const ndi_layout layout = ndi_layout_of(&to);
    nd_extent distinct = to.extent;
    int shortest = -1;
    bool repeats = false;
    for (int axis = 0; axis < layout.rank; axis++) {
        if (layout.dim[axis] == 1) continue;
        if (layout.stride[axis] == 0) distinct.dim[axis] = 1, repeats = true;
        if (shortest < 0 || layout.dim[axis] < layout.dim[shortest]) shortest = axis;
    }
    if (repeats) {
        const nd_view sums =
            ndi_scratch(pass, ndi_float_for(ndi_makeup_of(from.type), ndi_is_complex(from.type)),
                        distinct, false);
        to.extent = distinct;
        if (!NDI_DO(pass, nd_reduce(sums, ND_SUM, from))) ndi_accumulate(pass, to, sums);
    } else if (ndi_may_overlap_itself(&layout)) {
        for (int64_t k = 0; k < layout.dim[shortest] && !pass->status; k++)
            ndi_accumulate(pass, ndi_range_of(to, shortest, k, 1),
                           ndi_range_of(from, shortest, k, 1));
    } else {
        NDI_DO(pass, nd_eval(to, "a + b", to, from));
    }
}

void ndi_accumulate(ndi_pass *pass, nd_view to, nd_view from) {
    if (NDI_DO(pass, to.status ? to.status : from.status) || !ndi_holds_floats(to.type) ||
        !ndi_holds_floats(from.type))
        return;
    to = ndi_stretched(to, &from.extent);
    ndi_layout both[] = {ndi_layout_of(&to), ndi_layout_of(&from)};
    if (ndi_count(both) == 0) return;
    ndi_sort_axes(2, both);
    ndi_merge_axes(2, both);
    to = ndi_derive(&to, &both[0]), from = ndi_derive(&from, &both[1]);
    if (to.type->component)
        ndi_accumulate(pass, ndi_scalars_of(to), ndi_scalars_of(from));
    else if (to.type->kind != NDI_STRUCT)
        add_scalars(pass, to, ndi_is_complex(to.type) ? from : ndi_real_of(from));
    for (int i = 0; i < to.type->member_count; i++)
        ndi_accumulate(pass, ndi_member_of(to, i), ndi_member_of(from, i));
}

void ndi_pass_on(ndi_pass *pass, int i, nd_view from) {
    if (ndi_is_active(pass, i)) ndi_accumulate(pass, ndi_gradient_at(pass, i), from);
}
