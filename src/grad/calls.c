/* The public calls on tapes. */
#include "core/error.h"
#include "core/grid_type.h"
#include "core/handle.h"
#include "grad/backward.h"
#include "grad/outside.h"
#include "grad/parts.h"
#include "grad/watch.h"
#include "jit/kernel.h"
#include "ndcuda_grad.h"
#include "runtime/deferred.h"
#include "runtime/observer.h"

#include <stdatomic.h>

static nd_status check_input(ndi_tape *tape, const nd_view *input, const ndi_operand *opened,
                             int i) {
    if (!ndi_holds_floats(input->type) || ndi_is_grid(input->type))
        return ndi_fail(ND_ERR_TYPE, "input %d holds %s, and only floats have gradients", i,
                        input->type->name);
    if (!tape->queue) ndi_retain_queue(tape->queue = opened->queue);
    if (opened->queue == tape->queue) return ndi_refuse_recording(tape->queue, "a tape");
    return ndi_fail(opened->queue->device == tape->queue->device ? ND_ERR_ARGUMENT : ND_ERR_DEVICE,
                    "input %d is on another queue than input 0 (nd_on moves a view to a queue of "
                    "its device)",
                    i);
}

static nd_status add_input(ndi_tape *tape, const nd_view *input, int i) {
    ndi_operand opened;
    ndi_place *place = NULL;
    nd_status status = ndi_open_quietly(input, NDI_READ, &opened);
    if (!status) status = check_input(tape, input, &opened, i);
    if (!status) status = ndi_place_for(tape, opened.storage, &place);
    if (!status) status = ndi_activate(place, input);
    ndi_close(&opened);
    if (status) return status;
    ndi_append(&tape->inputs, input, sizeof *input);
    place->is_input = true;
    return tape->inputs.failed ? ndi_out_of_memory() : ND_OK;
}

nd_tape nd_tape_begin(const nd_view *inputs, int count) {
    NDI_ENTER(__func__);
    if (count < 1 || !inputs)
        return (nd_tape){.status =
                             ndi_fail(ND_ERR_ARGUMENT, "there are %d inputs%s (want 1 or more)",
                                      count, inputs ? "" : " at NULL")};
    for (int i = 0; i < count; i++)
        if (inputs[i].status) return (nd_tape){.status = inputs[i].status};
    ndi_tape *tape = calloc(1, sizeof *tape);
    if (!tape) return (nd_tape){.status = ndi_out_of_memory()};
    nd_status status = ND_OK;
    ndi_lock_tapes();
    for (int i = 0; i < count && !status; i++) status = add_input(tape, &inputs[i], i);
    if (!status) status = ndi_handle_create(tape, ndi_destroy_tape, &tape->handle);
    const nd_tape result = {status, .handle_ = tape->handle};
    if (status)
        ndi_destroy_tape(tape);
    else
        ndi_start_watching(tape);
    ndi_unlock_tapes(status);
    return result;
}

/* Takes the lock, unless it fails. */
static nd_status open_tape(nd_tape value, ndi_tape **tape) {
    const nd_status status = ndi_use_value(value.status, value.handle_, "tape", (void **)tape);
    if (!status) ndi_lock_tapes();
    return status;
}

static nd_status close_tape(ndi_tape *tape, nd_status status) {
    ndi_handle_release(tape->handle);
    ndi_unlock_tapes(status);
    return status;
}

static nd_status failure_of(const ndi_tape *tape) {
    return tape->status ? ndi_fail(tape->status, "the tape has failed: %s",
                                   tape->cause ? tape->cause : "the host is out of memory")
                        : ND_OK;
}

nd_status nd_tape_end(nd_tape tape) {
    NDI_ENTER(__func__);
    ndi_tape *own = NULL;
    const nd_status status = open_tape(tape, &own);
    if (status) return status;
    if (!own->is_open)
        return close_tape(own, ndi_fail(ND_ERR_ARGUMENT, "the tape has ended already"));
    own->calls++;
    NDI_FOR_ALL(ndi_place *, each, own->places)
        if (!own->status) ndi_fail_tape(own, ndi_catch_up(own, *each));
    NDI_FOR_ALL(ndi_place *, each, own->places)
        if (!(*each)->is_needed) ndi_drop(&(*each)->copy.array);
    ndi_close_tape(own);
    return close_tape(own, failure_of(own));
}

static nd_status check_loss(const ndi_tape *tape, const nd_view *loss) {
    ndi_operand opened;
    const nd_status status = ndi_open_quietly(loss, NDI_READ, &opened);
    if (status) return status;
    const bool is_known =
        opened.storage->written_in >= tape->number || ndi_find_place(tape, loss->storage_);
    ndi_close(&opened);
    if (loss->type->kind != NDI_FLOAT)
        return ndi_fail(ND_ERR_TYPE, "the loss holds %s (want a real float)", loss->type->name);
    if (ndi_count(&opened.layout) != 1)
        return ndi_fail(ND_ERR_EXTENT,
                        "the loss has extent %s (want one number; nd_reduce makes one)",
                        NDI_SHOW(loss->extent));
    return is_known
               ? ND_OK
               : ndi_fail(ND_ERR_ARGUMENT, "nothing wrote to the loss between nd_tape_begin and "
                                           "nd_tape_end");
}

static nd_status check_ready(const ndi_tape *tape) {
    if (tape->is_open)
        return ndi_fail(ND_ERR_ARGUMENT, "the tape is open (call nd_tape_end first)");
    if (!ndi_handle_is_live(tape->queue->handle))
        return ndi_fail(ND_ERR_FREED, "the tape's queue has been freed");
    return tape->status ? failure_of(tape) : ndi_refuse_recording(tape->queue, "a backward pass");
}

/* Tells the open tapes that `name` has written to a view. */
static void tell_open_tapes(const nd_view *view, const char *name, const ndi_tape *source) {
    ndi_storage *storage = ndi_handle_acquire(view->storage_);
    for (ndi_tape *tape = ndi_first_tape(); tape && storage; tape = tape->next) {
        if (!tape->is_open || tape->status) continue;
        bool is_shared = false;
        for (size_t i = 0; source && i < NDI_COUNT_IN(source->places, ndi_place *); i++) {
            const ndi_place *place =
                ndi_find_place(tape, ((ndi_place **)(void *)source->places.data)[i]->handle);
            is_shared |= place && place->was_active;
        }
        ndi_place *place = NULL;
        const nd_status status =
            source && !is_shared ? ND_OK : ndi_place_for(tape, storage, &place);
        ndi_fail_tape(tape, place && !status
                                ? ndi_note_foreign_write(tape, place, view, name, is_shared)
                                : status);
    }
    if (storage) ndi_handle_release(view->storage_);
}

nd_status nd_backward(nd_tape tape, nd_view loss) {
    NDI_ENTER(__func__);
    ndi_tape *own = NULL;
    nd_status status = !tape.status && loss.status ? loss.status : open_tape(tape, &own);
    if (status) return status;
    status = check_ready(own);
    if (!status) status = check_loss(own, &loss);
    if (status) return close_tape(own, status);
    NDI_FOR_ALL(ndi_place *, each, own->places)
        if ((*each)->gradient.array.type) ndi_expose_to_tapes(&(*each)->gradient.array);
    status = ndi_run_backward(own, &loss);
    own->has_gradients = !status, own->has_run |= !status;
    NDI_FOR_ALL(const nd_view, input, own->inputs) {
        const nd_view gradient =
            ndi_in_twin(&ndi_find_place(own, input->storage_)->gradient, *input);
        if (!status) tell_open_tapes(&gradient, "nd_backward", own);
    }
    return close_tape(own, status);
}

static nd_status check_asked(const ndi_tape *tape, const nd_view *view) {
    if (!view->type) return ndi_check_view(view);
    const nd_status status = ndi_check_extent(&view->extent, view->type->size);
    if (status) return status;
    const ndi_layout layout = ndi_layout_of(view);
    bool is_given = false;
    NDI_FOR_ALL(const nd_view, input, tape->inputs) {
        const ndi_layout whole = ndi_layout_of(input);
        is_given |= input->storage_ == view->storage_ && ndi_span_of(&layout, &(ndi_span){0}) &&
                    ndi_covers(&whole, &layout);
    }
    if (!is_given)
        return ndi_fail(ND_ERR_ARGUMENT,
                        "the view, of extent %s, is not inside an input of the tape",
                        NDI_SHOW(view->extent));
    return tape->has_gradients ? ND_OK
                               : ndi_fail(ND_ERR_ARGUMENT,
                                          "there are no gradients until nd_backward has succeeded");
}

nd_view nd_gradient(nd_tape tape, nd_view input) {
    NDI_ENTER(__func__);
    ndi_tape *own = NULL;
    nd_status status = !tape.status && input.status ? input.status : open_tape(tape, &own);
    if (status) return ndi_failed_view(status);
    status = check_asked(own, &input);
    nd_view gradient = status ? ndi_failed_view(status)
                              : ndi_in_twin(&ndi_find_place(own, input.storage_)->gradient, input);
    if (!status) gradient.flags_ = input.flags_ & NDI_CONST;
    close_tape(own, status);
    return gradient;
}

nd_status nd_tape_free(nd_tape tape) {
    if (tape.status || !tape.handle_) return ND_OK;
    NDI_ENTER(__func__);
    ndi_tape *own = NULL;
    nd_status status = open_tape(tape, &own);
    if (status) return status;
    ndi_stop_watching(own);
    status = ndi_free_value(tape.status, tape.handle_, "tape");
    ndi_unlock_tapes(status);
    /* This may run the release function of a wrapped array, which may make any call. */
    ndi_handle_release(tape.handle_);
    ndi_run_deferred();
    return status;
}

nd_status nd_tape_rule(nd_kernel forward, nd_kernel backward) {
    NDI_ENTER(__func__);
    ndi_program *first = NULL, *second = NULL;
    nd_status status =
        !forward.status && backward.status ? backward.status : ndi_acquire_kernel(forward, &first);
    if (status) return status;
    status = ndi_acquire_kernel(backward, &second);
    if (status) return ndi_handle_release(forward.handle_), status;
    ndi_lock_tapes();
    for (const ndi_program *each = second; each && !status; each = each->rule)
        if (each == first)
            status = ndi_fail(ND_ERR_ARGUMENT, "%s would be its own derivative", first->function);
    const ndi_program *dropped = status ? second : atomic_exchange(&first->rule, second);
    ndi_unlock_tapes(status);
    if (dropped) ndi_handle_release(dropped->handle);
    ndi_handle_release(forward.handle_);
    return status;
}

nd_status nd_tape_refuse(nd_view view, const char *name) {
    NDI_ENTER(__func__);
    ndi_operand opened;
    nd_status status = ndi_open_quietly(&view, NDI_READ, &opened);
    if (!status && !name) status = ndi_fail(ND_ERR_ARGUMENT, "the name is NULL");
    if (!status && ndi_observer) {
        ndi_lock_tapes();
        tell_open_tapes(&view, name, NULL);
        ndi_unlock_tapes(ND_OK);
    }
    ndi_close(&opened);
    return status;
}
