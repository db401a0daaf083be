#include "grad/rules/numerics.h"

#include "grad/rules/moves.h"

/* What the derivatives of a step with three views are worked out in. */
static const nd_type *working_type(const ndi_pass *pass) {
    unsigned makeup = 0;
    for (int i = 0; i < 3; i++) makeup |= ndi_makeup_of(ndi_given(pass, i)->type);
    return ndi_float_for(makeup, ndi_is_complex(ndi_given(pass, 0)->type));
}

static nd_view conjugate(ndi_pass *pass, nd_view view) {
    if (view.status || !ndi_is_complex(view.type)) return view;
    const nd_view copy = ndi_scratch_like(pass, view, NULL, false);
    NDI_DO(pass, nd_eval(ndi_scalars_of(copy), "conj(a)", ndi_scalars_of(view)));
    return copy;
}

/* ---- Products */

static nd_view transposed(nd_view view) {
    nd_index axes = {view.extent.rank, {0, 1, 2, 3, 4, 5, 6, 7}};
    if (axes.rank >= 2) axes.at[axes.rank - 2]++, axes.at[axes.rank - 1]--;
    return nd_permute(view, axes);
}

/* A rank-1 factor as the row or the column that it stands for. */
static nd_view as_matrix(nd_view view, int i) {
    return view.extent.rank == 1 ? ndi_with_axis(view, i - 1) : view;
}

static void matmul(ndi_pass *pass, nd_view taken) {
    if (ndi_given(pass, 2)->extent.rank == 1) taken = ndi_with_axis(taken, taken.extent.rank);
    if (ndi_given(pass, 1)->extent.rank == 1) taken = ndi_with_axis(taken, taken.extent.rank - 1);
    for (int i = 1; i <= 2; i++) {
        if (!ndi_is_active(pass, i)) continue;
        const nd_view to = as_matrix(ndi_gradient_at(pass, i), i),
                      other =
                          transposed(conjugate(pass, as_matrix(ndi_values_at(pass, 3 - i), 3 - i)));
        if (NDI_DO(pass, taken.status ? taken.status : to.status)) return;
        nd_extent extent = taken.extent;
        for (int k = 1; k <= 2; k++)
            extent.dim[extent.rank - k] = to.extent.dim[to.extent.rank - k];
        const nd_view product =
            ndi_scratch(pass, ndi_shaped_like(taken.type, working_type(pass)), extent, false);
        NDI_DO(pass, i == 1 ? nd_matmul(product, taken, other) : nd_matmul(product, other, taken));
        ndi_accumulate(pass, to, product);
    }
}

/* ---- Transforms */

static double points_in(const nd_extent *extent, const nd_index *axes) {
    double count = 1;
    for (int k = 0; k < axes->rank; k++) count *= (double)extent->dim[axes->at[k]];
    return count;
}

/* Half of a real signal's spectrum leaves out the mirror images of these bins, so a transform to
 * that signal counts them twice. */
static void scale_mirrored(ndi_pass *pass, nd_view half, const nd_extent *signal, double factor) {
    const nd_index *axes = ndi_index_at(pass, 2);
    const int axis = (int)axes->at[axes->rank - 1];
    const nd_view bins = ndi_range_of(half, axis, 1, (signal->dim[axis] - 1) / 2);
    NDI_DO(pass, nd_eval(bins, "a * b", bins, factor));
}

static void fft(ndi_pass *pass, nd_view taken) {
    const nd_view *from = ndi_given(pass, 1);
    const nd_view signal = ndi_scratch_like(pass, *from, NULL, false);
    if (!ndi_is_complex(from->type)) scale_mirrored(pass, taken, &from->extent, 0.5);
    NDI_DO(pass, nd_inverse_fft(signal, taken, *ndi_index_at(pass, 2)));
    NDI_DO(pass, nd_eval(signal, "a * b", signal, points_in(&from->extent, ndi_index_at(pass, 2))));
    ndi_pass_on(pass, 1, signal);
}

static void inverse_fft(ndi_pass *pass, nd_view taken) {
    const nd_view *to = ndi_given(pass, 0);
    const nd_view spectrum = ndi_scratch_like(pass, *ndi_given(pass, 1), NULL, false);
    NDI_DO(pass, nd_fft(spectrum, taken, *ndi_index_at(pass, 2)));
    if (!ndi_is_complex(to->type)) scale_mirrored(pass, spectrum, &to->extent, 2);
    NDI_DO(pass,
           nd_eval(spectrum, "a * b", spectrum, 1 / points_in(&to->extent, ndi_index_at(pass, 2))));
    ndi_pass_on(pass, 1, spectrum);
}

/* ---- Correlations, as those that need no edge of a source that has been padded */

typedef struct padding {
    nd_extent extent;
    nd_index before, after;
} padding;

static padding padding_of(const ndi_pass *pass) {
    const nd_extent *weights = &ndi_given(pass, 2)->extent;
    padding own = {.extent = ndi_given(pass, 0)->extent};
    own.before.rank = own.after.rank = own.extent.rank;
    for (int k = 0, axis = own.extent.rank - weights->rank; k < weights->rank; k++, axis++) {
        own.before.at[axis] = weights->dim[k] / 2;
        own.after.at[axis] = weights->dim[k] - 1 - own.before.at[axis];
        own.extent.dim[axis] += weights->dim[k] - 1;
    }
    return own;
}

static void correlate_to_source(ndi_pass *pass, nd_view taken, const padding *pad, nd_edge edge) {
    const nd_type *type = ndi_shaped_like(ndi_given(pass, 0)->type, working_type(pass));
    const nd_view padded = ndi_scratch(pass, type, pad->extent, false),
                  spread = ndi_scratch(pass, type, pad->extent, false);
    nd_view weights = conjugate(pass, ndi_values_at(pass, 2));
    for (int axis = 0; axis < weights.extent.rank; axis++) weights = nd_flip(weights, axis);
    NDI_DO(pass, nd_pad(padded, taken, pad->after, ND_EDGE_ZERO));
    NDI_DO(pass, nd_correlate(spread, padded, weights, ND_EDGE_ZERO));
    ndi_pass_on(pass, 1,
                ndi_fold_edges(pass, spread, &pad->before, &ndi_given(pass, 0)->extent, edge));
}

/* Each weight's is a dot product. */
static void correlate_to_weights(ndi_pass *pass, nd_view taken, const padding *pad, nd_edge edge) {
    const nd_extent *shape = &ndi_given(pass, 2)->extent, *extent = &ndi_given(pass, 0)->extent;
    const nd_view padded = ndi_scratch(pass, ndi_given(pass, 1)->type, pad->extent, false),
                  sums = ndi_scratch(pass, working_type(pass), *shape, false),
                  factors = ndi_scalars_of(conjugate(pass, taken));
    NDI_DO(pass, nd_pad(padded, ndi_values_at(pass, 1), pad->before, edge));
    for (int64_t k = 0; k < ndi_product(shape->rank, shape->dim) && !pass->status; k++) {
        nd_index origin = {.rank = extent->rank};
        nd_view sum = sums;
        for (int64_t axis = shape->rank - 1, rest = k; axis >= 0; rest /= shape->dim[axis--]) {
            origin.at[extent->rank - shape->rank + axis] = rest % shape->dim[axis];
            sum = nd_project(sum, (int)axis, rest % shape->dim[axis]);
        }
        pass->status = nd_reduce_eval(sum, ND_SUM, "a * b", factors,
                                      ndi_scalars_of(nd_section(padded, origin, *extent)));
    }
    ndi_pass_on(pass, 2, sums);
}

static void correlate(ndi_pass *pass, nd_view taken) {
    const nd_extent *weights = &ndi_given(pass, 2)->extent;
    if (ndi_product(weights->rank, weights->dim) == 0) return;
    const padding pad = padding_of(pass);
    const nd_edge edge = (nd_edge)ndi_int_at(pass->step, 3);
    if (ndi_is_active(pass, 1)) correlate_to_source(pass, taken, &pad, edge);
    if (ndi_is_active(pass, 2)) correlate_to_weights(pass, taken, &pad, edge);
}

/* Each factor is needed only for the other's gradient. */
#define REFINE_BILINEAR(name)                                                                      \
    static const ndi_rule *refine_##name(const ndi_step *step) {                                   \
        static const ndi_rule by[] = {{"nd_" #name, name, .needs = 1 << 2, .is_total = true},      \
                                      {"nd_" #name, name, .needs = 1 << 1, .is_total = true}};     \
        return !step->arguments[2].is_active   ? &by[0]                                            \
               : !step->arguments[1].is_active ? &by[1]                                            \
                                               : NULL;                                             \
    }
REFINE_BILINEAR(matmul)
REFINE_BILINEAR(correlate)

const ndi_rule ndi_numeric_rules[] = {
    {"nd_matmul", matmul, refine_matmul, .needs = 1 << 1 | 1 << 2, .is_total = true},
    {"nd_correlate", correlate, refine_correlate, .needs = 1 << 1 | 1 << 2, .is_total = true},
    {"nd_fft", fft, .is_total = true},
    {"nd_inverse_fft", inverse_fft, .is_total = true},
    {NULL}};
