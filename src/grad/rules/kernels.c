#include "grad/rules/kernels.h"

#include "core/error.h"
#include "core/grid_type.h"
#include "grad/formula.h"
#include "grad/reverse.h"
#include "ops/launch.h"

void ndi_take_operands(ndi_pass *pass, int first, ndi_operands *operands) {
    operands->count = pass->step->count - first;
    for (int i = 0; i < operands->count; i++) {
        nd_arg *arg = &operands->args[i];
        *arg = pass->step->arguments[first + i].arg;
        if (arg->kind != ND_ARG_VIEW) continue;
        const uint64_t constness = arg->as.view.flags_ & NDI_CONST;
        arg->as.view = ndi_values_at(pass, first + i);
        arg->as.view.flags_ |= constness;
    }
}

static void refuse_halves(ndi_pass *pass, int i, int first) {
    const nd_type *type = ndi_given(pass, i)->type;
    if (pass->status || !(ndi_makeup_of(type) & NDI_HALVES)) return;
    pass->status =
        ndi_fail(ND_ERR_UNSUPPORTED,
                 "its argument %d holds %s, and halves have derivatives only in "
                 "operations (convert them with nd_eval, or pass a constant as nd_const)",
                 i - first + 1, type->name);
    pass->can_go_on = true;
}

static void finish(ndi_pass *pass, nd_status status) {
    pass->status = status;
    pass->can_go_on = status == ND_ERR_UNSUPPORTED && pass->reverser.has_changed_nothing;
}

/* ---- Expressions */

/* Halves go by way of floats. */
void ndi_reverse_expression(ndi_pass *pass, int first, nd_view seeds, bool adds) {
    ndi_operands operands;
    nd_view floats[ND_MAX_ARGS] = {{0}};
    char *gradients[ND_MAX_ARGS];
    ndi_take_operands(pass, first, &operands);
    ndi_reversed own = {operands.count, operands.args, .gradients = gradients};
    for (int i = 0; i < operands.count; i++) {
        if (!ndi_is_active(pass, first + i)) continue;
        const nd_type *part = ndi_innermost(ndi_given(pass, first + i)->type);
        if (part == nd_f16 || part == nd_bf16) {
            operands.args[i].as.view = ndi_converted(pass, operands.args[i].as.view, nd_f32);
            floats[i] = ndi_scratch_like(pass, operands.args[i].as.view, NULL, true);
        } else {
            refuse_halves(pass, first + i, first);
        }
        gradients[i] = floats[i].type ? floats[i].data_ : ndi_gradient_at(pass, first + i).data_;
        own.active |= 1U << i;
    }
    if (pass->status) return;
    finish(pass, ndi_reverse_formula(&pass->reverser, seeds, adds, pass->step->text, &own));
    for (int i = 0; i < operands.count; i++)
        if (floats[i].type) ndi_pass_on(pass, first + i, floats[i]);
}

/* Each index takes its own element's gradient before it adds to any. So that can stay where it is,
 * unless another index adds to it. */
static void eval(ndi_pass *pass, nd_view taken) {
    const nd_view *to = ndi_given(pass, 0);
    const ndi_layout target = ndi_layout_of(to);
    const bool has_halves = ndi_innermost(to->type)->size == 2;
    bool is_in_the_way = has_halves;
    for (int i = 1; i < pass->step->count; i++) {
        if (!ndi_is_active(pass, i)) continue;
        const ndi_layout layout = ndi_layout_of(ndi_given(pass, i));
        is_in_the_way |=
            ndi_views_overlap(to, ndi_given(pass, i)) &&
            (!ndi_same_layout(&target, &layout) || ndi_given(pass, i)->type != to->type);
    }
    taken = ndi_gradient_at(pass, 0);
    if (is_in_the_way) {
        const nd_view own = taken;
        taken = ndi_converted(pass, own, has_halves ? nd_f32 : NULL);
        NDI_DO(pass, ndi_clear(own));
    }
    ndi_reverse_expression(pass, 1, taken, false);
    if (is_in_the_way) pass->can_go_on = false;
}

/* ---- Kernels. Their arguments follow the launch's shape. */

static void follow_rule(ndi_pass *pass, int first) {
    const ndi_step *step = pass->step;
    ndi_operands all;
    ndi_take_operands(pass, first, &all);
    for (int i = 0; i < step->count - first; i++) {
        if (all.args[i].kind != ND_ARG_VIEW) continue;
        all.args[i].as.view.flags_ |= NDI_CONST;
        const nd_type *type = ndi_given(pass, first + i)->type;
        if (ndi_is_grid(type) || !ndi_holds_floats(type)) continue;
        if (all.count == ND_MAX_ARGS)
            NDI_DO(pass, ndi_fail(ND_ERR_ARGUMENT, "its rule would take more than %d arguments",
                                  ND_MAX_ARGS));
        else
            all.args[all.count++] = ND_ARG(ndi_gradient_at(pass, first + i));
    }
    const nd_arg *shape[] = {&step->arguments[0].arg, &step->arguments[first > 1].arg};
    size_t shared_bytes = 0;
    if (first > 1) memcpy(&shared_bytes, step->arguments[2].arg.as.bytes, sizeof shared_bytes);
    NDI_DO(pass, first > 1
                     ? ndi_launch_raw(step->backward, &shape[0]->as.extent, &shape[1]->as.extent,
                                      shared_bytes, all.count, all.args)
                     : ndi_for_each(step->backward, &shape[0]->as.extent, all.count, all.args));
}

static void for_each(ndi_pass *pass, nd_view taken) {
    (void)taken;
    const ndi_step *step = pass->step;
    if (step->backward) {
        follow_rule(pass, 1);
        return;
    }
    ndi_operands all;
    char *gradients[ND_MAX_ARGS];
    ndi_take_operands(pass, 1, &all);
    ndi_reversed own = {all.count, all.args, .gradients = gradients};
    for (int i = 0; i < all.count; i++) {
        const ndi_argument *each = &step->arguments[1 + i];
        if (!each->is_active && !(each->is_written && ndi_holds_floats(each->arg.as.view.type)))
            continue;
        refuse_halves(pass, 1 + i, 1);
        gradients[i] = ndi_gradient_at(pass, 1 + i).data_;
        own.active |= 1U << i;
    }
    if (!pass->status)
        finish(pass, ndi_reverse_kernel(&pass->reverser, step->program,
                                        &step->arguments[0].arg.as.extent, &own));
}

static void launch(ndi_pass *pass, nd_view taken) {
    (void)taken;
    follow_rule(pass, 3);
}

/* A rule has no gradient to give to a grid's points. */
static const ndi_rule *refine_launch(const ndi_step *step) {
    static const ndi_rule lacking = {"", .is_launch = true};
    for (int i = 0; i < step->count && step->backward; i++)
        if (step->arguments[i].is_active && ndi_is_grid(step->arguments[i].arg.as.view.type))
            return &lacking;
    return step->backward || step->rule->reverse == for_each ? NULL : &lacking;
}

const ndi_rule ndi_kernel_rules[] = {
    {"nd_for_each", for_each, refine_launch, .needs = ~0U, .is_launch = true},
    {"nd_launch", launch, refine_launch, .needs = ~0U, .is_launch = true},
    {"nd_eval", eval, .needs = ~1U, .is_total = true, .takes_itself = true},
    {NULL}};
