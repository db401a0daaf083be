#include "grad/watch.h"

#include "core/error.h"
#include "core/handle.h"
#include "grad/noting.h"
#include "grad/outside.h"
#include "grad/rules/rules.h"

static ndi_mutex lock;
static _Thread_local bool is_inside;
static ndi_failure aside;
static ndi_tape *tapes;
static uint64_t begun;         /* How many have. */
static _Atomic uint64_t stamp; /* The same while any is open, and otherwise 0. */

void ndi_lock_tapes(void) {
    ndi_mutex_lock(&lock);
    is_inside = true;
    ndi_set_failures_aside(&aside);
}

nd_status ndi_unlock_tapes(nd_status status) {
    ndi_set_failures_aside(NULL);
    nd_report(status, aside.message);
    is_inside = false;
    ndi_mutex_unlock(&lock);
    return status;
}

ndi_tape *ndi_first_tape(void) { return tapes; }

static bool is_noting(const ndi_tape *tape) { return tape->is_open && !tape->status; }

static void abandon_all(nd_status status) {
    for (ndi_tape *tape = tapes; tape; tape = tape->next)
        if (tape->is_open) ndi_fail_tape(tape, status);
}

/* ---- One call */

typedef struct watched {
    ndi_ending ending;
    bool is_joined, has_told;
    ndi_text uses;    /* Of ndi_use_of. */
    ndi_text notings; /* Of ndi_noting. Each holds its tape. */
} watched;

static void end(ndi_ending *ending) {
    watched *own = (watched *)ending;
    if (own->is_joined) {
        ndi_lock_tapes();
        NDI_FOR_ALL(ndi_noting, each, own->notings) {
            ndi_note_end(each, &own->uses);
            ndi_handle_release(each->tape->handle);
        }
        ndi_unlock_tapes(ND_OK);
    }
    ndi_text_free(&own->uses);
    ndi_text_free(&own->notings);
    free(own);
}

/* NULL if the call is not to be observed, or cannot be. */
static watched *current(void) {
    ndi_entered *call = ndi_outermost();
    if (is_inside || !call->name) return NULL;
    if (call->ending) return (watched *)call->ending;
    watched *own = calloc(1, sizeof *own);
    if (own) return own->ending.run = end, call->ending = &own->ending, own;
    ndi_lock_tapes();
    abandon_all(ndi_out_of_memory());
    ndi_unlock_tapes(ND_OK);
    return NULL;
}

/* Takes the lock. */
static void join(watched *own) {
    ndi_lock_tapes();
    for (ndi_tape *tape = tapes; tape && !own->is_joined; tape = tape->next) {
        if (!is_noting(tape)) continue;
        const ndi_noting noting = {tape, .rule = ndi_rule_for(ndi_current_call())};
        ndi_append(&own->notings, &noting, sizeof noting);
        if (own->notings.failed)
            ndi_fail_tape(tape, ndi_out_of_memory());
        else
            ndi_handle_retain(tape->handle), tape->calls++;
    }
    own->is_joined = true;
}

/* An array that is reached by pointers may be one that a tape knows under another name. */
static bool may_matter(const ndi_storage *storage) {
    return storage->is_watched || storage->exposed || storage->is_lent;
}

static bool view_may_matter(const nd_view *view) {
    const ndi_storage *storage = view->status ? NULL : ndi_handle_acquire(view->storage_);
    if (!storage) return false;
    const bool matters = may_matter(storage);
    ndi_handle_release(view->storage_);
    return matters;
}

static bool any_may_matter(int count, const nd_arg *args) {
    for (int i = 0; args && i < ndi_min(count, ND_MAX_ARGS); i++)
        if (args[i].kind == ND_ARG_POINTER ||
            (args[i].kind == ND_ARG_VIEW && view_may_matter(&args[i].as.view)))
            return true;
    return false;
}

static void tell(const ndi_told *told) {
    watched *own = stamp ? current() : NULL;
    if (!own || own->has_told || own->uses.size) return;
    own->has_told = true;
    bool matters = (told->program && (told->count != 1 || told->program->rule)) ||
                   any_may_matter(told->count, told->args) ||
                   any_may_matter(told->more_count, told->more);
    for (int i = 0; i < told->more_count && told->more_views; i++)
        matters |= view_may_matter(&told->more_views[i]);
    if (!matters) return;
    join(own);
    NDI_FOR_ALL(ndi_noting, each, own->notings)
        if (is_noting(each->tape)) ndi_note_arguments(each, told);
    ndi_unlock_tapes(ND_OK);
}

/* Once a tape has given gradients, a copy would mostly be made for nothing. */
static void protect_ended(const nd_view *view) {
    for (ndi_tape *tape = tapes; tape; tape = tape->next) {
        ndi_place *place = tape->is_open ? NULL : ndi_find_place(tape, view->storage_);
        if (!place || place->copy.array.type || !ndi_touches_regions(&place->needed, view))
            continue;
        ndi_fail_tape(tape, tape->has_run
                                ? ndi_fail(ND_ERR_ARGUMENT,
                                           "%s has written to an array that it needs, after "
                                           "its first nd_backward (make a new tape)",
                                           ndi_current_call())
                                : ndi_copy_place(place));
    }
}

static void use(const nd_view *given, const ndi_operand *operand) {
    if (is_inside || operand->queue->recording) return;
    watched *own = stamp || operand->storage->is_watched ? current() : NULL;
    if (!own) return;
    const ndi_use_of seen = {ndi_derive(given, &operand->layout), .writes = operand->writes};
    ndi_append(&own->uses, &seen, sizeof seen);
    const ndi_rule *rule = operand->writes ? ndi_rule_for(ndi_current_call()) : NULL;
    if (!may_matter(operand->storage) && !(rule && rule->writes_from_host)) return;
    join(own);
    if (operand->writes) protect_ended(&seen.view);
    NDI_FOR_ALL(ndi_noting, each, own->notings)
        if (is_noting(each->tape)) ndi_note_use(each, &seen.view, operand);
    ndi_unlock_tapes(ND_OK);
}

static void run(int count, const ndi_operand *operands) {
    watched *own = is_inside ? NULL : (watched *)ndi_outermost()->ending;
    for (const ndi_operand *each = operands; own && each < operands + count; each++) {
        if (!each->storage || !each->writes) continue;
        if (stamp) each->storage->written_in = stamp;
        NDI_FOR_ALL(ndi_use_of, seen, own->uses)
            seen->has_run |= seen->writes && seen->view.storage_ == each->storage->owner.storage_;
    }
}

/* The library lends to itself only memory that it has just made. */
static void loan(const nd_view *view, const ndi_operand *operand) {
    const char *lender = ndi_current_call();
    if (is_inside || !strstr(" nd_data nd_host_data nd_to_dlpack ", lender)) return;
    if (stamp) operand->storage->written_in = stamp;
    ndi_lock_tapes();
    for (ndi_tape *tape = tapes; tape; tape = tape->next) {
        ndi_place *place = ndi_find_place(tape, view->storage_);
        if (is_noting(tape)) {
            const nd_status status = ndi_place_for(tape, operand->storage, &place);
            ndi_fail_tape(tape, status ? status : ndi_note_loan(tape, place, view, lender));
        } else if (place && place->is_needed && !tape->status) {
            ndi_fail_tape(tape, ndi_copy_place(place));
        }
    }
    ndi_unlock_tapes(ND_OK);
}

void ndi_expose_to_tapes(const nd_array *array) {
    ndi_storage *storage = ndi_handle_acquire(array->storage_);
    if (!storage) return;
    for (ndi_tape *tape = tapes; tape; tape = tape->next) {
        ndi_place *place = ndi_find_place(tape, array->storage_);
        if (!place || !place->is_needed || tape->status) continue;
        storage->is_lent = place->is_reachable = true;
        ndi_fail_tape(tape, ndi_copy_place(place));
    }
    ndi_handle_release(array->storage_);
}

static bool give_way(const ndi_device *device, int64_t bytes) {
    if (is_inside || bytes > device->info.memory_bytes) return false;
    bool has_freed = false;
    ndi_lock_tapes();
    for (ndi_tape *tape = tapes; tape; tape = tape->next) {
        if (!is_noting(tape) || tape->queue->device != device) continue;
        ndi_fail_tape(tape,
                      ndi_fail(ND_ERR_MEMORY, "it gave up its memory for an array of %lld bytes",
                               (long long)bytes));
        has_freed = true;
    }
    ndi_unlock_tapes(ND_OK);
    return has_freed;
}

/* ---- The list */

void ndi_start_watching(ndi_tape *tape) {
    static const ndi_observer_calls calls = {tell, use, loan, run, give_way};
    tape->next = tapes, tapes = tape;
    tape->is_open = true;
    stamp = tape->number = ++begun;
    ndi_observer = &calls;
}

void ndi_close_tape(ndi_tape *tape) {
    tape->is_open = false;
    for (tape = tapes; tape && !tape->is_open;) tape = tape->next;
    if (!tape) stamp = 0;
}

void ndi_stop_watching(ndi_tape *tape) {
    ndi_close_tape(tape);
    ndi_tape **link = &tapes;
    while (*link && *link != tape) link = &(*link)->next;
    if (*link) *link = tape->next;
    if (!tapes) ndi_observer = NULL;
}
