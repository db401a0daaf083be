#include "grad/noting.h"

#include "core/error.h"
#include "core/handle.h"
#include "grad/outside.h"
#include "grad/rules/rules.h"

static const nd_view *view_of(const ndi_argument *argument) { return &argument->arg.as.view; }

static bool is_tainted(const ndi_tape *tape, const ndi_program *program) {
    NDI_FOR_ALL(const uint64_t, each, tape->tainted)
        if (program && *each == program->handle) return true;
    return false;
}

/* ---- Before the call's work */

static nd_status visit(ndi_tape *tape, ndi_storage *storage, ndi_place **place) {
    const nd_status status = ndi_place_for(tape, storage, place);
    return status ? status : ndi_catch_up(tape, *place);
}

/* `queue` is left as the first view's. The call will refuse a view that does not open. */
static nd_status add_told(ndi_noting *own, const nd_arg *arg, const ndi_queue **queue) {
    ndi_argument argument = {.arg = *arg};
    ndi_operand operand = {0};
    if (arg->kind == ND_ARG_VALUE) own->is_told &= arg->type && arg->as.element;
    if (arg->kind == ND_ARG_VIEW)
        own->is_told &= !ndi_open_quietly(&arg->as.view, NDI_READ, &operand);
    nd_status status = operand.storage ? visit(own->tape, operand.storage, &argument.place) : ND_OK;
    if (operand.storage && !*queue) *queue = operand.queue;
    ndi_close(&operand);
    return status || !own->is_told ? status : ndi_add_argument(&own->step, &argument);
}

static nd_status copy_told(ndi_noting *own, const ndi_told *told, const ndi_queue **queue) {
    ndi_step *step = &own->step;
    own->is_told = told->more_views ||
                   (told->more_count <= ND_MAX_ARGS && (told->more || told->more_count == 0));
    nd_status status = own->rule->has_result ? ndi_add_argument(step, &(ndi_argument){0}) : ND_OK;
    for (int i = 0; i < told->count && !status && own->is_told; i++)
        status = add_told(own, &told->args[i], queue);
    for (int i = 0; i < told->more_count && !status && own->is_told; i++) {
        if (told->more) status = add_told(own, &told->more[i], queue);
        if (told->more_views)
            status = add_told(own, (nd_arg[]){ND_ARG(told->more_views[i])}, queue);
    }
    if (!status && told->text && !(step->text = strdup(told->text))) status = ndi_out_of_memory();
    return status;
}

/* Returns whether the argument is active and read. */
static bool look_at(ndi_noting *own, ndi_argument *argument) {
    if (!argument->is_read) return false;
    const ndi_sight sight = ndi_sight_of(&argument->place->active, view_of(argument));
    const char *obstacle = sight == NDI_SEES_BITS ? "it reads the bits of floats as another type"
                           : ndi_is_active_elsewhere(own->tape, argument->place, view_of(argument))
                               ? "it reads an array that is over the same memory as another"
                               : NULL;
    if (obstacle) own->obstacle = obstacle, own->step.has_unseen_reads = true;
    argument->is_active = sight == NDI_SEES_FLOATS;
    return argument->is_active || obstacle;
}

static bool look_at_told(ndi_noting *own) {
    const ndi_rule *rule = own->rule;
    bool reads_active = false;
    for (int i = 0; i < own->step.count; i++) {
        ndi_argument *each = &own->step.arguments[i];
        if (!each->place) continue;
        each->is_written = rule->is_launch ? !(view_of(each)->flags_ & NDI_CONST) : i == 0;
        each->is_read = !(each->is_written && rule->is_total);
        reads_active |= look_at(own, each);
    }
    return reads_active;
}

static void hold_programs(ndi_step *step, const ndi_program *program) {
    ndi_handle_retain(program->handle);
    step->program = (ndi_program *)program;
    step->backward = program->rule;
    if (step->backward) ndi_handle_retain(step->backward->handle);
}

static nd_status note_arguments(ndi_noting *own, const ndi_told *told) {
    ndi_step *step = &own->step;
    const ndi_queue *queue = NULL;
    if (told->program) hold_programs(step, told->program);
    if (!own->rule || !own->rule->reverse) return ND_OK;
    nd_status status = copy_told(own, told, &queue);
    if (status || !own->is_told || (queue && queue->recording)) return own->is_told = false, status;
    look_at_told(own);
    step->rule = own->rule;
    const ndi_rule *refined = own->rule->refine ? own->rule->refine(step) : NULL;
    if (refined) own->rule = refined;
    step->rule = NULL;
    if (!look_at_told(own) || !own->rule->reverse) return ND_OK;
    for (int i = 0; i < step->count; i++)
        if (step->arguments[i].place && step->arguments[i].place->queue != own->tape->queue)
            queue = NULL;
    if (queue != own->tape->queue) own->obstacle = "it ran on another queue than the tape's";
    own->is_followed = !own->obstacle;
    for (int i = 0; i < step->count && own->is_followed && !status; i++) {
        const ndi_argument *each = &step->arguments[i];
        if (each->place && own->rule->needs >> ndi_min(i, 31) & 1)
            status = ndi_need(each->place, view_of(each));
    }
    return status;
}

void ndi_note_arguments(ndi_noting *own, const ndi_told *told) {
    ndi_fail_tape(own->tape, note_arguments(own, told));
}

static nd_status note_use(ndi_noting *own, const nd_view *view, const ndi_operand *operand) {
    ndi_change change = {0};
    nd_status status = visit(own->tape, operand->storage, &change.place);
    if (status || !operand->writes || !ndi_touches_regions(&change.place->needed, view))
        return status;
    status = ndi_begin_change(change.place->queue, ndi_view_in(change.place, *view),
                              own->rule && own->rule->is_total, &change);
    if (!status) ndi_append(&own->step.changes, &change, sizeof change);
    if (!status && own->step.changes.failed) status = ndi_out_of_memory();
    if (status) ndi_drop_change(&change);
    return status;
}

void ndi_note_use(ndi_noting *own, const nd_view *view, const ndi_operand *operand) {
    ndi_fail_tape(own->tape, note_use(own, view, operand));
}

/* ---- After it */

static nd_status settle_changes(ndi_step *step) {
    nd_status status = ND_OK;
    NDI_FOR_ALL(ndi_change, each, step->changes)
        if (!status) status = ndi_end_change(each->place->queue, each);
    ndi_change *kept = (void *)step->changes.data;
    NDI_FOR_ALL(const ndi_change, each, step->changes) {
        if (!each->values.type) continue;
        if (!each->places.type) ndi_remove_regions(&each->place->needed, &each->where);
        *kept++ = *each;
    }
    step->changes.size = (size_t)((char *)kept - step->changes.data);
    return status;
}

/* An array that is gone already was the call's own. */
static nd_status take_use(ndi_noting *own, const ndi_use_of *use, ndi_argument *argument) {
    ndi_storage *storage = ndi_handle_acquire(use->view.storage_);
    *argument = (ndi_argument){ND_ARG(use->view), .is_written = use->writes && use->has_run};
    if (!storage) return ND_OK;
    const nd_status status = ndi_place_for(own->tape, storage, &argument->place);
    ndi_handle_release(use->view.storage_);
    return status;
}

static nd_status list_uses(ndi_noting *own, const ndi_text *uses) {
    nd_status status = ND_OK;
    NDI_FOR_ALL(const ndi_use_of, use, *uses) {
        ndi_argument argument = {0};
        const bool is_result = own->is_told && own->rule->has_result && use->writes;
        if (!status && (is_result || !own->is_told)) status = take_use(own, use, &argument);
        if (status || !argument.place) continue;
        if (is_result) {
            own->step.arguments[0] = argument;
            continue;
        }
        argument.is_read = !(use->writes && own->rule && own->rule->is_total);
        look_at(own, &argument);
        status = ndi_add_argument(&own->step, &argument);
    }
    return status;
}

/* A raw kernel's code tells which of its parameters are const, and it may reach more than its
 * views: through a pointer, and through its variables. */
static nd_status note_program(ndi_noting *own, bool reads_active) {
    ndi_tape *tape = own->tape;
    ndi_step *step = &own->step;
    const ndi_variant *variant = step->program->latest;
    const bool is_launch = own->is_told, is_raw = is_launch && variant && variant->raw;
    if (is_tainted(tape, step->program)) {
        own->obstacle = "the variables of its kernel may depend on an input";
        step->has_unseen_reads = true;
    }
    for (int i = 3; i < step->count && is_raw && !own->is_followed; i++) {
        if (variant->raw->table.parameters[i - 3].is_read_only)
            step->arguments[i].is_written = false;
        if (step->arguments[i].arg.kind != ND_ARG_POINTER || !step->arguments[i].arg.as.element ||
            !(reads_active || ndi_has_exposed_another(tape, NULL)))
            continue;
        tape->blind_at = tape->calls + 1, tape->has_read = true;
        step->has_unseen_reads |= ndi_has_exposed_another(tape, NULL);
    }
    if (reads_active && !is_tainted(tape, step->program) &&
        (!is_launch || (is_raw && step->program->homes.size)))
        ndi_append(&tape->tainted, &step->program->handle, sizeof(uint64_t));
    return tape->tainted.failed ? ndi_out_of_memory() : ND_OK;
}

static void note_host(ndi_noting *own, bool has_results) {
    ndi_tape *tape = own->tape;
    const bool is_reduced = strcmp(own->rule->call, "nd_read_reduce") == 0;
    for (int i = 0; i < own->step.count && own->rule->reads_to_host; i++) {
        const ndi_argument *each = &own->step.arguments[i];
        const nd_extent *extent = &view_of(each)->extent;
        tape->has_read |= each->is_active;
        tape->has_read_many |=
            each->is_active && !is_reduced && ndi_product(extent->rank, extent->dim) > 1;
    }
    if (!own->rule->writes_from_host || !has_results || !tape->has_read_many) return;
    own->obstacle = "it followed an nd_read of such an array (write constants before that read)";
    own->step.has_unseen_reads = true;
}

static nd_status name_step(const ndi_noting *own, ndi_step *step) {
    static const char *const ops[] = {"ND_SUM", "ND_PRODUCT", "ND_MIN", "ND_MAX"};
    const char *call = ndi_current_call();
    const bool has_op = own->is_told && !own->rule->reverse && !own->rule->is_launch;
    const int printed =
        step->program ? asprintf(&step->name, "%s of %s", call, step->program->function)
        : has_op      ? asprintf(&step->name, "%s with %s", call, ops[ndi_int_at(step, 1) & 3])
        : step->text  ? asprintf(&step->name, "%s of \"%.100s\"", call, step->text)
                      : asprintf(&step->name, "%s", call);
    if (printed < 0) step->name = NULL;
    return step->name ? ND_OK : ndi_out_of_memory();
}

/* `matters` is set if a gradient may come to the result. */
static nd_status mark_result(const ndi_noting *own, const ndi_argument *result, bool depends,
                             bool *matters) {
    ndi_place *place = result->place;
    const nd_view *view = view_of(result);
    nd_status status = ND_OK;
    *matters |= !result->is_read && ndi_touches_regions(&place->active, view);
    if (!result->is_read) ndi_remove_regions(&place->active, view);
    if (place->copy.array.type)
        status = nd_copy(ndi_in_twin(&place->copy, *view), ndi_view_in(place, *view));
    if (!depends || (!ndi_holds_floats(view->type) && !own->step.has_unseen_reads)) return status;
    *matters = true;
    if (!status) status = ndi_activate(place, view);
    return !status && own->is_followed && own->rule->needs_result ? ndi_need(place, view) : status;
}

static nd_status note_end(ndi_noting *own, const ndi_text *uses) {
    ndi_step *step = &own->step;
    const ndi_rule *rule = own->rule;
    bool has_run = false, has_results = false, reads_active = false, matters = false;
    NDI_FOR_ALL(const ndi_use_of, use, *uses) has_run |= use->has_run;
    if (!own->is_told) ndi_drop_arguments(step);
    nd_status status = list_uses(own, uses);
    for (int i = 0; i < step->count; i++) {
        reads_active |= step->arguments[i].is_active;
        has_results |=
            step->arguments[i].is_written && ndi_holds_floats(view_of(&step->arguments[i])->type);
    }
    if (rule) note_host(own, has_results);
    if (!status && step->program) status = note_program(own, reads_active);
    if (status || !has_run) return status;
    const bool depends = (reads_active || step->has_unseen_reads) && !(rule && rule->is_stepped);
    status = settle_changes(step);
    for (int i = 0; i < step->count && !status; i++)
        if (step->arguments[i].is_written)
            status = mark_result(own, &step->arguments[i], depends, &matters);
    if (status || (!matters && !step->changes.size)) return status;
    if (!matters) ndi_drop_arguments(step);
    if (depends && has_results && own->is_followed && !own->obstacle)
        step->rule = rule;
    else if (depends && (has_results || step->has_unseen_reads))
        step->obstacle =
            own->obstacle ? own->obstacle
            : rule && rule->is_launch
                ? "give it one with nd_tape_rule, and pass what it only reads as nd_const"
                : "";
    if (matters && depends) status = name_step(own, step);
    return status ? status : ndi_add_step(own->tape, step);
}

void ndi_note_end(ndi_noting *own, const ndi_text *uses) {
    if (own->tape->is_open && !own->tape->status)
        ndi_fail_tape(own->tape, uses->failed ? ndi_out_of_memory() : note_end(own, uses));
    ndi_step_free(&own->step);
}
