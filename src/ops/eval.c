#include "ops/eval.h"

#include "core/error.h"
#include "core/overlap.h"
#include "jit/bundles/notes.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/eval_tiles.h"
#include "ops/move.h"
#include "ops/pieces.h"

#include <ndk/ops/eval.cuh>
#include <ndk/ops/eval_pieces.cuh>

enum { STREAMED_ROW = 1024, STREAMED_ELEMENT = 64, STREAMED_BLOCK = 1 << 14 };
enum { SHORTEST_LINE = 128, LONG_LINE = 1024 };

/* Whether to write the destination past the cache. */
static bool suits_streaming(const ndi_operand *to, const ndi_formula *formula) {
    const nd_device_info *device = &to->queue->device->info;
    const ndi_layout *layout = &to->layout;
    const int last = layout->rank - 1;
    bool suits = ndi_traits_of(to->queue)->streams_stores &&
                 ndi_outgrows_cache(ndi_bytes(layout), device->cache_bytes) &&
                 layout->size <= STREAMED_ELEMENT && layout->stride[last] == layout->size &&
                 layout->dim[last] * layout->size >= STREAMED_ROW;
    for (int i = 0; i < formula->view_count && suits; i++)
        suits = !ndi_may_overlap(layout, &formula->views[i].layout);
    return suits;
}

static nd_status run_plainly(const ndi_operand *to, const ndi_formula *formula) {
    return ndi_run_formula(formula, "ops/eval.cuh", "eval", NDI_JOB(ndk_eval_job, .to = *to),
                           to->queue, to->layout.rank, to->layout.dim);
}

static nd_status run_in_order(const ndi_operand *to, const ndi_formula *formula) {
    if (!suits_streaming(to, formula)) return run_plainly(to, formula);
    const ndk_streamed_job job = {.all = ndi_counter(&to->layout, STREAMED_BLOCK), .to = *to};
    return ndi_run_formula(formula, "ops/eval.cuh", "eval_streamed",
                           NDI_JOB_AT(ndk_streamed_job, &job), to->queue, 1,
                           &(int64_t){ndi_ceil_div(job.all.items, STREAMED_BLOCK)});
}

static void flatten_if_packed(ndi_layout *layout) {
    if (ndi_is_packed(layout))
        *layout = ndi_packed(layout->data, layout->size, 1, &(int64_t){ndi_count(layout)});
}

/* Pieces follow the last axis. If that is short, those of a packed destination run on past it.
 * Its large frame is kept out of its caller's. */
__attribute__((noinline)) static nd_status run_in_pieces(const ndi_operand *to,
                                                         const ndi_formula *formula) {
    const ndi_layout *layout = &to->layout;
    ndk_domain whole = {0};
    ndi_operand target = *to;
    ndi_formula lines = *formula;
    if (layout->dim[layout->rank - 1] < LONG_LINE && ndi_is_packed(layout) &&
        ndi_count(layout) <= INT32_MAX) {
        for (int axis = 0; axis < layout->rank; axis++)
            whole.axis[axis] = ndk_make_divisor(layout->dim[axis], true);
        flatten_if_packed(&target.layout);
        for (int i = 0; i < lines.view_count; i++) flatten_if_packed(&lines.views[i].layout);
    }
    ndi_layout cut = target.layout;
    int64_t *line = &cut.dim[cut.rank - 1];
    ndi_pieces plan;
    if (*line < SHORTEST_LINE || !ndi_plan_pieces(&lines, &target.layout, &plan))
        return run_in_order(to, formula);

    *line = ndi_pieces_in(&plan, *line);
    const ndk_pieces_job job = {.steps = plan.steps,
                                .staged = plan.staged,
                                .held = plan.held,
                                .all = ndi_counter(&cut, 0),
                                .whole = whole,
                                .to = target};
    return ndi_run_formula(&lines, "ops/eval_pieces.cuh", "eval_pieces",
                           NDI_JOB_AT(ndk_pieces_job, &job), to->queue, 1,
                           &(int64_t){ndi_ceil_div(job.all.items, NDK_WARPS)});
}

static nd_status run_tuned(const ndi_operand *to, ndi_formula *formula) {
    nd_status status = ND_OK;
    if (ndi_eval_in_tiles(to, formula, suits_streaming(to, formula), &status)) return status;
    return ndi_suits_pieces(to->queue, ndi_count(&to->layout)) ? run_in_pieces(to, formula)
                                                               : run_in_order(to, formula);
}

/* The views have the destination's extent, and none is in its way. */
static nd_status run(const ndi_operand *to, ndi_formula *formula) {
    ndi_layout layouts[1 + NDI_MAX_OPERANDS];
    layouts[0] = to->layout;
    for (int i = 0; i < formula->view_count; i++) layouts[1 + i] = formula->views[i].layout;
    ndi_sort_axes(1 + formula->view_count, layouts);
    ndi_merge_axes(1 + formula->view_count, layouts);
    for (int i = 0; i <= formula->view_count; i++) ndi_at_least_one_axis(&layouts[i]);

    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, to->queue, status) {
        ndi_operand target = ndi_borrow(to, &layouts[0], true);
        ndi_suit_attempt(&attempt, 1, &target.layout);
        for (int i = 0; i < formula->view_count; i++) {
            formula->views[i].layout = layouts[1 + i];
            ndi_suit_attempt(&attempt, 1, &formula->views[i].layout);
        }
        status = attempt.is_general ? run_plainly(&target, formula) : run_tuned(&target, formula);
    }
    return status;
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
    NDI_ENTER("nd_eval");
    NDI_TELL(NDI_NOTED(to), .text = expression, .more_count = count, .more = args);
    ndi_arguments opened;
    ndi_formula formula;
    nd_status status = ndi_open_formula(&to, expression, count, args, &opened, &formula);
    if (!status) status = ndi_eval(&opened.target, &formula);
    return NDI_NOTE(ndi_close_arguments(&opened, status), "eval", NDI_NOTED(to), .text = expression,
                    .more_count = count, .more = args);
}
