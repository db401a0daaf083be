/* Gathers and scatters. One side is dense, and the other is reached through the indices. */
#include "core/error.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/counter.h"
#include "ops/views.h"
#include "runtime/fault.h"
#include "runtime/scratch.h"

#include <ndk/ops/indexed.cuh>

typedef enum movement { GATHER, SCATTER, SCATTER_ADD } movement;

enum { DENSE, INDICES, INDEXED, SUMS };

/* Gives the indices and the indexed side the extent that the dense side must have. */
static nd_status spread(const ndi_layout *indices, const ndi_layout *indexed, int axis,
                        ndi_layout *all) {
    int rank = indexed->rank - 1 + indices->rank;
    if (rank > ND_MAX_RANK)
        return ndi_fail(ND_ERR_EXTENT, "indices of extent %s into extent %s give more than %d axes",
                        NDI_SHOW(*indices), NDI_SHOW(*indexed), ND_MAX_RANK);
    all[INDICES] = (ndi_layout){.data = indices->data, .size = indices->size, .rank = rank};
    all[INDEXED] = (ndi_layout){.data = indexed->data, .size = indexed->size, .rank = rank};
    nd_extent extent = {.rank = rank};
    for (int k = 0; k < rank; k++) {
        bool picked = k >= axis && k < axis + indices->rank;
        const ndi_layout *source = picked ? indices : indexed;
        int own = picked ? k - axis : k < axis ? k : k - indices->rank + 1;
        extent.dim[k] = all[INDICES].dim[k] = all[INDEXED].dim[k] = source->dim[own];
        all[picked ? INDICES : INDEXED].stride[k] = source->stride[own];
    }
    return ndi_check_extent(&extent, indexed->size);
}

/* `spread` is the layout that spread() gave `whole`. */
static ndk_partner partner_in(const ndi_layout *whole, const ndi_layout *spread, int axis) {
    return (ndk_partner){.offset = spread->data - whole->data,
                         .stride = whole->stride[axis],
                         .size = whole->dim[axis]};
}

static nd_status add_widely(ndi_queue *queue, const ndk_indexed_job *plain, const ndi_operand *sums,
                            const ndi_layout *spread_sums, int axis) {
    static ndi_program program = NDI_BUILT_IN("ops/indexed.cuh", "add_widely");
    ndk_widened_job job = {.dense = plain->dense,
                           .indices = plain->indices,
                           .indexed = plain->indexed,
                           .steps = plain->steps,
                           .partner = plain->partner,
                           .faults = plain->faults,
                           .sums = *sums,
                           .sum_steps = ndi_strides_of(spread_sums),
                           .sum = partner_in(&sums->layout, spread_sums, axis)};
    nd_status status = ND_OK;
    for (; job.pass < 3 && !status; job.pass++)
        status = ndi_run_job(&program, NDI_JOB_AT(ndk_widened_job, &job), queue, spread_sums->rank,
                             spread_sums->dim);
    return status;
}

static nd_status run(ndi_queue *queue, movement kind, const ndi_operand *sides,
                     const ndi_layout *spread_sides, int axis, const ndi_attempt *attempt) {
    static ndi_program moves = NDI_BUILT_IN_MOVE("ops/indexed.cuh", "move_indexed"),
                       adds = NDI_BUILT_IN("ops/indexed.cuh", "move_indexed");
    const bool widens = sides[SUMS].type;
    ndi_layout all[4];
    memcpy(all, spread_sides, sizeof all);
    ndi_sort_axes(3 + widens, all);
    ndi_merge_axes(3 + widens, all);
    ndi_suit_attempt(attempt, 3 + widens, all);
    ndi_faults faults;
    nd_status status = ndi_open_faults(queue, &faults);
    const ndk_indexed_job job = {.adds = kind == SCATTER_ADD,
                                 .dense = ndi_borrow(&sides[DENSE], &all[DENSE], kind == GATHER),
                                 .indices = ndi_borrow(&sides[INDICES], &all[INDICES], false),
                                 .indexed = sides[INDEXED],
                                 .steps = ndi_strides_of(&all[INDEXED]),
                                 .partner = partner_in(&sides[INDEXED].layout, &all[INDEXED], axis),
                                 .faults = faults.record};
    if (!status)
        status = widens ? add_widely(queue, &job, &sides[SUMS], &all[SUMS], axis)
                        : ndi_run_job(job.adds ? &adds : &moves, NDI_JOB_AT(ndk_indexed_job, &job),
                                      queue, all->rank, all->dim);
    return ndi_close_faults(&faults, status);
}

/* Halves are added up in doubles, since a half soon has no digits left for another term. */
static nd_status open_sums(ndi_operand *sides, int axis, ndi_layout *spread_sums) {
    const ndi_operand *to = &sides[INDEXED];
    const nd_type *type = nd_vector(nd_f64, (int)(to->type->size / 2));
    ndi_layout all[3];
    nd_status status = ndi_check_type(type);
    if (!status)
        status = ndi_open_scratch(to->queue, type, to->layout.rank, to->layout.dim, &sides[SUMS]);
    if (!status) status = spread(&sides[INDICES].layout, &sides[SUMS].layout, axis, all);
    if (!status) *spread_sums = all[INDEXED];
    return status;
}

/* `from` and `indices` do not overlap `to`. */
static nd_status plan(movement kind, const ndi_operand *to, const ndi_operand *from,
                      const ndi_operand *indices, int axis) {
    ndi_operand sides[4] = {kind == GATHER ? *to : *from, *indices, kind == GATHER ? *from : *to};
    sides[DENSE].type = sides[INDEXED].type = to->type;
    ndi_layout all[4] = {sides[DENSE].layout};
    nd_status status = ndi_check_axis(sides[INDEXED].layout.rank, axis);
    if (!status) status = spread(&indices->layout, &sides[INDEXED].layout, axis, all);
    if (status) return status;
    const ndi_layout *wanted = &all[INDEXED];
    if (kind == GATHER ? !ndi_same_extent(&all[DENSE], wanted)
                       : !ndi_stretch(&all[DENSE], wanted->rank, wanted->dim))
        return ndi_fail(ND_ERR_EXTENT,
                        "the %s has extent %s, but indices of extent %s on axis %d of %s need %s",
                        kind == GATHER ? "destination" : "source", NDI_SHOW(all[DENSE]),
                        NDI_SHOW(indices->layout), axis, NDI_SHOW(sides[INDEXED].layout),
                        NDI_SHOW(*wanted));
    if (ndi_count(wanted) == 0) return ND_OK;
    const nd_type *part = ndi_innermost(to->type);
    if (kind == SCATTER_ADD && (part == nd_f16 || part == nd_bf16))
        status = open_sums(sides, axis, &all[SUMS]);
    NDI_ATTEMPTS(attempt, to->queue, status)
        status = run(to->queue, kind, sides, all, axis, &attempt);
    ndi_close(&sides[SUMS]);
    return status;
}

static nd_status move(movement kind, const nd_view *to, const nd_view *from, const nd_view *indices,
                      int axis) {
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, *to, *from, *indices);
    if (!status) status = ndi_check_same_type(to->type, from->type);
    if (!status && !ndi_is_integer(indices->type))
        status = ndi_fail(ND_ERR_TYPE, "the indices must be integers, not %s", indices->type->name);
    if (!status && kind == SCATTER_ADD && ndi_innermost(to->type)->kind == NDI_STRUCT)
        status = ndi_fail(ND_ERR_TYPE, "%s cannot be added (use nd_member)", to->type->name);
    if (!status) status = ndi_set_inputs_apart(&opened);
    if (!status) status = plan(kind, &opened.at[0], &opened.at[1], &opened.at[2], axis);
    return ndi_close_views(&opened, status);
}

nd_status nd_gather(nd_view to, nd_view from, nd_view indices, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, indices, axis));
    return NDI_NOTE(move(GATHER, &to, &from, &indices, axis), "gather",
                    NDI_NOTED(to, from, indices, axis));
}

nd_status nd_scatter(nd_view to, nd_view from, nd_view indices, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, indices, axis));
    return NDI_NOTE(move(SCATTER, &to, &from, &indices, axis), "scatter",
                    NDI_NOTED(to, from, indices, axis));
}

nd_status nd_scatter_add(nd_view to, nd_view from, nd_view indices, int axis) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, indices, axis));
    return NDI_NOTE(move(SCATTER_ADD, &to, &from, &indices, axis), "scatter_add",
                    NDI_NOTED(to, from, indices, axis));
}
