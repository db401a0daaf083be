#include "grad/outside.h"

#include "core/error.h"
#include "core/handle.h"

bool ndi_has_exposed_another(const ndi_tape *tape, const ndi_place *place) {
    NDI_FOR_ALL(ndi_place *, each, tape->places)
        if (*each != place && (*each)->was_active && (*each)->is_reachable) return true;
    return false;
}

bool ndi_is_active_elsewhere(const ndi_tape *tape, const ndi_place *place, const nd_view *view) {
    if (!place->is_reachable) return false;
    NDI_FOR_ALL(ndi_place *, each, tape->places)
        if (*each != place && (*each)->is_reachable && ndi_handle_is_live((*each)->handle) &&
            ndi_touches_regions(&(*each)->active, view))
            return true;
    return false;
}

static nd_view owner_of(const ndi_place *place) {
    const ndi_storage *storage = ndi_handle_acquire(place->handle);
    const nd_view owner = storage ? storage->owner : (nd_view){0};
    if (storage) ndi_handle_release(place->handle);
    return owner;
}

/* If the user's copy has changed, the step keeps what was there. */
static nd_status compare(ndi_place *place, ndi_step *step) {
    if (!place->copy.array.type || place->span.low == place->span.high) return ND_OK;
    ndi_change change = {.place = place};
    nd_status status = ndi_compare_with(place->queue, ndi_bytes_of(place), &place->copy, &change);
    if (!status && change.values.type) ndi_append(&step->changes, &change, sizeof change);
    if (!status && step->changes.failed) status = ndi_out_of_memory();
    if (status) ndi_drop_change(&change);
    if (status || !change.values.type) return status;
    return nd_copy(ndi_in_twin(&place->copy, ndi_bytes_of(place)), ndi_bytes_of(place));
}

static nd_status describe(ndi_tape *tape, ndi_place *place, const nd_view *view, const char *name,
                          ndi_step *step) {
    step->has_unseen_reads |= tape->has_read || ndi_has_exposed_another(tape, place);
    if (!step->has_unseen_reads && !place->active.size) return ND_OK;
    const nd_view owner = owner_of(place);
    step->obstacle = ndi_starts(name, "a write")
                         ? "pass what is only read as nd_const, and give new values by nd_write"
                         : "";
    step->name = strdup(name);
    if (!step->name) return ndi_out_of_memory();
    nd_status status =
        ndi_add_argument(step, &(ndi_argument){ND_ARG(*view), place, .is_written = true});
    if (!status)
        status = ndi_add_argument(
            step, &(ndi_argument){ND_ARG(owner), place, .is_active = true, .is_read = true});
    /* Floats in an array of bytes cannot be followed through its own type. */
    step->has_unseen_reads |= ndi_sight_of(&place->active, &owner) == NDI_SEES_BITS;
    return status ? status : ndi_activate(place, view);
}

/* With no `view`, there has been a write only if the values show one. */
static nd_status take_in(ndi_tape *tape, ndi_place *place, const nd_view *view, const char *name,
                         bool has_unseen_reads) {
    const nd_view owner = owner_of(place);
    if (!owner.type) return ND_OK;
    ndi_step step = {.has_unseen_reads = has_unseen_reads};
    nd_status status = compare(place, &step);
    if (!status && (view || step.changes.size))
        status = describe(tape, place, view ? view : &owner, name, &step);
    if (!place->is_needed) ndi_drop_changes(&step);
    if (!status && (step.count || step.changes.size)) status = ndi_add_step(tape, &step);
    ndi_step_free(&step);
    return status;
}

static nd_status end_loan(ndi_tape *tape, ndi_place *place) {
    const nd_view loan = place->loan;
    char name[64];
    snprintf(name, sizeof name, "a write through %s", place->lender);
    place->loan = (nd_view){0};
    return take_in(tape, place, &loan, name, false);
}

nd_status ndi_catch_up(ndi_tape *tape, ndi_place *place) {
    nd_status status = ND_OK;
    NDI_FOR_ALL(ndi_place *, each, tape->places) {
        if (!tape->has_loans) break;
        if (!status && (*each)->loan.type) status = end_loan(tape, *each);
    }
    tape->has_loans = false;
    if (status || !place->is_reachable || place->seen_at == tape->calls) return status;
    const bool is_suspect = place->seen_at < tape->blind_at;
    const nd_view owner = owner_of(place);
    place->seen_at = tape->calls;
    return take_in(tape, place, is_suspect && !place->copy.array.type ? &owner : NULL,
                   is_suspect ? "a raw kernel that took pointers"
                              : "a write through a pointer, such as nd_data or nd_wrap allows",
                   false);
}

nd_status ndi_note_loan(ndi_tape *tape, ndi_place *place, const nd_view *view, const char *lender) {
    const nd_status status = place->active.size || place->is_needed ? ndi_copy_place(place) : ND_OK;
    if (view->flags_ & NDI_CONST) return status;
    place->loan = place->loan.type ? owner_of(place) : *view;
    place->lender = lender;
    tape->has_loans = true;
    return status;
}

nd_status ndi_note_foreign_write(ndi_tape *tape, ndi_place *place, const nd_view *view,
                                 const char *name, bool surely_depends) {
    place->loan = (nd_view){0};
    return take_in(tape, place, view, name, surely_depends || place->was_active);
}
