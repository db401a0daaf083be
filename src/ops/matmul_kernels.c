/* Plans the kernels of kernels/ndk/ops/products/. */
#include "ops/matmul_kernels.h"

#include "ops/counter.h"
#include "ops/fold.h"

#include <ndk/ops/products/small.cuh>
#include <ndk/ops/products/tiled.cuh>

enum { GROUP_BYTES = 18 << 10, MOST_IN_GROUP = 1024, WORD = 4 };
enum { TILED_RANK = 4, WIDE_GPU_TILE = 64, LEAST_CPU_TILE = 48, TILES_PER_PROCESSOR = 2 };

/* These kernels are told what they need of strides, so one variant serves many views. */
static nd_status run(ndi_program *program, ndi_job job, ndi_queue *queue, int64_t blocks) {
    ndi_call call;
    const nd_status status = ndi_start_job(&call, job);
    for (ndi_slot *slot = call.signature.slots; slot < call.signature.slots + call.signature.count;
         slot++) {
        if (slot->kind != NDI_SLOT_VIEW) continue;
        slot->unit_axis = -1;
        slot->zero_axes = 0;
        slot->alignment = (uint8_t)ndi_min(slot->alignment, slot->type->size);
    }
    return status ? status
                  : ndi_run(program, &call, queue, &(ndi_shape){.rank = 1, .dim = &blocks});
}

/* ---- Small matrices */

static int form_of(const ndi_matrices *matrices) {
    ndi_layout line = ndi_elements_of(matrices, 0).layout;
    while (line.rank > 3) ndi_drop_axis(&line, 0);
    return ndi_is_packed(&line) ? NDK_PACKED : line.stride[0] == 0 ? NDK_REPEATED : NDK_STRIDED;
}

/* What each takes of a GPU's shared memory, and of its registers on the way there. */
static int64_t staged_bytes(const ndi_matrices *matrices) {
    return form_of(matrices) == NDK_REPEATED
               ? 0
               : matrices->rows * matrices->columns * ndi_max(matrices->starts.type->size, WORD);
}

nd_status ndi_multiply_small(const ndi_factors *factors) {
    static ndi_program program = NDI_BUILT_IN("ops/products/small.cuh", "multiply_small");
    ndi_queue *queue = factors->to.starts.queue;
    const int64_t bytes = staged_bytes(&factors->a) + staged_bytes(&factors->b);
    int group = MOST_IN_GROUP;
    while (group * bytes > GROUP_BYTES) group /= 2;
    ndi_layout groups = factors->to.starts.layout;
    groups.dim[groups.rank - 1] = ndi_ceil_div(groups.dim[groups.rank - 1], group);
    const ndk_small_job job = {.m = (int)factors->a.rows,
                               .n = (int)factors->b.columns,
                               .k = (int)factors->b.rows,
                               .group = group,
                               .to_form = form_of(&factors->to),
                               .a_form = form_of(&factors->a),
                               .b_form = form_of(&factors->b),
                               .groups = ndi_counter(&groups, 0),
                               .sum = ndi_placeholder(queue, factors->sum),
                               .to = ndi_elements_of(&factors->to, 0),
                               .a = ndi_elements_of(&factors->a, 0),
                               .b = ndi_elements_of(&factors->b, 0)};
    return run(&program, NDI_JOB_AT(ndk_small_job, &job), queue, job.groups.items);
}

/* ---- Thin results */

/* The view of m x n x k terms that has these strides. */
static ndi_operand terms_of(const ndi_factors *factors, const ndi_matrices *own, int64_t along_m,
                            int64_t along_n, int64_t along_k) {
    ndi_operand terms = own->starts;
    ndi_append_axis(&terms.layout, factors->a.rows, along_m);
    ndi_append_axis(&terms.layout, factors->b.columns, along_n);
    ndi_append_axis(&terms.layout, factors->b.rows, along_k);
    return terms;
}

nd_status ndi_multiply_thin(const ndi_factors *factors) {
    const ndi_matrices *to = &factors->to, *a = &factors->a, *b = &factors->b;
    const ndi_operand sums = terms_of(factors, to, to->row_stride, to->column_stride, 0),
                      left = terms_of(factors, a, a->row_stride, 0, a->column_stride);
    char text[64];
    snprintf(text, sizeof text, "%s(a) * %s(b)", factors->sum->spelling, factors->sum->spelling);
    ndi_formula formula;
    ndi_formula_of(&left, &formula);
    formula.text = text;
    formula.values[formula.count++].kind = ND_ARG_VIEW;
    formula.views[formula.view_count++] = terms_of(factors, b, 0, b->column_stride, b->row_stride);
    return ndi_fold(&sums, ND_SUM, NDK_REDUCE, &formula, 1U << (sums.layout.rank - 1));
}

/* ---- Tiles */

/* The CPU's are the largest that fit its cache and keep its threads busy. */
static ndi_tile_size choose_tile(const ndi_factors *factors, bool is_general) {
    const ndi_queue *queue = factors->to.starts.queue;
    const int64_t m = factors->to.rows, n = factors->to.columns;
    if (ndi_traits_of(queue)->takes_grids) {
        const int side =
            !is_general && ndi_min(m, n) > WIDE_GPU_TILE / 2 ? WIDE_GPU_TILE : NDK_PRODUCT_SIDE;
        return (ndi_tile_size){side, side};
    }
    const int64_t wanted =
        ndi_ceil_div((int64_t)TILES_PER_PROCESSOR * queue->device->info.processors,
                     ndi_count(&factors->to.starts.layout));
    ndi_tile_size tile = {NDK_PRODUCT_ROWS, (int)(NDK_PRODUCT_ROW_BYTES / factors->sum->size)};
    while (ndi_ceil_div(m, tile.height) * ndi_ceil_div(n, tile.width) < wanted &&
           tile.height > LEAST_CPU_TILE)
        *(tile.width > tile.height ? &tile.width : &tile.height) /= 2;
    return tile;
}

nd_status ndi_multiply_in_tiles(const ndi_factors *factors, bool is_general) {
    static ndi_program program = NDI_BUILT_IN("ops/products/tiled.cuh", "multiply_tiles");
    ndi_queue *queue = factors->to.starts.queue;
    const ndi_tile_size tile = choose_tile(factors, is_general);
    const int rank = is_general ? ND_MAX_RANK : TILED_RANK;
    const ndi_operand to = ndi_elements_of(&factors->to, rank);
    const ndk_tiled_job job = {.side = ndi_traits_of(queue)->takes_grids ? tile.width : 0,
                               .height = tile.height,
                               .width = tile.width,
                               .tiles = ndi_tile_counter(to.layout, tile.height, tile.width),
                               .sum = ndi_placeholder(queue, factors->sum),
                               .to = to,
                               .a = ndi_elements_of(&factors->a, rank),
                               .b = ndi_elements_of(&factors->b, rank)};
    return run(&program, NDI_JOB_AT(ndk_tiled_job, &job), queue, job.tiles.items);
}
