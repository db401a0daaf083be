/* The public reductions and scans: their checks, and their handling of overlap. */
#include "ops/reduce.h"

#include "core/error.h"
#include "core/number.h"
#include "core/overlap.h"
#include "jit/bundles/notes.h"
#include "ops/components.h"
#include "ops/copy.h"
#include "ops/fold.h"
#include "ops/move.h"
#include "ops/scan_packed.h"
#include "ops/views.h"

nd_status ndi_check_op(nd_op op, const nd_type *to, const nd_type *from, int64_t length) {
    if ((unsigned)op > ND_L2_NORM)
        return ndi_fail(ND_ERR_ARGUMENT, "%d is no operation (want ND_SUM to ND_L2_NORM)", (int)op);
    const nd_type *result = ndi_innermost(to), *value = from ? ndi_innermost(from) : nd_f64;
    if (result->kind == NDI_STRUCT || value->kind == NDI_STRUCT)
        return ndi_fail(ND_ERR_TYPE, "%s is not made of numbers alone (use nd_member)",
                        (result->kind == NDI_STRUCT ? result : value)->name);
    const nd_status status = from ? ndi_check_same_shape(to, from) : ND_OK;
    if (status) return status;
    if (value->kind == NDI_COMPLEX && op >= ND_MIN && op <= ND_ARGMAX)
        return ndi_fail(ND_ERR_TYPE, "%s has no order, so no least or greatest", value->name);
    if (value->kind == NDI_COMPLEX && (op <= ND_PRODUCT || op == ND_MEAN) &&
        result->kind != NDI_COMPLEX)
        return ndi_fail(ND_ERR_TYPE,
                        "the destination holds %s, which cannot hold the result for %s", to->name,
                        value->name);
    if ((op == ND_ARGMIN || op == ND_ARGMAX) &&
        (!ndi_is_integer(result) || length - 1 > ndi_greatest_of(result)))
        return ndi_fail(ND_ERR_TYPE,
                        "the destination holds %s, but must hold integer positions below %lld",
                        to->name, (long long)length);
    return ND_OK;
}

/* Gives `to` the source's extent, with a stride of 0 on each axis that is reduced. */
static nd_status spread(ndi_layout *to, const nd_extent *source, unsigned *folded) {
    bool fits = to->rank == 0 || to->rank == source->rank;
    *folded = 0;
    for (int axis = 0; axis < source->rank && fits; axis++)
        if (to->rank == 0 || to->dim[axis] != source->dim[axis]) *folded |= 1U << axis;
    if (fits && ndi_stretch(to, source->rank, source->dim)) return ND_OK;
    return ndi_fail(ND_ERR_EXTENT,
                    "the destination has extent %s and the source %s (want the source's, with 1 on "
                    "each reduced axis, or rank 0)",
                    NDI_SHOW(*to), NDI_SHOW(*source));
}

/* `type` is that of the values, or NULL if only the compiler knows it. */
static nd_status reduce(const ndi_operand *to, nd_op op, ndi_formula *formula,
                        const nd_extent *extent, const nd_type *type) {
    ndi_operand target = ndi_writing(to), aside = {0};
    unsigned folded = 0;
    int64_t length = 1;
    nd_status status = spread(&target.layout, extent, &folded);
    for (int axis = 0; axis < extent->rank; axis++)
        length *= folded >> axis & 1 ? extent->dim[axis] : 1;
    if (!status) status = ndi_check_op(op, to->type, type, length);
    if (status || ndi_count(&to->layout) == 0) return status;
    if (length == 0 && op >= ND_MIN && op <= ND_ARGMAX)
        return ndi_fail(
            ND_ERR_EXTENT,
            "a reduced axis of extent %s is empty, so it has no least or greatest value",
            NDI_SHOW(*extent));

    for (int i = 0; i < formula->view_count && !aside.storage && !status; i++)
        if (ndi_may_overlap(&to->layout, &formula->views[i].layout))
            status = ndi_open_scratch(to->queue, to->type, to->layout.rank, to->layout.dim, &aside);
    if (aside.storage) {
        target = aside;
        ndi_stretch(&target.layout, extent->rank, extent->dim);
    }
    if (type) {
        ndi_unpack_components(&target);
        ndi_unpack_components(&formula->views[0]);
    }
    if (!status) status = ndi_fold(&target, op, NDK_REDUCE, formula, folded);
    if (!status && aside.storage) status = ndi_copy(to, &aside);
    ndi_close(&aside);
    return status;
}

static nd_status reduce_view(const ndi_operand *to, nd_op op, const ndi_operand *from,
                             const nd_extent *extent) {
    ndi_formula formula;
    ndi_formula_of(from, &formula);
    return reduce(to, op, &formula, extent, from->type);
}

nd_status nd_reduce(nd_view to, nd_op op, nd_view from) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, (int)op, from));
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, from);
    if (!status) status = reduce_view(&opened.at[0], op, &opened.at[1], &from.extent);
    return NDI_NOTE(ndi_close_views(&opened, status), "reduce", NDI_NOTED(to, (int)op, from));
}

nd_status nd_read_reduce(nd_view from, nd_op op, const nd_type *type, void *result) {
    NDI_ENTER(__func__);
    ndi_operand source = {0}, total = {0};
    nd_status status = from.status ? from.status : ndi_check_type(type);
    if (!status) status = ndi_open(&from, NDI_READ, &source);
    if (!status && !result) status = ndi_fail(ND_ERR_ARGUMENT, "result is NULL");
    if (!status) status = ndi_refuse_recording(source.queue, "a read");
    if (!status) status = ndi_open_scratch(source.queue, type, 0, NULL, &total);
    if (!status) status = reduce_view(&total, op, &source, &from.extent);
    if (!status) status = ndi_read(&total, result);
    ndi_close(&total);
    ndi_close(&source);
    return NDI_NOTE(status, "read_reduce", NDI_NOTED(from, (int)op, NDI_TYPE_ARG(type)));
}

/* The extent that all the views broadcast to, if there is one. */
static nd_extent common_extent(const ndi_formula *formula) {
    nd_extent extent = {0};
    for (const ndi_operand *view = formula->views; view < formula->views + formula->view_count;
         view++)
        ndi_widen_extent(&extent, view->layout.rank, view->layout.dim);
    return extent;
}

nd_status nd_reduce_eval_args(nd_view to, nd_op op, const char *expression, int count,
                              const nd_arg *args) {
    NDI_ENTER("nd_reduce_eval");
    NDI_TELL(NDI_NOTED(to, (int)op), .text = expression, .more_count = count, .more = args);
    ndi_arguments opened;
    ndi_formula formula;
    nd_status status = ndi_open_formula(&to, expression, count, args, &opened, &formula);
    if (!status) {
        nd_extent extent = common_extent(&formula);
        status = ndi_check_extent(&extent, NDK_STATE_BYTES);
        if (!status) status = ndi_stretch_formula(&formula, extent.rank, extent.dim);
        if (!status) status = reduce(&opened.target, op, &formula, &extent, NULL);
    }
    return NDI_NOTE(ndi_close_arguments(&opened, status), "reduce_eval", NDI_NOTED(to, (int)op),
                    .text = expression, .more_count = count, .more = args);
}

nd_status ndi_scan(const ndi_operand *to, nd_op op, const ndi_operand *from, int axis,
                   enum ndk_fold_kind kind) {
    if (ndi_count(&to->layout) == 0) return ND_OK;
    ndi_operand target = ndi_writing(to), source = ndi_reading(from), copy = {0};
    bool in_place = ndi_same_layout(&to->layout, &from->layout);
    nd_status status = in_place ? ND_OK : ndi_set_apart(to, &source, &copy);
    ndi_unpack_components(&target);
    ndi_unpack_components(&source);
    ndi_formula formula;
    ndi_formula_of(&source, &formula);
    if (!status && !ndi_scan_packed(&target, op, &source, axis, kind == NDK_EXCLUSIVE, &status))
        status = ndi_fold(&target, op, kind, &formula, 1U << axis);
    ndi_close(&copy);
    return status;
}

static nd_status scan(const nd_view *to, nd_op op, const nd_view *from, int axis,
                      enum ndk_fold_kind kind) {
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, *to, *from);
    if (!status && (op == ND_ARGMIN || op == ND_ARGMAX))
        status = ndi_fail(ND_ERR_ARGUMENT, "ND_ARGMIN and ND_ARGMAX have no scan");
    if (!status && op >= ND_MEAN && op <= ND_L2_NORM)
        status = ndi_fail(ND_ERR_ARGUMENT, "ND_MEAN, ND_VARIANCE and ND_L2_NORM have no scan (scan "
                                           "with ND_SUM, and finish with nd_eval)");
    if (!status) status = ndi_check_op(op, to->type, from->type, 0);
    if (!status) status = ndi_check_axis(from->extent.rank, axis);
    if (!status) status = ndi_check_same_extent(&opened.at[0], &opened.at[1]);
    if (!status) status = ndi_scan(&opened.at[0], op, &opened.at[1], axis, kind);
    return ndi_close_views(&opened, status);
}

nd_status nd_scan(nd_view to, nd_op op, nd_view from, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, (int)op, from, axis));
    return NDI_NOTE(scan(&to, op, &from, axis, NDK_INCLUSIVE), "scan",
                    NDI_NOTED(to, (int)op, from, axis));
}

nd_status nd_scan_exclusive(nd_view to, nd_op op, nd_view from, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, (int)op, from, axis));
    return NDI_NOTE(scan(&to, op, &from, axis, NDK_EXCLUSIVE), "scan_exclusive",
                    NDI_NOTED(to, (int)op, from, axis));
}
