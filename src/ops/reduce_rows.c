/* nd_reduce_rows, whose kernels are in kernels/ndk/ops/folds/rows.cuh and row_chunks.cuh. */
#include "core/error.h"
#include "jit/bundles/notes.h"
#include "ops/counter.h"
#include "ops/folding.h"
#include "ops/pieces.h"
#include "ops/reduce.h"
#include "ops/views.h"
#include "runtime/fault.h"
#include "runtime/scratch.h"

#include <ndk/ops/folds/row_chunks.cuh>
#include <ndk/ops/folds/rows.cuh>

enum { LEAST_CHUNK = 8192, MOST_CHUNKS = 1 << 15, GROUPED_PARTS = 32 };

/* What long rows have in each chunk of the values. It is empty where there is no first pass. */
typedef struct chunks {
    ndk_divisor size;
    ndi_operand shares;
} chunks;

static nd_status run_chunks(const ndi_operand *to, nd_op op, const ndi_operand *inputs,
                            chunks *cut) {
    static ndi_program program = NDI_BUILT_IN("ops/folds/row_chunks.cuh", "reduce_row_chunks");
    const int64_t count = inputs->layout.dim[0];
    ndi_formula formula;
    ndi_formula_of(inputs, &formula);
    ndi_pieces pieces;
    if (!ndi_suits_pieces(to->queue, count) || !ndi_plan_pieces(&formula, NULL, &pieces))
        return ND_OK;
    const int64_t round = (int64_t)NDK_THREADS * pieces.steps,
                  size = ndi_ceil_div(ndi_max(LEAST_CHUNK, count / MOST_CHUNKS), round) * round,
                  blocks = ndi_ceil_div(count, size), parts = ndi_part_count(to->type),
                  words = 2 * blocks * (1 + parts * ndi_state_bytes(op) / 8);
    cut->size = ndk_make_divisor(size, false);
    const nd_status status = ndi_open_scratch(to->queue, nd_i64, 1, &words, &cut->shares);
    if (status) return status;
    const ndi_job job = NDI_JOB(ndk_chunks_job, .op = (int)op, .steps = pieces.steps,
                                .staged = pieces.staged, .held = pieces.held, .chunk = cut->size,
                                .shares = cut->shares, .to = ndi_placeholder(to->queue, to->type),
                                .values = inputs[0], .offsets = inputs[1]);
    return ndi_run_blocks(&program, job, to->queue, blocks);
}

static nd_status run_rows(const ndi_operand *to, nd_op op, const ndi_operand *inputs,
                          const chunks *cut, const ndi_attempt *attempt) {
    static ndi_program program = NDI_BUILT_IN("ops/folds/rows.cuh", "reduce_rows");
    ndi_operand target = ndi_writing(to);
    ndi_merge_axes(1, &target.layout);
    ndi_at_least_one_axis(&target.layout);
    ndi_suit_attempt(attempt, 1, &target.layout);
    ndk_domain rows = ndi_counter(&target.layout, 0);
    /* Each thread gets about four values of an average row. A warp or a block shares a long one. */
    const int warp_bits = ndi_traits_of(to->queue)->warp_bits;
    int lane_bits = 0;
    while (lane_bits < 8 && inputs->layout.dim[0] / rows.items >= 8 << lane_bits) lane_bits++;
    if (lane_bits < 8 && warp_bits) lane_bits = (int)ndi_min(lane_bits, warp_bits);
    int64_t blocks = ndi_ceil_div(rows.items, NDK_THREADS >> lane_bits);
    ndi_faults faults;
    nd_status status = ndi_open_faults(to->queue, &faults);
    const ndi_job job =
        NDI_JOB(ndk_rows_job, .op = (int)op, .lane_bits = lane_bits, .rows = rows,
                .chunk = cut->size, .shares = ndi_reading(&cut->shares), .to = target,
                .values = inputs[0], .offsets = inputs[1], .faults = faults.record);
    if (!status) status = ndi_run_blocks(&program, job, to->queue, blocks);
    return ndi_close_faults(&faults, status);
}

static nd_status reduce(const ndi_operand *to, nd_op op, const ndi_operand *inputs) {
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, to->queue, status) {
        chunks cut = {ndk_make_divisor(LEAST_CHUNK, false), ndi_placeholder(to->queue, nd_i64)};
        status = attempt.is_general ? ND_OK : run_chunks(to, op, inputs, &cut);
        if (!status) status = run_rows(to, op, inputs, &cut, &attempt);
        ndi_close(&cut.shares);
    }
    return status;
}

/* Makes an operand the `group` of its elements' numbers that starts at number `first`. */
static ndi_operand group_of(ndi_operand whole, const nd_type *group, int64_t first) {
    whole.layout.data += first * group->component->size;
    whole.layout.size = group->size;
    whole.type = group;
    return whole;
}

/* A GPU's thread cannot keep the totals of many numbers, so it takes a few at a time. The last
 * group overlaps the one before, which spares it a type of its own. */
static nd_status reduce_in_groups(const ndi_operand *to, nd_op op, const ndi_operand *inputs) {
    const int64_t parts = ndi_part_count(to->type);
    const int most = ndi_traits_of(to->queue)->most_row_parts;
    if (!most || parts <= most) return reduce(to, op, inputs);
    const nd_type *results = nd_vector(ndi_innermost(to->type), GROUPED_PARTS),
                  *values = nd_vector(ndi_innermost(inputs->type), GROUPED_PARTS);
    nd_status status = results && values ? ND_OK : ndi_out_of_memory();
    for (int64_t next = 0; next < parts && !status; next += GROUPED_PARTS) {
        const int64_t first = ndi_min(next, parts - GROUPED_PARTS);
        const ndi_operand target = group_of(*to, results, first),
                          sources[] = {group_of(inputs[0], values, first), inputs[1]};
        status = reduce(&target, op, sources);
    }
    return status;
}

nd_status nd_reduce_rows(nd_view to, nd_op op, nd_view values, nd_view offsets) {
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *target = opened.at;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, values, offsets);
    if (!status && (values.extent.rank != 1 || offsets.extent.rank != 1 ||
                    offsets.extent.dim[0] - 1 != ndi_count(&target->layout)))
        status = ndi_fail(ND_ERR_EXTENT,
                          "values %s and offsets %s must have rank 1, with one offset more than "
                          "the destination %s has elements",
                          NDI_SHOW(values.extent), NDI_SHOW(offsets.extent), NDI_SHOW(to.extent));
    if (!status && !ndi_is_integer(offsets.type))
        status = ndi_fail(ND_ERR_TYPE, "the offsets must be integers, not %s", offsets.type->name);
    if (!status) status = ndi_check_op(op, to.type, values.type, 0);
    if (!status) status = ndi_check_computable(to.type);
    if (!status) status = ndi_check_computable(values.type);
    if (!status) status = ndi_set_inputs_apart(&opened);
    if (!status && ndi_count(&target->layout) > 0)
        status = reduce_in_groups(target, op, opened.at + 1);
    return NDI_NOTE(ndi_close_views(&opened, status), "reduce_rows",
                    NDI_NOTED(to, (int)op, values, offsets));
}
