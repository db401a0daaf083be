#include "core/error.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/formula.h"

#include <ndk/eval.h>

enum { MIN_TILED_SIZE = 16, STAGED_BYTES = 40, STAGED_OPERANDS = 15, LINE = 64 };

/* The axis before the last along which a view is dense, or -1 if it reads well in order. */
static int crossing_axis(const ndi_layout *layout) {
    int last = layout->rank - 1, densest = last;
    for (int axis = last - 1; axis >= 0; axis--)
        if (layout->stride[axis] != 0 &&
            ndi_abs(layout->stride[axis]) < ndi_abs(layout->stride[densest]))
            densest = axis;
    bool worth_it = densest != last && layout->dim[densest] >= MIN_TILED_SIZE &&
                    layout->dim[last] >= MIN_TILED_SIZE && ndi_abs(layout->stride[densest]) < LINE;
    return worth_it ? densest : -1;
}

/* Returns a bit for each operand to be read through tiles, and the axis that they are dense along.
 */
static int choose_crossed(const ndi_formula *formula, int *axis) {
    int crossed = 0;
    int64_t bytes = 0;
    *axis = -1;
    for (int i = 0, view = 0; i < formula->count && i < STAGED_OPERANDS; i++) {
        if (formula->values[i].kind != ND_ARG_VIEW) continue;
        const ndi_layout *layout = &formula->views[view++].layout;
        int own = crossing_axis(layout);
        if (own < 0 || (*axis >= 0 && own != *axis) || bytes + layout->size > STAGED_BYTES)
            continue;
        *axis = own;
        bytes += layout->size;
        crossed |= 1 << i;
    }
    return crossed;
}

static void move_before_last(ndi_layout *layout, int axis) {
    int64_t size = layout->dim[axis], stride = layout->stride[axis];
    for (; axis < layout->rank - 2; axis++) {
        layout->dim[axis] = layout->dim[axis + 1];
        layout->stride[axis] = layout->stride[axis + 1];
    }
    layout->dim[axis] = size;
    layout->stride[axis] = stride;
}

static nd_status run_tiled(ndi_operand *to, ndi_formula *formula, int crossed, int axis) {
    move_before_last(&to->layout, axis);
    for (int i = 0; i < formula->view_count; i++) move_before_last(&formula->views[i].layout, axis);
    ndi_layout tiles = to->layout;
    for (int k = tiles.rank - 2; k < tiles.rank; k++)
        tiles.dim[k] = ndi_ceil_div(
            tiles.dim[k], to->queue->device->info.is_gpu ? NDK_GPU_EVAL_TILE : NDK_CPU_EVAL_TILE);
    ndk_domain counter = ndi_counter(&tiles, 0);
    ndi_call call;
    ndi_start_call(&call, NDI_BLOCKS);
    ndi_pass_constant(&call, crossed);
    ndi_pass_counter(&call, &counter);
    ndi_pass_view(&call, to);
    return ndi_run_formula(formula, "eval.cuh", "eval_tiles", &call, to->queue, 1, &counter.items);
}

/* The views have the destination's extent, and none is in its way. */
static nd_status run(const ndi_operand *to, ndi_formula *formula) {
    ndi_layout layouts[1 + NDI_MAX_OPERANDS];
    layouts[0] = to->layout;
    for (int i = 0; i < formula->view_count; i++) layouts[1 + i] = formula->views[i].layout;
    ndi_sort_axes(1 + formula->view_count, layouts);
    ndi_merge_axes(1 + formula->view_count, layouts);
    for (int i = 0; i <= formula->view_count; i++) ndi_at_least_one_axis(&layouts[i]);
    for (int i = 0; i < formula->view_count; i++) formula->views[i].layout = layouts[1 + i];
    ndi_operand target = ndi_borrow(to, &layouts[0], true);

    int axis = -1, crossed = choose_crossed(formula, &axis);
    if (crossed) return run_tiled(&target, formula, crossed, axis);
    ndi_call call;
    ndi_start_call(&call, NDI_EACH);
    ndi_pass_view(&call, &target);
    return ndi_run_formula(formula, "eval.cuh", "eval", &call, to->queue, layouts->rank,
                           layouts->dim);
}

nd_status ndi_eval(const ndi_operand *to, ndi_formula *formula) {
    const ndi_layout *target = &to->layout;
    ndi_operand copies[NDI_MAX_OPERANDS];
    nd_status status = ND_OK;
    int count = 0;
    /* An operand that is the destination itself is safe: each element is read just before its
     * write. */
    for (; count < formula->view_count && !status; count++) {
        ndi_operand *view = &formula->views[count];
        ndi_layout stretched = view->layout;
        copies[count].storage = NULL;
        if (ndi_stretch(&stretched, target->rank, target->dim) &&
            !ndi_same_layout(&stretched, target))
            status = ndi_set_apart(to, view, &copies[count]);
        if (ndi_types_match(view->type, to->type)) view->type = to->type;
    }
    if (!status) status = ndi_stretch_formula(formula, target->rank, target->dim);
    if (!status && ndi_count(target) > 0) status = run(to, formula);
    ndi_close_all(count, copies);
    return status;
}

nd_status ndi_convert(const ndi_operand *to, const ndi_operand *from) {
    if (to->type == from->type) return ndi_copy(to, from);
    ndi_formula formula;
    ndi_formula_of(from, &formula);
    return ndi_eval(to, &formula);
}

nd_status nd_eval_args(nd_view to, const char *expression, int count, const nd_arg *args) {
    ndi_begin("nd_eval");
    ndi_operand target;
    ndi_arguments opened;
    ndi_formula formula;
    nd_status status = ndi_open_target_and_arguments(&to, count, args, &target, &opened);
    if (!status) status = ndi_make_formula(expression, &opened, &formula);
    if (!status) status = ndi_eval(&target, &formula);
    ndi_close_arguments(&opened);
    ndi_close(&target);
    return status;
}
