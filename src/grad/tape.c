#include "grad/tape.h"

#include "core/error.h"
#include "core/handle.h"

#include <search.h>

/* A place starts with its handle. */
static int compare(const void *a, const void *b) {
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

ndi_place *ndi_find_place(const ndi_tape *tape, uint64_t storage) {
    ndi_place *const *found = tfind(&storage, &tape->index, compare);
    return found ? *found : NULL;
}

nd_status ndi_place_for(ndi_tape *tape, ndi_storage *storage, ndi_place **place) {
    if (!(*place = ndi_find_place(tape, storage->owner.storage_))) {
        ndi_queue *queue = tape->queue;
        const nd_status status =
            storage->device == queue->device ? ND_OK : ndi_default_queue(storage->device, &queue);
        if (status) return status;
        ndi_place *own = calloc(1, sizeof *own);
        if (own) ndi_append(&tape->places, (const void *)&own, sizeof(ndi_place *));
        if (!own || tape->places.failed) return free(own), ndi_out_of_memory();
        *own = (ndi_place){storage->owner.storage_, storage->span, queue,
                           .first_step = ndi_step_count(tape)};
        if (!tsearch(own, &tape->index, compare)) return ndi_out_of_memory();
        storage->is_watched = true;
        *place = own;
    }
    (*place)->is_reachable = storage->exposed || storage->is_lent;
    return ND_OK;
}

nd_view ndi_view_in(const ndi_place *place, nd_view view) {
    view.queue_ = place->queue->handle;
    view.flags_ &= NDI_RETYPED;
    return view;
}

nd_view ndi_bytes_of(const ndi_place *place) {
    return ndi_bytes_in(place->handle, place->span, place->queue);
}

nd_status ndi_copy_place(ndi_place *place) {
    return place->copy.array.type
               ? ND_OK
               : ndi_copy_twin(place->queue, place->span, ndi_bytes_of(place), &place->copy);
}

nd_status ndi_activate(ndi_place *place, const nd_view *view) {
    place->was_active = true;
    ndi_add_region(&place->active, view);
    if (place->active.failed) return ndi_out_of_memory();
    return place->is_reachable ? ndi_copy_place(place) : ND_OK;
}

nd_status ndi_need(ndi_place *place, const nd_view *view) {
    place->is_needed = true;
    ndi_add_region(&place->needed, view);
    if (place->needed.failed) return ndi_out_of_memory();
    if (place->is_reachable) return ndi_copy_place(place);
    if (!place->held) place->held = ndi_handle_acquire(place->handle);
    return place->held ? ND_OK : ndi_fail(ND_ERR_FREED, "an array was freed while it was in use");
}

nd_status ndi_add_argument(ndi_step *step, const ndi_argument *argument) {
    if ((step->count & (step->count - 1)) == 0) {
        ndi_argument *all =
            realloc(step->arguments, (size_t)ndi_max(2 * (int64_t)step->count, 1) * sizeof *all);
        if (!all) return ndi_out_of_memory();
        step->arguments = all;
    }
    nd_arg *own = &step->arguments[step->count].arg;
    step->arguments[step->count] = *argument;
    if (own->kind == ND_ARG_VALUE) {
        void *element = malloc((size_t)own->type->size);
        if (!element) return ndi_out_of_memory();
        own->as.element = memcpy(element, own->as.element, (size_t)own->type->size);
    }
    step->count++;
    return ND_OK;
}

void ndi_drop_arguments(ndi_step *step) {
    for (int i = 0; i < step->count; i++)
        if (step->arguments[i].arg.kind == ND_ARG_VALUE)
            free((void *)step->arguments[i].arg.as.element);
    step->count = 0;
}

void ndi_drop_changes(ndi_step *step) {
    NDI_FOR_ALL(ndi_change, each, step->changes) ndi_drop_change(each);
    ndi_text_free(&step->changes);
}

void ndi_step_free(ndi_step *step) {
    ndi_drop_arguments(step);
    ndi_drop_changes(step);
    if (step->program) ndi_handle_release(step->program->handle);
    if (step->backward) ndi_handle_release(step->backward->handle);
    free(step->arguments);
    free(step->name);
    free(step->text);
    *step = (ndi_step){0};
}

nd_status ndi_add_step(ndi_tape *tape, ndi_step *step) {
    ndi_append(&tape->steps, step, sizeof *step);
    if (tape->steps.failed) return ndi_step_free(step), ndi_out_of_memory();
    *step = (ndi_step){0};
    return ND_OK;
}

static void free_kept(ndi_tape *tape) {
    NDI_FOR_ALL(ndi_step, each, tape->steps) ndi_step_free(each);
    ndi_text_free(&tape->steps);
    NDI_FOR_ALL(ndi_place *, each, tape->places) {
        ndi_place *place = *each;
        if (place->held) ndi_handle_release(place->handle);
        place->held = NULL;
        ndi_drop(&place->copy.array);
        ndi_text_free(&place->active);
        ndi_text_free(&place->needed);
    }
}

void ndi_fail_tape(ndi_tape *tape, nd_status status) {
    if (!status || tape->status) return;
    tape->status = status;
    tape->cause = strdup(ndi_last_cause());
    free_kept(tape);
}

static void leave_alone(void *place) { (void)place; }

void ndi_destroy_tape(void *object) {
    ndi_tape *tape = object;
    free_kept(tape);
    tdestroy(tape->index, leave_alone);
    NDI_FOR_ALL(ndi_place *, each, tape->places) {
        ndi_drop(&(*each)->gradient.array);
        free(*each);
    }
    ndi_text_free(&tape->places);
    ndi_text_free(&tape->inputs);
    ndi_text_free(&tape->tainted);
    ndi_release_queue(tape->queue);
    free(tape->cause);
    free(tape);
}
