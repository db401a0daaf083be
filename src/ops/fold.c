/* Arranges the axes of a reduction or scan, has it planned, and runs its one or two passes. */
#include "ops/fold.h"

#include "core/error.h"
#include "ops/reduce_pieces.h"
#include "ops/scan_tiles.h"
#include "runtime/scratch.h"

enum { PACKED_VALUES = 1 << 16 };

/* The layouts that are rearranged together: the one that sets the order, the destination, the
 * formula's views, and each value's row-major position as if that were an address. */
enum { LEAD, TARGET, VIEWS, MAX_LAYOUTS = VIEWS + NDI_MAX_OPERANDS + 1 };

/* The view with the most distinct elements costs most to read, so its order of axes is followed. */
static ndi_layout choose_lead(const ndi_operand *to, const ndi_formula *formula) {
    ndi_layout lead = to->layout;
    int64_t most = -1;
    for (int i = 0; i < formula->view_count - formula->position_rank; i++) {
        const ndi_layout *layout = &formula->views[i].layout;
        int64_t bytes = layout->size;
        for (int axis = 0; axis < layout->rank; axis++)
            bytes *= layout->stride[axis] ? layout->dim[axis] : 1;
        if (bytes > most) lead = *layout;
        most = ndi_max(most, bytes);
    }
    return lead;
}

/* Keeps the axes that have a bit in `wanted`, as few as possible, and densest last if `reorders`.
 */
static void take_axes(int count, ndi_layout *layouts, unsigned wanted, bool reorders) {
    for (int axis = layouts->rank - 1; axis >= 0; axis--)
        for (int i = 0; i < count && !(wanted >> axis & 1); i++) ndi_drop_axis(&layouts[i], axis);
    if (reorders && ndi_count(layouts) > 0) ndi_sort_axes(count, layouts);
    ndi_merge_axes(count, layouts);
}

static ndi_layout positions_of(const ndi_layout *like, unsigned folded) {
    ndi_layout positions = *like;
    int64_t weight = 1;
    for (int axis = like->rank - 1; axis >= 0; axis--) {
        positions.stride[axis] = folded >> axis & 1 ? weight : 0;
        if (folded >> axis & 1) weight *= like->dim[axis];
    }
    return positions;
}

static int64_t last_size(const ndi_layout *layout) {
    return layout->rank ? layout->dim[layout->rank - 1] : 1;
}

static int64_t last_stride(const ndi_layout *layout) {
    return layout->rank && layout->stride[layout->rank - 1]
               ? ndi_abs(layout->stride[layout->rank - 1])
               : INT64_MAX;
}

static void make_divisors(const ndi_layout *layout, bool narrow, ndk_divisor *divisors) {
    divisors[0] = ndk_make_divisor(1, narrow);
    for (int axis = 0; axis < layout->rank; axis++)
        divisors[axis] = ndk_make_divisor(ndi_max(layout->dim[axis], 1), narrow);
}

/* Puts the kept axes of one view before its folded ones. Each group may have moved its start. */
static void join(ndi_layout *whole, const ndi_layout *kept, const ndi_layout *folded) {
    char *data = kept->data + (folded->data - whole->data);
    *whole = *kept;
    whole->data = data;
    for (int axis = 0; axis < folded->rank; axis++) {
        whole->dim[whole->rank] = folded->dim[axis];
        whole->stride[whole->rank++] = folded->stride[axis];
    }
}

static void arrange_axes(ndi_folding *fold, unsigned axes) {
    ndi_formula *formula = fold->formula;
    ndi_layout kept[MAX_LAYOUTS], folded[MAX_LAYOUTS];
    int count = VIEWS + formula->view_count;
    kept[LEAD] = choose_lead(&fold->job.to, formula);
    kept[TARGET] = fold->job.to.layout;
    for (int i = 0; i < formula->view_count; i++) kept[VIEWS + i] = formula->views[i].layout;
    const bool has_positions = fold->job.op == ND_ARGMIN || fold->job.op == ND_ARGMAX;
    if (has_positions) kept[count++] = positions_of(&fold->job.to.layout, axes);
    memcpy(folded, kept, (size_t)count * sizeof *kept);
    take_axes(count, kept, ~axes, true);
    take_axes(count, folded, axes, fold->job.kind == NDK_REDUCE);

    ndk_fold *plan = &fold->job.plan;
    if (has_positions) {
        plan->origin = folded[count - 1].data - fold->job.to.layout.data;
        memcpy(plan->weight, folded[count - 1].stride, sizeof plan->weight);
    }
    join(&fold->job.to.layout, &kept[TARGET], &folded[TARGET]);
    for (int i = 0; i < formula->view_count; i++)
        join(&formula->views[i].layout, &kept[VIEWS + i], &folded[VIEWS + i]);
    plan->outputs = ndi_count(kept);
    plan->length = plan->values = ndi_count(folded);
    fold->job.kept_rank = kept->rank;
    fold->job.narrow = ndi_traits_of(fold->job.to.queue)->prefers_32_bits &&
                       plan->outputs < INT32_MAX && plan->length < INT32_MAX;
    fold->shape = (ndi_fold_shape){kept->size, last_size(kept), last_size(folded),
                                   last_stride(kept) < last_stride(folded)};
    make_divisors(kept, fold->job.narrow, plan->kept);
    make_divisors(folded, fold->job.narrow, plan->folded);
}

/* The `row` of fold.cuh. A short row's length is compiled in, which only large arrays repay. */
static int choose_row(const ndi_folding *fold) {
    const ndk_fold *plan = &fold->job.plan;
    const bool by_rows = plan->length < NDK_SHORT_RUN;
    const int64_t few = by_rows ? plan->length : plan->outputs;
    bool suits = fold->job.kind == NDK_REDUCE && fold->job.op != ND_ARGMIN &&
                 fold->job.op != ND_ARGMAX && fold->job.kept_rank == 1 &&
                 fold->job.to.layout.rank == 2 && few < NDK_SHORT_RUN &&
                 plan->outputs * plan->length >= PACKED_VALUES;
    for (int i = 0; i < fold->formula->view_count && suits; i++) {
        const ndi_layout *layout = &fold->formula->views[i].layout;
        suits = layout->stride[by_rows] == layout->size &&
                layout->stride[!by_rows] == few * layout->size;
    }
    return !suits ? 0 : by_rows ? (int)few : -1;
}

static nd_status run_pass(ndi_folding *fold, enum ndk_fold_pass pass, int64_t blocks) {
    fold->job.plan.pass = (int)pass;
    return ndi_run_formula(fold->formula, fold->header, fold->function,
                           NDI_JOB_AT(ndk_fold_job, &fold->job), fold->job.to.queue, 1, &blocks);
}

static nd_status check_elements(const ndi_operand *to, nd_op op, const ndi_formula *formula) {
    const int most =
        ndi_traits_of(to->queue)->most_fold_parts * NDK_STATE_BYTES / (int)ndi_state_bytes(op);
    nd_status status = ndi_check_computable(to->type);
    if (!status && formula->view_count > 0) status = ndi_check_computable(formula->views->type);
    if (status || !most || ndi_part_count(to->type) <= most) return status;
    return ndi_fail(ND_ERR_UNSUPPORTED,
                    "a GPU cannot combine whole elements of %s (want at most %d numbers in each; "
                    "nd_components makes them an axis)",
                    to->type->name, most);
}

/* `blocks` is 0 unless it has been planned. */
static nd_status run_passes(ndi_folding *fold, int64_t blocks) {
    ndk_fold_job *job = &fold->job;
    ndi_queue *queue = job->to.queue;
    const ndi_tuning *tuning = queue->backend->tuning;
    const int processors = queue->device->info.processors;
    const bool scans = job->kind != NDK_REDUCE;
    if (!blocks) blocks = tuning->fold(&job->plan, &fold->shape, processors, scans);
    if (job->plan.parts == 1) {
        job->states = ndi_placeholder(queue, nd_c128);
        return run_pass(fold, NDK_WHOLE, blocks);
    }
    const int64_t states = job->plan.parts * job->plan.outputs * ndi_part_count(job->to.type) *
                           (ndi_state_bytes((nd_op)job->op) / nd_c128->size);
    nd_status status = ndi_open_scratch(queue, nd_c128, 1, &states, &job->states);
    job->plan.first_block = 0;
    do {
        const int64_t rest = blocks - job->plan.first_block,
                      slab = job->plan.slab ? ndi_min(job->plan.slab, rest) : rest;
        if (!status) status = run_pass(fold, NDK_TO_STATES, slab);
        const int64_t second = scans ? slab : tuning->combine_parts(&job->plan, processors);
        if (!status) status = run_pass(fold, NDK_FROM_STATES, second);
        job->plan.first_block += slab;
    } while (!status && job->plan.first_block < blocks);
    ndi_close(&job->states);
    return status;
}

static nd_status run_tuned(ndi_folding fold) {
    const bool scans = fold.job.kind != NDK_REDUCE;
    nd_status status = ND_OK;
    if (scans && ndi_scan_in_tiles(&fold, &status)) return status;
    if (ndi_traits_of(fold.job.to.queue)->unrolls_short_rows) fold.job.row = choose_row(&fold);
    return run_passes(&fold, scans ? 0 : ndi_plan_reduce_pieces(&fold));
}

/* The kept axes of a general plan. Half of all serve a reduction of up to that many, so only a
 * `rank` past that has several plans. */
static int general_kept_rank(const ndk_fold_job *job, int rank, ndi_attempt *attempt) {
    const bool scans = job->kind != NDK_REDUCE;
    const int usual = scans ? ND_MAX_RANK - 1 : ND_MAX_RANK / 2, most = (int)ndi_max(usual, rank),
              least = scans ? usual : (int)ndi_min(usual, ND_MAX_RANK - rank),
              room = ND_MAX_RANK - (job->to.layout.rank - job->kept_rank),
              own = (int)ndi_min(ndi_max(usual, job->kept_rank), room);
    return least + ndi_choose(attempt, own - least, most - least + 1);
}

/* A rehearsal asks for plans that its own axes do not fit, so those are cut to size. */
static void pad_groups(ndi_layout *layout, int kept, int kept_rank) {
    for (; kept > kept_rank; kept--) ndi_drop_axis(layout, 0);
    while (layout->rank - kept > ND_MAX_RANK - kept_rank) ndi_drop_axis(layout, kept);
    ndi_pad_axes(layout, 0, layout->rank + kept_rank - kept);
    ndi_pad_axes(layout, kept_rank, ND_MAX_RANK);
}

/* Its large frame is kept out of its caller's. */
__attribute__((noinline)) static nd_status run_generally(ndi_folding fold, int kept_rank) {
    ndi_formula formula = *fold.formula;
    ndk_fold_job *job = &fold.job;
    ndi_layout *to = &job->to.layout, weights = *to;
    memcpy(weights.stride + job->kept_rank, job->plan.weight,
           (size_t)(to->rank - job->kept_rank) * sizeof *weights.stride);
    pad_groups(&weights, job->kept_rank, kept_rank);
    pad_groups(to, job->kept_rank, kept_rank);
    for (int i = 0; i < formula.view_count; i++)
        pad_groups(&formula.views[i].layout, job->kept_rank, kept_rank);
    job->plan.kept[0] = job->plan.folded[0] = ndk_make_divisor(1, false);
    for (int axis = 0, own = -kept_rank; axis < ND_MAX_RANK; axis++, own++) {
        *(own < 0 ? &job->plan.kept[axis] : &job->plan.folded[own]) =
            ndk_make_divisor(ndi_max(to->dim[axis], 1), false);
        if (own >= 0) job->plan.weight[own] = weights.stride[axis];
    }
    fold.formula = &formula;
    job->kept_rank = kept_rank;
    job->narrow = false;
    return run_passes(&fold, 0);
}

nd_status ndi_fold(const ndi_operand *to, nd_op op, enum ndk_fold_kind kind, ndi_formula *formula,
                   unsigned folded) {
    ndi_folding fold = {.job = {.op = (int)op, .kind = (int)kind, .to = ndi_writing(to)},
                        .formula = formula,
                        .header = "ops/folds/fold.cuh",
                        .function = "fold"};
    nd_status status = check_elements(to, op, formula);
    if (!status) arrange_axes(&fold, folded);
    NDI_ATTEMPTS(attempt, to->queue, status)
        status = attempt.is_general
                     ? run_generally(fold, general_kept_rank(&fold.job, to->layout.rank, &attempt))
                     : run_tuned(fold);
    return status;
}
