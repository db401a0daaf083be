#include "grad/rules/folds.h"

#include "grad/rules/kernels.h"

static nd_op op_of(const ndi_step *step) { return (nd_op)ndi_int_at(step, 1); }

static bool is_linear(nd_op op) { return op == ND_SUM || op == ND_MEAN; }

static double count_folded(const ndi_pass *pass, const nd_extent *source) {
    const nd_extent *result = &ndi_given(pass, 0)->extent;
    return (double)ndi_product(source->rank, source->dim) /
           (double)ndi_product(result->rank, result->dim);
}

/* The gradient of each term of a sum or a mean, in floats of at least 32 bits. */
static nd_view spread(ndi_pass *pass, nd_view taken, const nd_extent *source) {
    const nd_type *type = ndi_given(pass, 0)->type;
    const unsigned makeup = ndi_makeup_of(type);
    if (makeup & NDI_HALVES) taken = ndi_converted(pass, taken, nd_f32);
    if (op_of(pass->step) == ND_MEAN)
        NDI_DO(pass, nd_eval(taken, "a / b", taken, count_folded(pass, source)));
    return ndi_stretched(taken, source);
}

/* The gradient of each of `values`, for the other operations. */
static nd_view unfold(ndi_pass *pass, nd_view taken, nd_view values) {
    if (NDI_DO(pass, values.status)) return values;
    const nd_op op = op_of(pass->step);
    const double count = count_folded(pass, &values.extent);
    const bool is_complex = ndi_is_complex(values.type);
    const nd_view result = ndi_scratch_like(
        pass, values, ndi_float_for(ndi_makeup_of(values.type), is_complex), false);
    while (!taken.status && taken.extent.rank < values.extent.rank) taken = ndi_with_axis(taken, 0);
    const nd_view x = ndi_scalars_of(values), to = ndi_scalars_of(result),
                  g = ndi_real_of(ndi_scalars_of(taken));
    const nd_view whole =
        ndi_scratch_like(pass, g, op == ND_VARIANCE && is_complex ? nd_c128 : nd_f64, false);
    NDI_DO(pass, nd_reduce(whole, op == ND_VARIANCE ? ND_MEAN : op, x));
    if (op == ND_VARIANCE) {
        NDI_DO(pass, nd_eval(to, "(a - b) * (c * d)", x, whole, g, 2 / count));
    } else if (op == ND_L2_NORM) {
        NDI_DO(pass, nd_eval(to, "b == 0 || c == 0 ? a * 0.0 : a / b * c", x, whole, g));
    } else {
#define IS_EXTREME "(a == b || a != a)"
        const nd_view ties = ndi_scratch_like(pass, g, nd_f64, false);
        NDI_DO(pass, nd_reduce_eval(ties, ND_SUM, IS_EXTREME, x, whole));
        NDI_DO(pass, nd_eval(to, IS_EXTREME " ? c / d : 0", x, whole, g, ties));
    }
    return result;
}

static void reduce(ndi_pass *pass, nd_view taken) {
    ndi_pass_on(pass, 2,
                is_linear(op_of(pass->step)) ? spread(pass, taken, &ndi_given(pass, 2)->extent)
                                             : unfold(pass, taken, ndi_values_at(pass, 2)));
}

static void reduce_eval(ndi_pass *pass, nd_view taken) {
    nd_extent extent = {0};
    bool is_complex = false;
    for (int i = 2; i < pass->step->count; i++) {
        const nd_arg *arg = &pass->step->arguments[i].arg;
        if (arg->kind == ND_ARG_VIEW)
            ndi_widen_extent(&extent, arg->as.view.extent.rank, arg->as.view.extent.dim);
        if (arg->kind <= ND_ARG_VALUE)
            is_complex |= ndi_has_complex(arg->kind == ND_ARG_VIEW ? arg->as.view.type : arg->type);
    }
    const nd_op op = op_of(pass->step);
    if (is_linear(op)) {
        ndi_reverse_expression(pass, 2, spread(pass, taken, &extent), true);
        return;
    }
    const nd_type *part = is_complex && op >= ND_VARIANCE ? nd_c128 : nd_f64;
    const nd_view values =
        ndi_scratch(pass, ndi_shaped_like(ndi_given(pass, 0)->type, part), extent, false);
    ndi_operands operands;
    ndi_take_operands(pass, 2, &operands);
    NDI_DO(pass, nd_eval_args(values, pass->step->text, operands.count, operands.args));
    ndi_reverse_expression(pass, 2, unfold(pass, taken, values), false);
}

static void scan(ndi_pass *pass, nd_view taken) {
    const int axis = ndi_int_at(pass->step, 3);
    const nd_view back = nd_flip(taken, axis);
    const bool is_inclusive = strcmp(pass->step->rule->call, "nd_scan") == 0;
    NDI_DO(pass, (is_inclusive ? nd_scan : nd_scan_exclusive)(back, ND_SUM, back, axis));
    ndi_pass_on(pass, 2, taken);
}

static const ndi_rule stepped = {"", .is_total = true, .is_stepped = true},
                      lacking = {"", .is_total = true};

static const ndi_rule *refine_reduction(const ndi_step *step) {
    const nd_op op = op_of(step);
    return op >= ND_ARGMIN && op <= ND_ALL ? &stepped : op == ND_PRODUCT ? &lacking : NULL;
}

static const ndi_rule *refine_reduce(const ndi_step *step) {
    static const ndi_rule linear = {"nd_reduce", reduce, .is_total = true};
    return is_linear(op_of(step)) ? &linear : refine_reduction(step);
}

static const ndi_rule *refine_scan(const ndi_step *step) {
    return op_of(step) == ND_SUM ? NULL : op_of(step) >= ND_ANY ? &stepped : &lacking;
}

const ndi_rule ndi_fold_rules[] = {
    {"nd_reduce", reduce, refine_reduce, .needs = 1 << 2, .is_total = true},
    {"nd_reduce_eval", reduce_eval, refine_reduction, .needs = ~1U, .is_total = true},
    {"nd_scan", scan, refine_scan, .is_total = true},
    {"nd_scan_exclusive", scan, refine_scan, .is_total = true},
    {NULL}};
