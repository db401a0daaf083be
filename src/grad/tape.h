/* A tape: the steps that depend on its inputs, and what it knows of each array that they use.
 *
 * Bytes are *active* while they may depend on an input. A step's derivative reads values from the
 * arrays as they were at the end of the tape, with the later steps' changes undone. So a write is
 * kept only where an earlier step *needs* those bytes. A gradient has the layout of its array, so
 * every view of the array is a view of the gradient too. */
#ifndef NDI_GRAD_TAPE_H
#define NDI_GRAD_TAPE_H

#include "grad/changes.h"
#include "grad/regions.h"
#include "jit/program.h"

/* One array. It may have been freed. */
typedef struct ndi_place {
    uint64_t handle; /* Of its storage. */
    ndi_span span;
    ndi_queue *queue; /* The tape's, or the default one of another device. */
    ndi_regions active, needed;
    bool is_input, was_active, is_needed; /* The last stays, though `needed` may become empty. */
    int64_t first_step;                   /* No earlier one uses it. */

    /* Values that are needed are in `copy` if there is one, and otherwise in the storage, which is
     * then held. An array that the user can write by a pointer has a copy that is kept up to date,
     * so that such a write is noticed. Another gets one only for a write after the end. */
    ndi_storage *held;
    ndi_twin copy;
    bool is_reachable;
    nd_view loan;       /* Lent for writing since the last step, or zeroed. */
    const char *lender; /* The call that did so. */
    int64_t seen_at;    /* The tape's `calls` when it was last looked at. */

    /* These are the backward pass's. Only an input's gradient outlives that. */
    ndi_twin values, gradient;
    bool has_own_values;
} ndi_place;

typedef struct ndi_argument {
    nd_arg arg;       /* The step owns the element of a value. */
    ndi_place *place; /* Of a view. */
    bool is_active;   /* Before the step. */
    bool is_read, is_written;
} ndi_argument;

typedef struct ndi_step {
    const struct ndi_rule *rule; /* NULL if it has no derivative, or needs none. */
    char *name;                  /* For messages. */
    const char *obstacle;        /* Why it has no derivative, or NULL. */
    bool has_unseen_reads;       /* It may depend on an input through more than its arguments. */
    char *text;
    ndi_program *program, *backward; /* Held, or NULL. */
    int count;
    ndi_argument *arguments;
    ndi_text changes; /* Of ndi_change. */
} ndi_step;

typedef struct ndi_tape {
    struct ndi_tape *next;
    uint64_t handle;
    uint64_t number;  /* Tapes are counted as they begin. */
    ndi_queue *queue; /* Held. */
    bool is_open, has_run, has_gradients;
    nd_status status; /* After a failure it has only `cause`, and its places. */
    char *cause;

    void *index;     /* A search tree of the places. */
    ndi_text places; /* Of pointers to them. */
    ndi_text steps;  /* Of ndi_step. */
    ndi_text inputs; /* Of nd_view. */

    /* What the host may know of active values: see outside.h. */
    int64_t calls, blind_at;
    bool has_read, has_loans;
    bool has_read_many; /* More than one element at once, so not just a number for a log. */
    ndi_text tainted;   /* The handles of kernels whose variables may be active. */
} ndi_tape;

static inline int64_t ndi_step_count(const ndi_tape *tape) {
    return (int64_t)NDI_COUNT_IN(tape->steps, ndi_step);
}

/* NULL if it has none. */
ndi_place *ndi_find_place(const ndi_tape *tape, uint64_t storage);

/* Makes one if need be. */
nd_status ndi_place_for(ndi_tape *tape, ndi_storage *storage, ndi_place **place);

/* The user's view, on the queue that the tape uses for it. It is not const. */
nd_view ndi_view_in(const ndi_place *place, nd_view view);
nd_view ndi_bytes_of(const ndi_place *place);

/* These two are for an array that is alive. */
nd_status ndi_activate(ndi_place *place, const nd_view *view);
nd_status ndi_need(ndi_place *place, const nd_view *view);

/* Gives the place its `copy`, unless it has one. */
nd_status ndi_copy_place(ndi_place *place);

/* Adds an argument, and copies the element of a value. */
nd_status ndi_add_argument(ndi_step *step, const ndi_argument *argument);

/* The tape takes the step, even if this fails. */
nd_status ndi_add_step(ndi_tape *tape, ndi_step *step);
void ndi_drop_arguments(ndi_step *step);
void ndi_drop_changes(ndi_step *step);
void ndi_step_free(ndi_step *step);

/* Unless `status` is ND_OK, fails the tape with the latest failure, and frees what it has kept. */
void ndi_fail_tape(ndi_tape *tape, nd_status status);

void ndi_destroy_tape(void *object);

#endif
