/* Views that pick or reorder elements. Those that regroup them are in reshape.c. */
#include "core/view.h"

#include "core/error.h"
#include "core/handle.h"

#include <inttypes.h>

#define refuse(...) ndi_failed_view(ndi_fail(__VA_ARGS__))

nd_status ndi_check_view(const nd_view *view) {
    if (view->status) return view->status;
    if (!view->storage_ || !view->type)
        return ndi_fail(ND_ERR_ARGUMENT, "a view is zeroed: it was never given an array");
    if (!ndi_handle_is_live(view->storage_))
        return ndi_fail(ND_ERR_FREED, "the array behind a view of extent %s has been freed",
                        NDI_SHOW(view->extent));
    return ndi_check_extent(&view->extent, view->type->size);
}

nd_status ndi_check_axis(int rank, int axis) {
    if (axis >= 0 && axis < rank) return ND_OK;
    if (rank == 0) return ndi_fail(ND_ERR_ARGUMENT, "a rank-0 view has no axis %d", axis);
    return ndi_fail(ND_ERR_ARGUMENT, "axis %d is outside a rank-%d view (want 0 to %d)", axis, rank,
                    rank - 1);
}

nd_view ndi_derive(const nd_view *view, const ndi_layout *layout) {
    nd_view result = *view;
    result.flags_ &= ~(uint64_t)NDI_OWNER;
    result.extent.rank = layout->rank;
    memcpy(result.extent.dim, layout->dim, sizeof layout->dim);
    memcpy(result.stride, layout->stride, sizeof layout->stride);
    result.data_ = layout->data;
    return result;
}

static nd_status check_view_axis(const nd_view *view, int axis) {
    nd_status status = ndi_check_view(view);
    return status ? status : ndi_check_axis(view->extent.rank, axis);
}

nd_view nd_section(nd_view view, nd_index origin, nd_extent extent) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (!status) status = ndi_check_rank(extent.rank);
    if (status) return ndi_failed_view(status);
    if (origin.rank != view.extent.rank || extent.rank != view.extent.rank)
        return refuse(ND_ERR_EXTENT,
                      "origin %s and extent %s must both have the rank of the view's extent %s",
                      NDI_SHOW_INDEX(origin), NDI_SHOW(extent), NDI_SHOW(view.extent));
    ndi_layout layout = ndi_layout_of(&view);
    for (int axis = 0; axis < layout.rank; axis++) {
        int64_t start = origin.at[axis], count = extent.dim[axis], size = layout.dim[axis];
        if (count < 0 && count != ND_REST)
            return refuse(ND_ERR_EXTENT,
                          "extent %s has a negative size (ND_REST runs to the end of an axis)",
                          NDI_SHOW(extent));
        if (start < 0 || start > size || count > size - start)
            return refuse(ND_ERR_BOUNDS,
                          "a section of extent %s at %s leaves the view's extent %s on axis %d",
                          NDI_SHOW(extent), NDI_SHOW_INDEX(origin), NDI_SHOW(view.extent), axis);
        ndi_narrow_axis(&layout, axis, start, count == ND_REST ? size - start : count);
    }
    return ndi_derive(&view, &layout);
}

nd_view nd_project(nd_view view, int axis, int64_t at) {
    NDI_ENTER(__func__);
    nd_status status = check_view_axis(&view, axis);
    if (status) return ndi_failed_view(status);
    if (at < 0 || at >= view.extent.dim[axis])
        return refuse(ND_ERR_BOUNDS, "position %" PRId64 " is outside axis %d of extent %s", at,
                      axis, NDI_SHOW(view.extent));
    ndi_layout layout = ndi_layout_of(&view);
    ndi_narrow_axis(&layout, axis, at, 1);
    ndi_drop_axis(&layout, axis);
    return ndi_derive(&view, &layout);
}

static nd_view slice(const nd_view *view, int axis, int64_t start, int64_t count, int64_t step) {
    ndi_layout layout = ndi_layout_of(view);
    int64_t size = layout.dim[axis], stride = 0;
    if (step == 0) return refuse(ND_ERR_ARGUMENT, "the step is 0 (nd_broadcast repeats elements)");
    if (__builtin_mul_overflow(layout.stride[axis], step, &stride) || stride == INT64_MIN)
        return refuse(ND_ERR_ARGUMENT,
                      "step %" PRId64 " times stride %" PRId64 " overflows 64 bits", step,
                      layout.stride[axis]);
    if (count < 0 && count != ND_REST)
        return refuse(ND_ERR_EXTENT, "count %" PRId64 " is negative (ND_REST takes all that fit)",
                      count);
    int64_t fit = 0;
    if (start >= 0 && start < size)
        fit = 1 + (step > 0 ? (size - 1 - start) / step : -(start / step));
    if (start < (step > 0 ? 0 : -1) || start > size || count > fit ||
        (count == ND_REST && step < 0 && start == size && size > 0))
        return refuse(ND_ERR_BOUNDS,
                      "%s positions from %" PRId64 " in steps of %" PRId64
                      " leave axis %d of extent %s",
                      ndi_show(1, &count).text, start, step, axis, NDI_SHOW(view->extent));
    ndi_narrow_axis(&layout, axis, start, count == ND_REST ? fit : count);
    layout.stride[axis] = stride;
    return ndi_derive(view, &layout);
}

nd_view nd_slice(nd_view view, int axis, int64_t start, int64_t count, int64_t step) {
    NDI_ENTER(__func__);
    nd_status status = check_view_axis(&view, axis);
    return status ? ndi_failed_view(status) : slice(&view, axis, start, count, step);
}

nd_view nd_flip(nd_view view, int axis) {
    NDI_ENTER(__func__);
    nd_status status = check_view_axis(&view, axis);
    if (status) return ndi_failed_view(status);
    return slice(&view, axis, view.extent.dim[axis] - 1, view.extent.dim[axis], -1);
}

static nd_view permute(const nd_view *view, const nd_index *axes) {
    ndi_layout layout = ndi_layout_of(view);
    unsigned taken = 0;
    for (int k = 0; k < layout.rank && axes->rank == layout.rank; k++) {
        int64_t source = axes->at[k];
        if (source < 0 || source >= layout.rank) break;
        taken |= 1U << source;
        layout.dim[k] = view->extent.dim[source];
        layout.stride[k] = view->stride[source];
    }
    if (axes->rank != layout.rank || taken != (1U << layout.rank) - 1)
        return refuse(ND_ERR_ARGUMENT, "axes %s must name each axis of a rank-%d view once",
                      NDI_SHOW_INDEX(*axes), layout.rank);
    return ndi_derive(view, &layout);
}

nd_view nd_permute(nd_view view, nd_index axes) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    return status ? ndi_failed_view(status) : permute(&view, &axes);
}

nd_view nd_transpose(nd_view view) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (status) return ndi_failed_view(status);
    nd_index axes = {.rank = view.extent.rank};
    for (int k = 0; k < axes.rank; k++) axes.at[k] = axes.rank - 1 - k;
    return permute(&view, &axes);
}

nd_view nd_broadcast(nd_view view, nd_extent extent) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (!status) status = ndi_check_extent(&extent, view.type->size);
    if (status) return ndi_failed_view(status);
    ndi_layout layout = ndi_layout_of(&view);
    if (!ndi_stretch(&layout, extent.rank, extent.dim))
        return refuse(
            ND_ERR_EXTENT,
            "extent %s does not broadcast to %s (from the last axis, each size must match or be 1)",
            NDI_SHOW(view.extent), NDI_SHOW(extent));
    view.flags_ |= NDI_CONST;
    return ndi_derive(&view, &layout);
}

nd_view nd_diagonal(nd_view view, int axis1, int axis2) {
    NDI_ENTER(__func__);
    nd_status status = check_view_axis(&view, axis1);
    if (!status) status = ndi_check_axis(view.extent.rank, axis2);
    if (status) return ndi_failed_view(status);
    if (axis1 == axis2) return refuse(ND_ERR_ARGUMENT, "both axes are %d (want two)", axis1);
    ndi_layout layout = ndi_layout_of(&view);
    const int64_t size = ndi_min(layout.dim[axis1], layout.dim[axis2]);
    int64_t stride = layout.stride[axis2];
    if (size > 1 && __builtin_add_overflow(layout.stride[axis1], stride, &stride))
        return refuse(ND_ERR_ARGUMENT, "the strides of axes %d and %d overflow 64 bits together",
                      axis1, axis2);
    ndi_drop_axis(&layout, axis1 > axis2 ? axis1 : axis2);
    ndi_drop_axis(&layout, axis1 > axis2 ? axis2 : axis1);
    ndi_append_axis(&layout, size, stride);
    return ndi_derive(&view, &layout);
}

nd_view nd_windows(nd_view view, nd_extent window) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (!status) status = ndi_check_extent(&window, 1);
    if (status) return ndi_failed_view(status);
    ndi_layout layout = ndi_layout_of(&view);
    if (layout.rank + window.rank > ND_MAX_RANK)
        return refuse(ND_ERR_EXTENT, "windows of %s would give extent %s more than %d axes",
                      NDI_SHOW(window), NDI_SHOW(layout), ND_MAX_RANK);
    for (int k = 0, axis = layout.rank - window.rank; k < window.rank; k++, axis++) {
        if (axis < 0 || window.dim[k] > layout.dim[axis] ||
            layout.dim[axis] - window.dim[k] == INT64_MAX)
            return refuse(ND_ERR_EXTENT, "a window of %s does not fit the last axes of extent %s",
                          NDI_SHOW(window), NDI_SHOW(view.extent));
        layout.dim[axis] -= window.dim[k] - 1;
        ndi_append_axis(&layout, window.dim[k], layout.stride[axis]);
    }
    view.flags_ |= NDI_CONST;
    view = ndi_derive(&view, &layout);
    status = ndi_check_extent(&view.extent, layout.size);
    return status ? ndi_failed_view(status) : view;
}

nd_view nd_const(nd_view view) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    view.flags_ = NDI_CONST | (view.flags_ & NDI_RETYPED);
    return status ? ndi_failed_view(status) : view;
}

int64_t nd_size(nd_view view) {
    NDI_ENTER(__func__);
    return ndi_check_view(&view) ? -1 : ndi_product(view.extent.rank, view.extent.dim);
}

bool nd_is_const(nd_view view) { return view.flags_ & NDI_CONST; }

bool nd_is_contiguous(nd_view view) {
    NDI_ENTER(__func__);
    if (ndi_check_view(&view)) return false;
    ndi_layout layout = ndi_layout_of(&view);
    return ndi_is_packed(&layout);
}
