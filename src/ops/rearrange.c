/* nd_concatenate, nd_roll, nd_pad and nd_fill_halo, which are made of copies. */
#include "core/overlap.h"
#include "jit/bundles/notes.h"
#include "ops/copy.h"
#include "ops/edge.h"
#include "ops/eval.h"
#include "ops/fill.h"
#include "ops/move.h"
#include "ops/reduce.h"
#include "ops/views.h"

static ndi_operand range_of(ndi_operand whole, int axis, int64_t start, int64_t count) {
    ndi_narrow_axis(&whole.layout, axis, start, count);
    return whole;
}

static ndi_operand flipped(ndi_operand whole, int axis) {
    ndi_reverse_axis(&whole.layout, axis);
    return whole;
}

/* What can be summed into a type can be stored in it. */
static nd_status check_types(const nd_type *to, const nd_type *from) {
    if (ndi_innermost(to)->kind == NDI_STRUCT || ndi_innermost(from)->kind == NDI_STRUCT)
        return ndi_check_same_type(to, from);
    return ndi_check_op(ND_SUM, to, from, 0);
}

static nd_view view_of(const ndi_operand *operand) {
    return ndi_derive(&(nd_view){.type = operand->type}, &operand->layout);
}

/* Replaces an open input by scratch, if it has another type or `is_in_the_way`. Only copies are
 * then left to do, and none can fail once another has changed the destination. */
static nd_status prepare(const ndi_operand *to, ndi_operand *input, bool is_in_the_way) {
    const bool converts = !ndi_types_match(to->type, input->type);
    if (!converts && !is_in_the_way) return ND_OK;
    ndi_operand own;
    nd_status status =
        ndi_open_scratch(to->queue, to->type, input->layout.rank, input->layout.dim, &own);
    if (!status) status = converts ? ndi_convert(&own, input) : ndi_copy(&own, input);
    if (!status && converts)
        status = NDI_NOTE(status, "eval", NDI_NOTED(view_of(&own), view_of(input)), .text = "a");
    ndi_close(input);
    *input = own;
    return status;
}

static nd_status put(const ndi_operand *to, const ndi_operand *from) {
    if (ndi_count(&to->layout) == 0 || ndi_same_layout(&to->layout, &from->layout)) return ND_OK;
    return ndi_copy_on(to->queue, to, from);
}

/* ---- Concatenating */

static nd_status check_parts(const ndi_operand *to, const ndi_operand *parts, int count, int axis) {
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        ndi_layout widened = parts[i].layout;
        widened.dim[axis] = to->layout.dim[axis];
        if (!ndi_same_extent(&widened, &to->layout))
            return ndi_fail(ND_ERR_EXTENT,
                            "part %d has extent %s and the destination %s (want them equal but on "
                            "axis %d)",
                            i, NDI_SHOW(parts[i].layout), NDI_SHOW(to->layout), axis);
        const nd_status status = check_types(to->type, parts[i].type);
        if (status) return status;
        total += ndi_min(parts[i].layout.dim[axis], INT64_MAX - total);
    }
    if (total == to->layout.dim[axis]) return ND_OK;
    return ndi_fail(ND_ERR_EXTENT,
                    "the parts add up to %lld on axis %d, but the destination has extent %s",
                    (long long)total, axis, NDI_SHOW(to->layout));
}

static nd_status concatenate(const ndi_operand *to, ndi_operand *parts, int count, int axis) {
    nd_status status = check_parts(to, parts, count, axis);
    for (int writes = 0; writes < 2; writes++) {
        int64_t start = 0;
        for (ndi_operand *part = parts; part < parts + count && !status; part++) {
            const ndi_operand place = range_of(*to, axis, start, part->layout.dim[axis]);
            start += part->layout.dim[axis];
            status = writes ? put(&place, part)
                            : prepare(to, part,
                                      !ndi_same_layout(&place.layout, &part->layout) &&
                                          ndi_may_overlap(&to->layout, &part->layout));
        }
    }
    return status;
}

nd_status nd_concatenate(nd_view to, const nd_view *parts, int count, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, axis), .more_count = count, .more_views = parts);
    if (to.status) return to.status;
    if (count < 0) return ndi_fail(ND_ERR_ARGUMENT, "the count of parts is %d", count);
    if (count > 0 && !parts) return ndi_fail(ND_ERR_ARGUMENT, "parts is NULL");
    for (int i = 0; i < count; i++)
        if (parts[i].status) return parts[i].status;
    ndi_operand *opened = calloc((size_t)count + 1, sizeof *opened);
    if (!opened) return ndi_out_of_memory();
    ndi_operand *target = opened + count;
    nd_status status = ndi_open(&to, NDI_WRITE, target);
    if (!status) status = ndi_check_axis(to.extent.rank, axis);
    for (int i = 0; i < count && !status; i++) {
        status = ndi_open(&parts[i], NDI_READ, &opened[i]);
        if (!status) status = ndi_check_device(target->queue, &opened[i]);
    }
    if (!status) status = concatenate(target, opened, count, axis);
    ndi_close_all(count, opened);
    ndi_close(target);
    free(opened);
    return status;
}

/* ---- Rolling */

/* Each axis that is shifted is cut in two. */
static nd_status roll(const ndi_operand *to, const ndi_operand *from, const nd_index *shift) {
    const ndi_layout *whole = &to->layout;
    nd_status status = ND_OK;
    for (unsigned box = 0; box < 1U << whole->rank && !status; box++) {
        ndi_operand target = *to, source = *from;
        for (int axis = 0; axis < whole->rank; axis++) {
            const int64_t size = whole->dim[axis], rest = shift->at[axis] % size,
                          wrapped = rest < 0 ? rest + size : rest;
            const bool wraps = box >> axis & 1;
            const int64_t count = wraps ? wrapped : size - wrapped;
            target = range_of(target, axis, wraps ? 0 : wrapped, count);
            source = range_of(source, axis, wraps ? size - wrapped : 0, count);
        }
        status = put(&target, &source);
    }
    return status;
}

nd_status nd_roll(nd_view to, nd_view from, nd_index shift) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, shift));
    ndi_views opened;
    ndi_operand *target = opened.at, *source = opened.at + 1;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, from);
    if (!status) status = ndi_check_same_extent(target, source);
    if (!status && shift.rank != to.extent.rank)
        status = ndi_fail(ND_ERR_EXTENT, "the shift %s must have a number for each axis of %s",
                          NDI_SHOW_INDEX(shift), NDI_SHOW(to.extent));
    if (!status) status = check_types(to.type, from.type);
    if (status || ndi_count(&target->layout) == 0) return ndi_close_views(&opened, status);
    status = prepare(target, source, ndi_may_overlap(&target->layout, &source->layout));
    return ndi_close_views(&opened, status ? status : roll(target, source, &shift));
}

/* ---- Padding */

/* Fills an axis on from its first `size` positions. What has been filled doubles with each copy. */
static nd_status extend(const ndi_operand *line, int axis, int64_t size, nd_edge edge,
                        const void *zero) {
    nd_status status = ND_OK;
    for (int64_t left; !status && (left = line->layout.dim[axis] - size) > 0; size += left) {
        if (edge == ND_EDGE_WRAP || edge == ND_EDGE_SYMMETRIC) left = ndi_min(left, size);
        const ndi_operand target = range_of(*line, axis, size, left);
        ndi_operand source = range_of(*line, axis, 0, size);
        if (edge == ND_EDGE_CLAMP || edge == ND_EDGE_SYMMETRIC) source = flipped(source, axis);
        if (edge == ND_EDGE_CLAMP) source.layout.stride[axis] = 0;
        source.layout.dim[axis] = left;
        status = edge == ND_EDGE_ZERO ? ndi_fill(&target, zero) : put(&target, &source);
    }
    return status;
}

static ndi_operand inside_of(ndi_operand whole, int axes, const nd_index *before,
                             const int64_t *dim) {
    for (int axis = 0; axis < axes; axis++)
        whole = range_of(whole, axis, before->at[axis], dim[axis]);
    return whole;
}

/* The last axis is padded first, so the copies for the others take whole rows. */
static nd_status pad(const ndi_operand *to, ndi_operand *from, const nd_index *before, nd_edge edge,
                     const void *zero) {
    if (ndi_count(&from->layout) == 0) return ndi_fill(to, zero);
    const int64_t *dim = from->layout.dim;
    const ndi_operand inside = inside_of(*to, to->layout.rank, before, dim);
    nd_status status = prepare(to, from,
                               !ndi_same_layout(&inside.layout, &from->layout) &&
                                   ndi_may_overlap(&inside.layout, &from->layout));
    if (!status) status = put(&inside, from);
    for (int axis = to->layout.rank - 1; axis >= 0 && !status; axis--) {
        const ndi_operand slab = inside_of(*to, axis, before, dim);
        const int64_t start = before->at[axis];
        const ndi_operand onwards = range_of(slab, axis, start, slab.layout.dim[axis] - start),
                          backwards = flipped(range_of(slab, axis, 0, start + dim[axis]), axis);
        status = extend(&onwards, axis, dim[axis], edge, zero);
        if (!status) status = extend(&backwards, axis, dim[axis], edge, zero);
    }
    return status;
}

static nd_status pad_with_zero(const ndi_operand *to, ndi_operand *from, const nd_index *before,
                               nd_edge edge) {
    void *zero = calloc(1, (size_t)to->type->size);
    const nd_status status = zero ? pad(to, from, before, edge, zero) : ndi_out_of_memory();
    free(zero);
    return status;
}

static nd_status check_padding(const ndi_layout *to, const ndi_layout *from, const nd_index *before,
                               nd_edge edge) {
    if (from->rank != to->rank || before->rank != to->rank)
        return ndi_fail(ND_ERR_EXTENT,
                        "the source %s and the padding %s must have the rank of the destination %s",
                        NDI_SHOW(*from), NDI_SHOW_INDEX(*before), NDI_SHOW(*to));
    for (int axis = 0; axis < to->rank; axis++)
        if (before->at[axis] < 0 || before->at[axis] > to->dim[axis] - from->dim[axis])
            return ndi_fail(ND_ERR_EXTENT,
                            "a source of extent %s at %s leaves the destination %s on axis %d",
                            NDI_SHOW(*from), NDI_SHOW_INDEX(*before), NDI_SHOW(*to), axis);
    if (edge != ND_EDGE_ZERO && ndi_count(from) == 0 && ndi_count(to) > 0)
        return ndi_fail(ND_ERR_EXTENT, "extent %s has no values to repeat (use ND_EDGE_ZERO)",
                        NDI_SHOW(*from));
    return ND_OK;
}

nd_status nd_pad(nd_view to, nd_view from, nd_index before, nd_edge edge) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, before, (int)edge));
    ndi_views opened;
    ndi_operand *target = opened.at, *source = opened.at + 1;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, from);
    if (!status) status = ndi_check_edge(edge);
    if (!status) status = check_padding(&target->layout, &source->layout, &before, edge);
    if (!status) status = check_types(to.type, from.type);
    return ndi_close_views(&opened, status ? status : pad_with_zero(target, source, &before, edge));
}

static nd_status enclose(const ndi_operand *whole, const nd_index *width, ndi_operand *inside) {
    const ndi_layout *layout = &whole->layout;
    *inside = ndi_reading(whole);
    if (width->rank != layout->rank)
        return ndi_fail(ND_ERR_EXTENT, "the width %s must have a number for each axis of %s",
                        NDI_SHOW_INDEX(*width), NDI_SHOW(*layout));
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t own = width->at[axis];
        if (own < 0 || own > layout->dim[axis] / 2)
            return ndi_fail(
                ND_ERR_EXTENT, "a width of %s does not fit extent %s (want 0 to %lld on axis %d)",
                NDI_SHOW_INDEX(*width), NDI_SHOW(*layout), (long long)layout->dim[axis] / 2, axis);
        ndi_narrow_axis(&inside->layout, axis, own, layout->dim[axis] - 2 * own);
    }
    return ND_OK;
}

nd_status nd_fill_halo(nd_view view, nd_index width, nd_edge edge) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(view, width, (int)edge));
    ndi_views opened;
    ndi_operand inside;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, view);
    if (!status) status = ndi_check_edge(edge);
    if (!status) status = enclose(opened.at, &width, &inside);
    if (!status) status = check_padding(&opened.at->layout, &inside.layout, &width, edge);
    return ndi_close_views(&opened,
                           status ? status : pad_with_zero(opened.at, &inside, &width, edge));
}
