/* Point grids. An update sorts the points by bucket into scratch, and copies that over the grid. */
#include "core/error.h"
#include "core/grid_type.h"
#include "core/handle.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/fill.h"
#include "ops/grid_plan.h"
#include "ops/move.h"
#include "ops/ragged.h"
#include "ops/reduce.h"
#include "ops/sort_steps.h"
#include "ops/views.h"
#include "runtime/deferred.h"
#include "runtime/scratch.h"
#include "runtime/submit.h"

#include <ndk/ops/point_grid.cuh>

/* The type of a grid of such points, or NULL. */
static const nd_type *grid_type_for(const nd_type *point) {
    if (point->kind != NDI_VECTOR || point->rows < 2 || point->rows > 3 ||
        (point->component != nd_f32 && point->component != nd_f64))
        return NULL;
    return &ndi_grid_types[2 * (point->component == nd_f64) + point->rows - 2];
}

static nd_status check_points(const nd_view *points, int64_t most) {
    if (!grid_type_for(points->type))
        return ndi_fail(
            ND_ERR_TYPE,
            "the points are %s (want vectors of 2 or 3 f32 or f64; nd_as_elements makes "
            "those of a last axis)",
            points->type->name);
    if (points->extent.rank != 1 || points->extent.dim[0] > most)
        return ndi_fail(ND_ERR_EXTENT, "the points have extent %s (want rank 1, and at most %lld)",
                        NDI_SHOW(points->extent), (long long)most);
    return ND_OK;
}

/* `others` are points or queries. */
static nd_status check_grid(const nd_point_grid *grid, const nd_view *others) {
    if (grid->status || others->status) return grid->status ? grid->status : others->status;
    if (!ndi_is_grid(grid->memory_.type))
        return ndi_fail(ND_ERR_ARGUMENT, "the grid is zeroed: it was never made");
    if (!ndi_handle_is_live(grid->memory_.storage_))
        return ndi_fail(ND_ERR_FREED, "the grid has been freed");
    const nd_status status = ndi_check_view(others);
    if (status || grid_type_for(others->type) == grid->memory_.type) return status;
    return ndi_fail(ND_ERR_TYPE, "the view holds %s, and the grid is a %s", others->type->name,
                    grid->memory_.type->name);
}

static int64_t plan(const nd_point_grid *grid, const ndi_operand *points, nd_grid_head_ *head) {
    const int64_t bytes =
        ndi_plan_grid(grid, points->type, !ndi_traits_of(points->queue)->warp_bits, head);
    head->count = points->layout.dim[0];
    return bytes;
}

static nd_status find_order(const nd_grid_head_ *head, const ndi_operand *points,
                            const ndi_operand *order) {
    static ndi_program program = NDI_BUILT_IN("ops/point_grid.cuh", "find_buckets");
    ndi_queue *queue = order->queue;
    ndi_operand buckets;
    nd_status status = ndi_open_scratch(queue, nd_u32, 1, &head->count, &buckets);
    if (!status)
        status = ndi_run_job(&program,
                             NDI_JOB(ndk_bucket_job, .head = *head, .buckets = buckets,
                                     .order = *order, .points = ndi_reading(points)),
                             queue, 1, &head->count);
    ndi_sort job = {.codes = buckets.layout.data,
                    .order = (void *)order->layout.data,
                    .rows = 1,
                    .length = head->count,
                    .code_bytes = 4,
                    .bits = ndi_floor_log2(head->mask) + 2};
    if (!status)
        status = ndi_submit_with_workspace(queue, ndi_sort_command(&job), &job.workspace, 2,
                                           (ndi_operand[]){buckets, *order});
    ndi_close(&buckets);
    return status;
}

/* `memory` is packed. */
static nd_status build(const nd_grid_head_ *head, const ndi_operand *points,
                       const ndi_operand *memory) {
    static ndi_program program = NDI_BUILT_IN("ops/point_grid.cuh", "settle_points");
    ndi_queue *queue = memory->queue;
    ndi_operand order, starts = *memory, bytes = *memory;
    starts.type = nd_u32, bytes.type = nd_u8;
    starts.layout =
        ndi_packed(memory->layout.data + head->starts, 4, 1, &(int64_t){head->mask + 5});
    bytes.layout = ndi_packed(memory->layout.data, 1, 1, &(int64_t){ndi_bytes(&memory->layout)});
    nd_status status = ndi_open_scratch(queue, nd_u32, 1, &head->count, &order);
    if (!status && head->count > 0) status = find_order(head, points, &order);
    if (!status) status = ndi_fill(&starts, &(uint32_t){0});
    if (!status)
        status = ndi_run_job(&program,
                             NDI_JOB(ndk_settle_job, .head = *head, .memory = bytes,
                                     .order = ndi_reading(&order), .points = ndi_reading(points)),
                             queue, 1, &(int64_t){ndi_max(head->count, 1)});
    ndi_close(&order);
    return status ? status : ndi_scan(&starts, ND_MAX, &starts, 0, NDK_INCLUSIVE);
}

nd_point_grid nd_point_grid_create(nd_view points, double radius, const double *period) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(points));
    nd_point_grid grid = {0};
    ndi_operand from, memory = {0};
    nd_grid_head_ head;
    nd_status status = ndi_open(&points, NDI_READ, &from);
    if (!status) status = check_points(&points, INT32_MAX);
    if (!status) status = ndi_measure_grid(points.type, radius, period, &grid);
    if (!status) {
        grid.capacity_ = points.extent.dim[0];
        status = ndi_open_result(from.queue, (ndi_block){.memory = ND_DEVICE, .pooled = true},
                                 grid_type_for(points.type),
                                 &ND_EXTENT(plan(&grid, &from, &head) / NDI_GRID_WORD), &memory);
    }
    if (!status) status = NDI_NOTE(build(&head, &from, &memory), "point_grid", NDI_NOTED(points));
    ndi_close(&from);
    grid.memory_ = ndi_close_result(&memory, status);
    grid.memory_.flags_ |= NDI_CONST; /* So launches only read it. */
    grid.status = status;
    return grid;
}

nd_status nd_point_grid_update(nd_point_grid grid, nd_view points) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(grid, points));
    nd_status status = check_grid(&grid, &points);
    if (!status) status = check_points(&points, grid.capacity_);
    if (status) return status;
    grid.memory_.flags_ &= ~(uint64_t)NDI_CONST;
    ndi_views opened;
    ndi_operand *memory = &opened.at[0], fresh = {0};
    nd_grid_head_ head;
    status = NDI_OPEN_VIEWS(&opened, 1, grid.memory_, points);
    if (!status) plan(&grid, &opened.at[1], &head);
    if (!status)
        status = ndi_open_scratch(memory->queue, memory->type, 1, memory->layout.dim, &fresh);
    if (!status)
        status = NDI_NOTE(build(&head, &opened.at[1], &fresh), "point_grid", NDI_NOTED(points));
    if (!status) status = ndi_copy_on(memory->queue, memory, &fresh);
    ndi_close(&fresh);
    return ndi_close_views(&opened, status);
}

nd_status nd_point_grid_free(nd_point_grid grid) {
    NDI_ENTER(__func__);
    const nd_status status = ndi_free_value(grid.status, grid.memory_.storage_, "grid");
    ndi_run_deferred();
    return status;
}

nd_ragged nd_neighbors(nd_point_grid grid, nd_view queries) {
    NDI_ENTER(__func__);
    static ndi_program program = NDI_BUILT_IN("ops/point_grid.cuh", "list_neighbors");
    const nd_status status = check_grid(&grid, &queries);
    if (status) return ndi_failed_rows(status);
    const nd_ragged rows = ndi_emit_built_in(&program, nd_i64, &queries.extent, 2,
                                             (nd_arg[]){ND_ARG(grid), ND_ARG(queries)});
    const nd_status noted = NDI_NOTE(rows.status, "neighbors", NDI_NOTED(queries));
    if (noted && !rows.status) nd_ragged_free(rows);
    return noted ? ndi_failed_rows(noted) : rows;
}
