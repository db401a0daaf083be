/* Views that regroup the same bytes under another extent or element type. */
#include "core/error.h"
#include "core/view.h"

#include <inttypes.h>

#define refuse(...) ndi_failed_view(ndi_fail(__VA_ARGS__))
#define INVALID "Invalid view creation: "

/* Replaces an ND_REST by the size that makes the extent hold all of `source`. */
static nd_status resolve_rest(nd_extent *extent, const ndi_layout *source) {
    nd_status status = ndi_check_rank(extent->rank);
    if (status) return status;
    nd_extent known = *extent;
    int rest = -1;
    int64_t bytes = source->size;
    for (int axis = 0; axis < known.rank; axis++) {
        if (known.dim[axis] == ND_REST && rest < 0) {
            rest = axis;
            known.dim[axis] = 1;
        }
        if (known.dim[axis] < 0)
            return ndi_fail(ND_ERR_VIEW,
                            INVALID "the sizes in %s must be 0 or more, except for one ND_REST",
                            NDI_SHOW(*extent));
        if (__builtin_mul_overflow(bytes, ndi_max(known.dim[axis], 1), &bytes))
            return ndi_fail(ND_ERR_VIEW, INVALID "extent %s overflows a 64-bit size",
                            NDI_SHOW(*extent));
    }
    if (rest < 0) return ND_OK;
    int64_t others = ndi_product(known.rank, known.dim), count = ndi_count(source);
    if (others == 0 || count % others)
        return ndi_fail(ND_ERR_VIEW, INVALID "%" PRId64 " elements do not divide into extent %s",
                        count, NDI_SHOW(*extent));
    extent->dim[rest] = count / others;
    return ND_OK;
}

/* Gives `result` strides by cutting each merged axis of `source` into whole axes of its own. */
static bool split_axes(ndi_layout source, ndi_layout *result) {
    ndi_merge_axes(1, &source);
    int from = source.rank - 1;
    int64_t used = 1; /* The part of axis `from` that inner axes of the result cover. */
    for (int axis = result->rank - 1; axis >= 0 && from >= 0; axis--) {
        result->stride[axis] = source.stride[from] * used;
        used *= result->dim[axis];
        if (used > source.dim[from]) return false;
        if (used == source.dim[from]) {
            from--;
            used = 1;
        }
    }
    return true;
}

nd_view nd_view_as(nd_view view, nd_extent extent) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (status) return ndi_failed_view(status);
    ndi_layout source = ndi_layout_of(&view);
    status = resolve_rest(&extent, &source);
    if (status) return ndi_failed_view(status);

    ndi_layout result = ndi_packed(source.data, source.size, extent.rank, extent.dim);
    int64_t have = ndi_count(&source), want = ndi_count(&result);
    bool packed = ndi_is_packed(&source);
    if (want > have || (want < have && !packed && source.rank != 1))
        return refuse(
            ND_ERR_VIEW,
            INVALID "extent %s has %" PRId64 " elements, but the %ssource %s has %" PRId64,
            NDI_SHOW(extent), want, packed ? "" : "non-contiguous ", NDI_SHOW(source), have);
    if (!packed && want > 0 && !split_axes(source, &result))
        return refuse(
            ND_ERR_VIEW,
            INVALID
            "extent %s with strides %s cannot be seen as %s without a copy (nd_clone it first)",
            NDI_SHOW(source), ndi_show(source.rank, source.stride).text, NDI_SHOW(extent));
    return ndi_derive(&view, &result);
}

static nd_view retype(const nd_view *view, const nd_type *type, ndi_layout *layout) {
    layout->size = type->size;
    nd_view result = ndi_derive(view, layout);
    result.type = type;
    return result;
}

static nd_status check_view_and_type(const nd_view *view, const nd_type *type) {
    nd_status status = ndi_check_view(view);
    return status ? status : ndi_check_type(type);
}

nd_view nd_reinterpret_as(nd_view view, const nd_type *type) {
    NDI_ENTER(__func__);
    nd_status status = check_view_and_type(&view, type);
    if (status) return ndi_failed_view(status);
    ndi_layout source = ndi_layout_of(&view);
    int64_t bytes = ndi_bytes(&source), count = bytes / type->size;
    if (!ndi_is_packed(&source))
        return refuse(ND_ERR_VIEW,
                      INVALID "extent %s with strides %s is not contiguous (nd_clone it first)",
                      NDI_SHOW(source), ndi_show(source.rank, source.stride).text);
    if (bytes % type->size)
        return refuse(ND_ERR_VIEW,
                      INVALID "a size of %" PRId64
                              " bytes does not divide into %s elements of %" PRId64 " bytes",
                      bytes, type->name, type->size);
    if (count > 0 && (uintptr_t)source.data % (uintptr_t)type->alignment)
        return refuse(ND_ERR_VIEW, INVALID "address %p lacks the %" PRId64 "-byte alignment of %s",
                      (void *)source.data, type->alignment, type->name);
    ndi_layout result = ndi_packed(source.data, type->size, 1, &count);
    view.flags_ |= NDI_RETYPED;
    return retype(&view, type, &result);
}

nd_view nd_member(nd_view view, const char *name) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (status) return ndi_failed_view(status);
    if (!name) return refuse(ND_ERR_ARGUMENT, "the member's name is NULL");
    if (view.type->kind != NDI_STRUCT)
        return refuse(ND_ERR_TYPE, "%s is not a struct, so it has no member \"%s\"",
                      view.type->name, name);
    const nd_member_info *members = view.type->members;
    for (int i = 0; i < view.type->member_count; i++) {
        if (strcmp(members[i].name, name) != 0) continue;
        ndi_layout layout = ndi_layout_of(&view);
        if (ndi_count(&layout) > 0) layout.data += members[i].offset;
        return retype(&view, members[i].type, &layout);
    }
    char known[512] = "";
    for (int i = 0; i < view.type->member_count; i++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", members[i].name);
    }
    return refuse(ND_ERR_ARGUMENT, "%s has no member \"%s\" (it has %s)", view.type->name, name,
                  known);
}

static nd_view complex_part(const nd_view *view, int which) {
    nd_status status = ndi_check_view(view);
    if (status) return ndi_failed_view(status);
    if (view->type->kind != NDI_COMPLEX)
        return refuse(ND_ERR_TYPE, "the view holds %s (want c64 or c128%s)", view->type->name,
                      view->type->component ? "; nd_components makes components an axis" : "");
    const nd_type *part = view->type == nd_c64 ? nd_f32 : nd_f64;
    ndi_layout layout = ndi_layout_of(view);
    if (ndi_count(&layout) > 0) layout.data += which * part->size;
    return retype(view, part, &layout);
}

nd_view nd_real(nd_view view) {
    NDI_ENTER(__func__);
    return complex_part(&view, 0);
}

nd_view nd_imag(nd_view view) {
    NDI_ENTER(__func__);
    return complex_part(&view, 1);
}

nd_view nd_components(nd_view view) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&view);
    if (status) return ndi_failed_view(status);
    if (view.type->kind == NDI_STRUCT)
        return refuse(ND_ERR_TYPE, "the struct %s has members, not components (use nd_member)",
                      view.type->name);
    const nd_type *component = nd_type_component(view.type);
    nd_extent shape = nd_type_shape(view.type);
    ndi_layout layout = ndi_layout_of(&view);
    if (layout.rank + shape.rank > ND_MAX_RANK)
        return refuse(ND_ERR_EXTENT, "the components of %s would give extent %s more than %d axes",
                      view.type->name, NDI_SHOW(layout), ND_MAX_RANK);
    ndi_layout inner = ndi_packed(NULL, component->size, shape.rank, shape.dim);
    for (int axis = 0; axis < inner.rank; axis++) {
        layout.dim[layout.rank] = inner.dim[axis];
        layout.stride[layout.rank++] = inner.stride[axis];
    }
    return retype(&view, component, &layout);
}

/* Takes the trailing axes that make up one element of `type` off a layout of `have`. */
static nd_status absorb_axes(ndi_layout *layout, const nd_type *have, const nd_type *type) {
    if (ndi_types_match(have, type)) return ND_OK;
    if (!type->component)
        return ndi_fail(
            ND_ERR_TYPE,
            "%s elements cannot be made from %s (nd_reinterpret_as changes the meaning of bytes)",
            type->name, have->name);
    nd_status status = absorb_axes(layout, have, type->component);
    if (status) return status;
    nd_extent shape = nd_type_shape(type);
    ndi_layout inner = ndi_packed(NULL, type->component->size, shape.rank, shape.dim);
    for (int axis = inner.rank - 1; axis >= 0; axis--) {
        int last = layout->rank - 1;
        if (last < 0 || layout->dim[last] != inner.dim[axis])
            return ndi_fail(ND_ERR_VIEW, INVALID "the extent must end in %s to be seen as %s",
                            NDI_SHOW(shape), type->name);
        if (inner.dim[axis] > 1 && layout->stride[last] != inner.stride[axis] &&
            ndi_count(layout) > 0)
            return ndi_fail(ND_ERR_VIEW,
                            INVALID "the components of each %s are %" PRId64
                                    " bytes apart, not packed (nd_clone it first)",
                            type->name, layout->stride[last]);
        ndi_drop_axis(layout, last);
    }
    return ND_OK;
}

nd_view nd_as_elements(nd_view view, const nd_type *type) {
    NDI_ENTER(__func__);
    nd_status status = check_view_and_type(&view, type);
    if (status) return ndi_failed_view(status);
    ndi_layout layout = ndi_layout_of(&view);
    status = absorb_axes(&layout, view.type, type);
    return status ? ndi_failed_view(status) : retype(&view, type, &layout);
}
