/* nd_correlate, whose kernel is in kernels/ndk/ops/correlate.cuh. */
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/components.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/edge.h"
#include "ops/reduce.h"
#include "ops/views.h"

#include <ndk/ops/correlate.cuh>

enum { TO, FROM, WEIGHTS, LAYOUTS };
enum {
    SHORTEST_LINE = 16,
    WIDEST_PATCH = 32,
    GENERAL_PATCH = 8,
    LARGEST_SQUARE = 9, /* A tall tile's values then fit shared memory, whatever their type. */
    MOST_NARROW_WEIGHTS = 256
};

typedef struct filter {
    ndi_operand weights; /* With the data's rank. */
    nd_edge edge;
} filter;

static bool needs_double(const nd_type *type) {
    return ndi_is_integer(type) ? type->size > 2 : type->alignment > 4;
}

/* A float would lose digits of the operands or of a long sum, or truncate to the wrong integer. */
static bool is_wide(const ndi_operand *to, const ndi_operand *from, const ndi_operand *weights) {
    return needs_double(to->type) || needs_double(from->type) || needs_double(weights->type) ||
           ndi_is_integer(to->type) || ndi_count(&weights->layout) > MOST_NARROW_WEIGHTS;
}

static void swap_axes(ndi_layout *layouts, int a, int b) {
    for (ndi_layout *each = layouts; each < layouts + LAYOUTS; each++) {
        const int64_t size = each->dim[a], stride = each->stride[a];
        each->dim[a] = each->dim[b], each->stride[a] = each->stride[b];
        each->dim[b] = size, each->stride[b] = stride;
    }
}

/* Long axes make the best lines, and of those the densest. */
static bool is_better_line(const ndi_layout *to, int a, int b) {
    if (ndi_min(to->dim[a], to->dim[b]) < SHORTEST_LINE) return to->dim[a] > to->dim[b];
    return ndi_abs(to->stride[a]) < ndi_abs(to->stride[b]);
}

static void add_leading_axes(ndi_layout *layout, int rank) {
    int64_t dim[ND_MAX_RANK];
    for (int axis = 0, own = layout->rank - rank; axis < rank; axis++, own++)
        dim[axis] = own < 0 ? 1 : layout->dim[own];
    ndi_stretch(layout, rank, dim);
}

static void choose_tile_axes(ndi_layout *layouts) {
    for (int i = 0; i < LAYOUTS; i++)
        add_leading_axes(&layouts[i], (int)ndi_max(layouts[i].rank, 2));
    for (int place = layouts->rank - 1; place >= layouts->rank - 2; place--)
        for (int axis = place - 1; axis >= 0; axis--)
            if (is_better_line(layouts, axis, place)) swap_axes(layouts, axis, place);
}

/* Patches of one size, as small as their number allows. */
static int patch_side(int64_t size, int64_t most) {
    return (int)ndi_ceil_div(size, ndi_ceil_div(size, most));
}

static nd_status run(const ndi_operand *to, const ndi_operand *from, const filter *how,
                     const ndi_attempt *attempt) {
    static ndi_program program = NDI_BUILT_IN("ops/correlate.cuh", "correlate");
    ndi_layout layouts[] = {to->layout, from->layout, how->weights.layout};
    if (layouts[WEIGHTS].rank < to->layout.rank) /* The components. */
        ndi_append_axis(&layouts[WEIGHTS], 1, 0);
    choose_tile_axes(layouts);
    ndi_suit_attempt(attempt, LAYOUTS, layouts);
    const int64_t *sides = layouts[TO].dim + layouts->rank - 2,
                  *taps = layouts[WEIGHTS].dim + layouts->rank - 2;
    const bool is_tall = ndi_traits_of(to->queue)->warp_bits && !attempt->is_general &&
                         sides[0] >= SHORTEST_LINE &&
                         (taps[0] > 1 || sides[1] < NDK_CORRELATED_TILE / 2);
    ndk_correlate_job job = {.is_wide = is_wide(to, from, &how->weights),
                             .height = is_tall ? NDK_TALL_TILE : 1,
                             .patch_height = is_tall ? patch_side(taps[0], LARGEST_SQUARE) : 1,
                             .patch_width =
                                 patch_side(taps[1], is_tall ? LARGEST_SQUARE : WIDEST_PATCH),
                             .edge = (int)how->edge,
                             .to = ndi_borrow(to, &layouts[TO], true),
                             .from = ndi_borrow(from, &layouts[FROM], false),
                             .weights = ndi_borrow(&how->weights, &layouts[WEIGHTS], false)};
    if (attempt->is_general) job.is_wide = true, job.patch_width = GENERAL_PATCH;
    job.tiles = ndi_tile_counter(layouts[TO], job.height, NDK_CORRELATED_TILE / job.height);
    job.patches = ndi_tile_counter(layouts[WEIGHTS], job.patch_height, job.patch_width);
    return ndi_run_blocks(&program, NDI_JOB_AT(ndk_correlate_job, &job), to->queue,
                          job.tiles.items);
}

static nd_status correlate(const ndi_operand *to, const ndi_operand *from, const void *how) {
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, to->queue, status) status = run(to, from, how, &attempt);
    return status;
}

static nd_status check(const ndi_operand *to, const ndi_operand *from, const ndi_operand *weights) {
    if (weights->layout.rank > from->layout.rank || ndi_count(&weights->layout) == 0)
        return ndi_fail(ND_ERR_EXTENT,
                        "the weights have extent %s (want at least one, on no more axes than the "
                        "source %s has)",
                        NDI_SHOW(weights->layout), NDI_SHOW(from->layout));
    if (!ndi_is_scalar(weights->type))
        return ndi_fail(ND_ERR_TYPE, "the weights must be plain numbers, not %s",
                        weights->type->name);
    nd_status status = ndi_check_op(ND_SUM, to->type, from->type, 0);
    if (!status) status = ndi_check_op(ND_SUM, ndi_innermost(to->type), weights->type, 0);
    return status ? status : ndi_check_same_extent(to, from);
}

nd_status nd_correlate(nd_view to, nd_view from, nd_view weights, nd_edge edge) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, weights, (int)edge));
    ndi_views opened;
    const ndi_operand *views = opened.at;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, from, weights);
    if (!status) status = ndi_check_edge(edge);
    if (!status) status = check(&views[TO], &views[FROM], &views[WEIGHTS]);
    if (!status) status = ndi_set_inputs_apart(&opened);
    if (status) return ndi_close_views(&opened, status);
    filter how = {views[WEIGHTS], edge};
    add_leading_axes(&how.weights.layout, from.extent.rank);
    return NDI_NOTE(
        ndi_close_views(&opened, ndi_by_component(&views[TO], &views[FROM], correlate, &how)),
        "correlate", NDI_NOTED(to, from, weights));
}
