#include "grad/parts.h"

#include "core/error.h"
#include "core/grid_type.h"
#include "core/overlap.h"

unsigned ndi_makeup_of(const nd_type *type) {
    if (ndi_is_grid(type)) return (type - ndi_grid_types < 2 ? NDI_F32 : NDI_F64) | NDI_NO_FLOAT;
    type = ndi_innermost(type);
    if (type->kind == NDI_FLOAT || type->kind == NDI_COMPLEX)
        return type == nd_f16 ? NDI_F16 : type == nd_bf16 ? NDI_BF16 : (unsigned)type->alignment;
    unsigned makeup = 0;
    size_t covered = 0;
    for (int i = 0; i < type->member_count; i++)
        makeup |= ndi_makeup_of(type->members[i].type), covered += type->members[i].size;
    return covered < (size_t)type->size ? makeup | NDI_NO_FLOAT : makeup;
}

bool ndi_has_complex(const nd_type *type) {
    type = ndi_innermost(type);
    for (int i = 0; i < type->member_count; i++)
        if (ndi_has_complex(type->members[i].type)) return true;
    return type->kind == NDI_COMPLEX;
}

const nd_type *ndi_shaped_like(const nd_type *type, const nd_type *scalar) {
    if (!type->component) return scalar;
    return type->kind == NDI_MATRIX
               ? nd_matrix(scalar, type->rows, type->columns)
               : nd_vector(ndi_shaped_like(type->component, scalar), type->rows);
}

const nd_type *ndi_float_for(unsigned makeup, bool is_complex) {
    if (makeup & NDI_F64) return is_complex ? nd_c128 : nd_f64;
    return is_complex ? nd_c64 : nd_f32;
}

static nd_view recast(const nd_view *view, const nd_type *type, ndi_layout *layout) {
    layout->size = type->size;
    nd_view result = ndi_derive(view, layout);
    result.type = type;
    result.flags_ &= ~(uint64_t)NDI_CONST;
    return result;
}

static nd_view refuse_axis(const nd_view *view) {
    return ndi_failed_view(
        ndi_fail(ND_ERR_EXTENT, "the derivative for extent %s of %s would need more than %d axes",
                 NDI_SHOW(view->extent), view->type->name, ND_MAX_RANK));
}

nd_view ndi_scalars_of(nd_view view) {
    if (view.status) return view;
    ndi_layout layout = ndi_layout_of(&view);
    const nd_type *part = ndi_innermost(view.type);
    if (part != view.type && layout.rank == ND_MAX_RANK) return refuse_axis(&view);
    if (part != view.type) ndi_append_axis(&layout, ndi_part_count(view.type), part->size);
    return recast(&view, part, &layout);
}

nd_view ndi_real_of(nd_view view) {
    if (view.status || view.type->kind != NDI_COMPLEX) return view;
    ndi_layout layout = ndi_layout_of(&view);
    return recast(&view, view.type == nd_c64 ? nd_f32 : nd_f64, &layout);
}

nd_view ndi_member_of(nd_view view, int member) {
    if (view.status) return view;
    ndi_layout layout = ndi_layout_of(&view);
    layout.data += view.type->members[member].offset;
    return recast(&view, view.type->members[member].type, &layout);
}

nd_view ndi_range_of(nd_view view, int axis, int64_t start, int64_t count) {
    if (view.status) return view;
    ndi_layout layout = ndi_layout_of(&view);
    ndi_narrow_axis(&layout, axis, start, count);
    return recast(&view, view.type, &layout);
}

nd_view ndi_with_axis(nd_view view, int axis) {
    if (view.status) return view;
    if (view.extent.rank == ND_MAX_RANK) return refuse_axis(&view);
    ndi_layout layout = ndi_layout_of(&view);
    ndi_pad_axes(&layout, axis, layout.rank + 1);
    return recast(&view, view.type, &layout);
}

nd_view ndi_stretched(nd_view view, const nd_extent *extent) {
    if (view.status) return view;
    ndi_layout layout = ndi_layout_of(&view);
    ndi_stretch(&layout, extent->rank, extent->dim);
    return recast(&view, view.type, &layout);
}

nd_status ndi_for_floats(nd_view view, nd_status (*visit)(nd_view floats, void *context),
                         void *context) {
    if (view.status || !ndi_holds_floats(view.type)) return view.status;
    ndi_layout layout = ndi_layout_of(&view);
    if (ndi_count(&layout) == 0) return ND_OK;
    for (int axis = 0; axis < layout.rank; axis++)
        if (layout.stride[axis] == 0) layout.dim[axis] = 1;
    ndi_sort_axes(1, &layout);
    ndi_merge_axes(1, &layout);
    view = recast(&view, view.type, &layout);
    if (ndi_is_grid(view.type) || view.type->kind == NDI_COMPLEX) {
        const nd_type *real = ndi_float_for(ndi_makeup_of(view.type), false);
        view.type = nd_vector(real, (int)(view.type->size / real->size));
        if (!view.type) return nd_last_status();
    }
    if (view.type->component) return ndi_for_floats(ndi_scalars_of(view), visit, context);
    if (view.type->kind != NDI_STRUCT) return visit(view, context);
    nd_status status = ND_OK;
    for (int i = 0; i < view.type->member_count && !status; i++)
        status = ndi_for_floats(ndi_member_of(view, i), visit, context);
    return status;
}

/* Sorts and merges the axes, and takes a last one that is dense into the element. */
static ndi_layout in_runs(ndi_layout layout) {
    for (int axis = 0; axis < layout.rank; axis++)
        if (layout.stride[axis] == 0) layout.dim[axis] = 1;
    ndi_sort_axes(1, &layout);
    ndi_merge_axes(1, &layout);
    while (layout.rank > 0 && layout.stride[layout.rank - 1] <= layout.size) {
        layout.rank--;
        layout.size += (layout.dim[layout.rank] - 1) * layout.stride[layout.rank];
    }
    return layout;
}

/* The position of a byte on each axis of `outer`, and then in its element. */
static void locate(const ndi_layout *outer, int64_t offset, int64_t *at) {
    for (int axis = 0; axis < outer->rank; axis++)
        at[axis] = offset / outer->stride[axis], offset %= outer->stride[axis];
    at[outer->rank] = offset;
}

/* A step along an axis of `inner` is a fixed move in `outer`, so only the extremes need a test. */
bool ndi_covers(const ndi_layout *outer, const ndi_layout *inner) {
    if (ndi_count(inner) == 0 || ndi_same_layout(outer, inner)) return true;
    ndi_span whole, part;
    ndi_span_of(outer, &whole), ndi_span_of(inner, &part);
    if (part.low < whole.low || part.high > whole.high) return false;
    const ndi_layout runs = in_runs(*outer);
    int64_t first[ND_MAX_RANK + 1], next[ND_MAX_RANK + 1];
    int64_t least[ND_MAX_RANK + 1], most[ND_MAX_RANK + 1];
    locate(&runs, inner->data - runs.data, first);
    for (int k = 0; k <= runs.rank; k++) least[k] = most[k] = first[k];
    for (int axis = 0; axis < inner->rank; axis++) {
        if (inner->dim[axis] == 1) continue;
        locate(&runs, inner->data - runs.data + inner->stride[axis], next);
        for (int k = 0; k <= runs.rank; k++)
            *(next[k] < first[k] ? &least[k] : &most[k]) +=
                (next[k] - first[k]) * (inner->dim[axis] - 1);
    }
    for (int k = 0; k < runs.rank; k++)
        if (least[k] < 0 || most[k] >= runs.dim[k]) return false;
    return least[runs.rank] >= 0 && most[runs.rank] + inner->size <= runs.size;
}

bool ndi_views_overlap(const nd_view *a, const nd_view *b) {
    const ndi_layout first = ndi_layout_of(a), second = ndi_layout_of(b);
    return a->storage_ == b->storage_ && ndi_may_overlap(&first, &second);
}

int64_t ndi_floats_in(const nd_type *type) {
    const nd_type *part = ndi_innermost(type);
    int64_t count = part->kind == NDI_COMPLEX ? 2 : part == nd_f32 || part == nd_f64;
    for (int i = 0; i < part->member_count; i++) count += ndi_floats_in(part->members[i].type);
    return count * ndi_part_count(type);
}
