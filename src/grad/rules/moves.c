#include "grad/rules/moves.h"

#include "core/overlap.h"

#include <ndcuda/point_grid.cuh>

static void copy(ndi_pass *pass, nd_view taken) { ndi_pass_on(pass, 1, taken); }

static void concatenate(ndi_pass *pass, nd_view taken) {
    const int axis = ndi_int_at(pass->step, 1);
    int64_t start = 0;
    for (int i = 2; i < pass->step->count; i++) {
        const int64_t size = ndi_given(pass, i)->extent.dim[axis];
        ndi_pass_on(pass, i, ndi_range_of(taken, axis, start, size));
        start += size;
    }
}

static void roll(ndi_pass *pass, nd_view taken) {
    nd_index back = *ndi_index_at(pass, 2);
    for (int axis = 0; axis < back.rank; axis++)
        back.at[axis] = -(back.at[axis] % ndi_given(pass, 0)->extent.dim[axis]);
    const nd_view rolled = ndi_scratch_like(pass, taken, NULL, false);
    NDI_DO(pass, nd_roll(rolled, taken, back));
    ndi_pass_on(pass, 1, rolled);
}

/* ---- Padding */

/* `outside` follows `inside` along the axis. */
static void fold_side(ndi_pass *pass, nd_view inside, nd_view outside, int axis, nd_edge edge) {
    if (pass->status) return;
    const int64_t size = inside.extent.dim[axis], width = outside.extent.dim[axis];
    if (edge == ND_EDGE_CLAMP)
        ndi_accumulate(pass, ndi_range_of(inside, axis, size - 1, 1), outside);
    for (int64_t start = 0; start < width && edge > ND_EDGE_CLAMP; start += size) {
        const int64_t count = ndi_min(size, width - start);
        if (edge == ND_EDGE_SYMMETRIC) inside = nd_flip(inside, axis);
        ndi_accumulate(pass, ndi_range_of(inside, axis, 0, count),
                       ndi_range_of(outside, axis, start, count));
    }
    NDI_DO(pass, ndi_clear(outside));
}

nd_view ndi_fold_edges(ndi_pass *pass, nd_view whole, const nd_index *before,
                       const nd_extent *extent, nd_edge edge) {
    if (ndi_product(extent->rank, extent->dim) == 0) edge = ND_EDGE_ZERO;
    for (int axis = 0; axis < before->rank && !NDI_DO(pass, whole.status); axis++) {
        const int64_t start = before->at[axis], end = start + extent->dim[axis];
        const nd_view inside = ndi_range_of(whole, axis, start, extent->dim[axis]);
        fold_side(pass, inside, ndi_range_of(whole, axis, end, whole.extent.dim[axis] - end), axis,
                  edge);
        fold_side(pass, nd_flip(inside, axis), nd_flip(ndi_range_of(whole, axis, 0, start), axis),
                  axis, edge);
        whole = inside;
    }
    return whole;
}

static void pad(ndi_pass *pass, nd_view taken) {
    ndi_pass_on(pass, 1,
                ndi_fold_edges(pass, taken, ndi_index_at(pass, 2), &ndi_given(pass, 1)->extent,
                               (nd_edge)ndi_int_at(pass->step, 3)));
}

static void fold_in_place(ndi_pass *pass, const nd_index *before, const nd_extent *extent) {
    ndi_fold_edges(pass, ndi_gradient_at(pass, 0), before, extent,
                   (nd_edge)ndi_int_at(pass->step, pass->step->count - 1));
}

static void pad_in_place(ndi_pass *pass, nd_view taken) {
    (void)taken;
    fold_in_place(pass, ndi_index_at(pass, 2), &ndi_given(pass, 1)->extent);
}

/* Where the source is the destination's own inside, only the halo changes. */
static const ndi_rule *refine_pad(const ndi_step *step) {
    static const ndi_rule in_place = {"nd_pad", .reverse = pad_in_place};
    const nd_view *to = &step->arguments[0].arg.as.view, *from = &step->arguments[1].arg.as.view;
    const nd_index *before = &step->arguments[2].arg.as.index;
    const nd_view inside = nd_section(*to, *before, from->extent);
    if (inside.status || to->type != from->type) return NULL;
    const ndi_layout first = ndi_layout_of(&inside), second = ndi_layout_of(from);
    return ndi_same_layout(&first, &second) ? &in_place : NULL;
}

static void fill_halo(ndi_pass *pass, nd_view taken) {
    (void)taken;
    const nd_index *width = ndi_index_at(pass, 1);
    nd_extent inside = ndi_given(pass, 0)->extent;
    for (int axis = 0; axis < inside.rank; axis++) inside.dim[axis] -= 2 * width->at[axis];
    fold_in_place(pass, width, &inside);
}

/* ---- Gathers and scatters, whose arguments are to, from, indices and axis */

/* Calls `visit` with each part of the elements that is no struct and holds floats. The views have
 * one type. */
typedef void part_visitor(ndi_pass *pass, const nd_view *views);
static void for_parts(ndi_pass *pass, int count, const nd_view *views, part_visitor *visit) {
    for (int i = 0; i < count; i++) NDI_DO(pass, views[i].status);
    if (pass->status || !ndi_holds_floats(views->type)) return;
    nd_view parts[4];
    if (views->type->component) {
        for (int i = 0; i < count; i++) parts[i] = ndi_scalars_of(views[i]);
        for_parts(pass, count, parts, visit);
    } else if (views->type->kind != NDI_STRUCT) {
        visit(pass, views);
    }
    for (int member = 0; member < views->type->member_count; member++) {
        for (int i = 0; i < count; i++) parts[i] = ndi_member_of(views[i], member);
        for_parts(pass, count, parts, visit);
    }
}

static void add_scattered(ndi_pass *pass, const nd_view *views) {
    const nd_view to = views[0], from = views[1];
    const ndi_layout layout = ndi_layout_of(&to);
    const bool is_apart = ndi_may_overlap_itself(&layout);
    const nd_view sums = is_apart ? ndi_scratch_like(pass, to, NULL, true) : to;
    NDI_DO(pass, nd_scatter_add(sums, from, ndi_values_at(pass, 2), ndi_int_at(pass->step, 3)));
    if (is_apart) ndi_accumulate(pass, to, sums);
}

static void gather(ndi_pass *pass, nd_view taken) {
    for_parts(pass, 2, (nd_view[]){ndi_gradient_at(pass, 1), taken}, add_scattered);
}

/* The extent of `from`, once it is broadcast. */
static nd_extent dense_extent(const ndi_pass *pass, const nd_extent *indexed) {
    const nd_extent *indices = &ndi_given(pass, 2)->extent;
    const int axis = ndi_int_at(pass->step, 3);
    nd_extent extent = {0};
    for (int k = 0; k < indexed->rank; k++)
        for (int j = 0; j < (k == axis ? indices->rank : 1) && extent.rank < ND_MAX_RANK; j++)
            extent.dim[extent.rank++] = k == axis ? indices->dim[j] : indexed->dim[k];
    return extent;
}

static nd_view gathered(ndi_pass *pass, nd_view from) {
    if (NDI_DO(pass, from.status)) return ndi_failed_view(pass->status);
    const nd_view to = ndi_scratch(pass, from.type, dense_extent(pass, &from.extent), false);
    NDI_DO(pass, nd_gather(to, from, ndi_values_at(pass, 2), ndi_int_at(pass->step, 3)));
    return to;
}

static void scatter_add(ndi_pass *pass, nd_view taken) {
    (void)taken;
    if (ndi_is_active(pass, 1)) ndi_pass_on(pass, 1, gathered(pass, ndi_gradient_at(pass, 0)));
}

/* Of candidates for one element, those that have its value share its gradient. */
static void share_among_winners(ndi_pass *pass, const nd_view *views) {
    const nd_view shares = views[0], candidates = views[1], chosen = views[2];
    const nd_view won = ndi_scratch_like(pass, shares, nd_i32, false),
                  winners = ndi_scratch_like(pass, views[3], nd_i32, true);
    NDI_DO(pass, nd_eval(won, "a == b || (a != a && b != b)", candidates, chosen));
    NDI_DO(pass, nd_scatter_add(winners, won, ndi_values_at(pass, 2), ndi_int_at(pass->step, 3)));
    const nd_view counts = gathered(pass, winners);
    NDI_DO(pass, nd_eval(shares, "b ? a / c : 0 * b", shares, won, counts));
}

static void scatter(ndi_pass *pass, nd_view taken) {
    (void)taken;
    const nd_view to = ndi_gradient_at(pass, 0);
    const nd_extent dense = dense_extent(pass, &ndi_given(pass, 0)->extent);
    nd_view shares = {0};
    if (ndi_is_active(pass, 1)) {
        shares = gathered(pass, to);
        const nd_view views[] = {shares, ndi_stretched(ndi_values_at(pass, 1), &dense),
                                 gathered(pass, pass->result), pass->result};
        for_parts(pass, 4, views, share_among_winners);
    }
    const nd_view zero = ndi_scratch(pass, ndi_given(pass, 0)->type, ND_SCALAR, true);
    NDI_DO(pass, nd_scatter(to, zero, ndi_values_at(pass, 2), ndi_int_at(pass->step, 3)));
    ndi_pass_on(pass, 1, shares);
}

/* See kernels/ndk/grad/point_grid.cuh. */
static void point_grid(ndi_pass *pass, nd_view taken) {
    const nd_view *points = ndi_given(pass, 1);
    taken.type = points->type, taken.extent = points->extent;
    taken.stride[0] = points->type->size;
    taken.data_ += taken.status ? 0 : ND_GRID_HEAD_BYTES_;
    ndi_pass_on(pass, 1, taken);
}

const ndi_rule ndi_move_rules[] = {
    {"nd_copy", copy, .is_total = true},
    {"nd_clone", copy, .is_total = true, .has_result = true},
    {"nd_concatenate", concatenate, .is_total = true},
    {"nd_roll", roll, .is_total = true},
    {"nd_pad", pad, refine_pad, .is_total = true},
    {"nd_fill_halo", .reverse = fill_halo},
    {"nd_gather", gather, .needs = 1 << 2, .is_total = true},
    {"nd_scatter", scatter, .needs = 1 << 1 | 1 << 2, .needs_result = true},
    {"nd_scatter_add", scatter_add, .needs = 1 << 2},
    {"nd_point_grid_create", point_grid, .is_total = true, .has_result = true},
    {"nd_point_grid_update", point_grid, .is_total = true},
    {NULL}};
