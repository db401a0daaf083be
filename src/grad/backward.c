/* A step with no derivative matters only if a gradient both reaches its results and would go on
 * from there to an input. To learn that, what it read is given a gradient of NaN, and the pass goes
 * on. It is refused if a NaN arrives. */
#include "grad/backward.h"

#include "core/error.h"
#include "grad/rule.h"

#include <math.h>

enum { MOST_NAMED = 4 };

typedef struct suspects {
    ndi_strings names;
    ndi_text first; /* What the first lacks. */
} suspects;

static nd_status note_any(nd_view floats, void *found) {
    bool is_any = false;
    const nd_status status = nd_read_reduce(floats, ND_ANY, nd_bool, &is_any);
    *(bool *)found |= is_any;
    return status;
}

static nd_status note_nan(nd_view floats, void *found) {
    double greatest = 0;
    const nd_status status = nd_read_reduce(floats, ND_MAX, nd_f64, &greatest);
    *(bool *)found |= isnan(greatest);
    return status;
}

static nd_status poison(nd_view floats, void *unused) {
    (void)unused;
    return nd_fill(floats, NAN);
}

/* If no gradient has come to an array, none of it is other than zero. */
static bool may_be_reached(const ndi_step *step) {
    for (int i = 0; i < step->count; i++)
        if (step->arguments[i].is_written && step->arguments[i].place->gradient.array.type)
            return true;
    return false;
}

static bool is_reached(ndi_pass *pass) {
    bool found = false;
    for (int i = 0; i < pass->step->count && !found; i++) {
        const ndi_argument *each = &pass->step->arguments[i];
        if (each->is_written && each->place->gradient.array.type)
            NDI_DO(pass, ndi_for_floats(ndi_gradient_at(pass, i), note_any, &found));
    }
    return found;
}

static void clear_results(ndi_pass *pass) {
    for (int i = 0; i < pass->step->count; i++) {
        const ndi_argument *each = &pass->step->arguments[i];
        if (each->is_written && !each->is_read && each->place->gradient.array.type)
            NDI_DO(pass, ndi_clear(ndi_gradient_at(pass, i)));
    }
}

static nd_status refuse(const char *name, const char *obstacle) {
    return ndi_fail(ND_ERR_UNSUPPORTED,
                    "the loss depends on an input through %s, which has no derivative%s%s", name,
                    *obstacle ? ": " : "", obstacle);
}

static nd_status refuse_suspects(const suspects *all) {
    if (all->names.count == 1) return refuse(all->names.items[0], all->first.data);
    ndi_text names = {0};
    for (int i = 0; i < all->names.count; i++)
        ndi_print(&names, "%s%s", i ? " or " : "", all->names.items[i]);
    const nd_status status =
        names.failed
            ? ndi_out_of_memory()
            : ndi_fail(ND_ERR_UNSUPPORTED,
                       "the loss depends on an input through %s, which have no derivative%s%s",
                       names.data, all->first.size ? "; as for the first, " : "", all->first.data);
    ndi_text_free(&names);
    return status;
}

static void go_round(ndi_pass *pass, const char *obstacle, suspects *all) {
    const ndi_step *step = pass->step;
    if (!is_reached(pass) || pass->status) return;
    if (step->has_unseen_reads) pass->status = refuse(step->name, obstacle);
    if (all->names.count == 0) ndi_print(&all->first, "%s", obstacle);
    if (all->names.count < MOST_NAMED && !ndi_has_string(&all->names, step->name))
        ndi_add_string(&all->names, "%s", step->name);
    if (all->names.failed || all->first.failed) NDI_DO(pass, ndi_out_of_memory());
    clear_results(pass);
    for (int i = 0; i < step->count; i++)
        if (step->arguments[i].is_read && ndi_is_active(pass, i))
            NDI_DO(pass, ndi_for_floats(ndi_gradient_at(pass, i), poison, NULL));
}

static void follow_rule(ndi_pass *pass) {
    const ndi_step *step = pass->step;
    if (!step->rule->is_total || step->rule->takes_itself) {
        step->rule->reverse(pass, (nd_view){0});
        return;
    }
    bool is_in_the_way = false;
    for (int i = 1; i < step->count; i++)
        is_in_the_way |=
            ndi_is_active(pass, i) && ndi_views_overlap(ndi_given(pass, 0), ndi_given(pass, i));
    nd_view taken = ndi_gradient_at(pass, 0);
    if (is_in_the_way) taken = ndi_converted(pass, taken, NULL), clear_results(pass);
    step->rule->reverse(pass, taken);
    pass->can_go_on &= !is_in_the_way;
    if (!is_in_the_way) clear_results(pass);
}

static void explain_failure(ndi_pass *pass, suspects *all) {
    const char *name = pass->step->name;
    if (pass->status == ND_ERR_UNSUPPORTED && pass->can_go_on) {
        char *cause = strdup(ndi_last_cause());
        pass->status = cause ? ND_OK : ndi_out_of_memory();
        if (cause) go_round(pass, cause, all);
        free(cause);
    } else if (pass->status == ND_ERR_UNSUPPORTED) {
        refuse(name, ndi_last_cause());
    } else {
        ndi_record_failure(pass->status, "in the derivative of %s: %s", name, ndi_last_cause());
    }
}

static void reverse(ndi_pass *pass, suspects *all) {
    const ndi_step *step = pass->step;
    const bool is_wanted = may_be_reached(step);
    if (is_wanted && step->rule && step->rule->needs_result)
        pass->result = ndi_converted(pass, ndi_values_at(pass, 0), NULL);
    NDI_FOR_ALL(const ndi_change, each, step->changes) ndi_undo(pass, each);
    if (!is_wanted || pass->status) return;
    pass->can_go_on = false;
    if (step->rule)
        follow_rule(pass);
    else if (step->obstacle)
        go_round(pass, step->obstacle, all);
    else
        clear_results(pass);
    if (pass->status && step->rule) explain_failure(pass, all);
}

static void start(ndi_pass *pass, const nd_view *loss) {
    NDI_FOR_ALL(ndi_place *, each, pass->tape->places) {
        ndi_place *place = *each;
        const nd_view bytes = ndi_bytes_of(place);
        if (place->gradient.array.type) NDI_DO(pass, ndi_clear(place->gradient.array));
        if (place->is_input) ndi_gradient_in(pass, place, &bytes);
    }
    ndi_place *place = ndi_find_place(pass->tape, loss->storage_);
    const ndi_sight sight = place ? ndi_sight_of(&place->active, loss) : NDI_SEES_NOTHING;
    if (sight == NDI_SEES_BITS) NDI_DO(pass, refuse("nd_reinterpret_as of the loss", ""));
    if (sight == NDI_SEES_NOTHING && pass->tape->has_read)
        NDI_DO(pass, ndi_fail(ND_ERR_UNSUPPORTED,
                              "the loss depends on no input, unless through numbers that the host "
                              "has read, which have no derivative (make it with nd_reduce)"));
    if (sight == NDI_SEES_FLOATS) NDI_DO(pass, nd_fill(ndi_gradient_in(pass, place, loss), 1));
}

static void finish(ndi_pass *pass, const suspects *all) {
    bool has_nan = false;
    NDI_FOR_ALL(const nd_view, input, pass->tape->inputs) {
        ndi_place *place = ndi_find_place(pass->tape, input->storage_);
        if (all->names.count > 0)
            NDI_DO(pass, ndi_for_floats(ndi_gradient_in(pass, place, input), note_nan, &has_nan));
        /* Backward kernels get gradients as addresses, so other queues know nothing of them yet. */
        ndi_operand written;
        if (!place->gradient.array.type || ndi_open(&place->gradient.array, NDI_WRITE, &written))
            continue;
        ndi_after(place->queue, 1, &written);
        ndi_close(&written);
    }
    if (has_nan) NDI_DO(pass, refuse_suspects(all));
}

nd_status ndi_run_backward(ndi_tape *tape, const nd_view *loss) {
    ndi_pass pass = {.tape = tape, .reverser = {tape->queue}};
    suspects all = {0};
    start(&pass, loss);
    ndi_place **places = (void *)tape->places.data;
    size_t left = NDI_COUNT_IN(tape->places, ndi_place *);
    for (int64_t s = ndi_step_count(tape) - 1; s >= 0 && !pass.status; s--) {
        pass.step = (const ndi_step *)(void *)tape->steps.data + s;
        reverse(&pass, &all);
        ndi_free_scratch(&pass);
        while (left > 0 && places[left - 1]->first_step >= s) ndi_leave_place(places[--left]);
    }
    while (left > 0) ndi_leave_place(places[--left]);
    finish(&pass, &all);
    ndi_reverser_free(&pass.reverser);
    ndi_text_free(&pass.scratch);
    ndi_text_free(&all.first);
    ndi_strings_free(&all.names);
    return pass.status;
}
