/* One launch that runs backwards: its arguments, and the copies that some of its views need. */
#ifndef NDI_GRAD_REVERSAL_H
#define NDI_GRAD_REVERSAL_H

#include "grad/memory.h"
#include "jit/launch.h"
#include "ops/arguments.h"
#include "runtime/fault.h"

#include <ndk/shared/backward.h>

/* What launches on one queue share. It starts with only the queue. */
typedef struct ndi_reverser {
    ndi_queue *queue;
    nd_array pending, report; /* Both are zero between launches. */
    bool has_changed_nothing; /* Of a launch that was ND_ERR_UNSUPPORTED. */
} ndi_reverser;

void ndi_reverser_free(ndi_reverser *own);

enum { NDI_USES_DUALS = 1, NDI_COUNTS = 2 };

/* The arguments, with the values that they had before the launch. Their memory stays as it is. */
typedef struct ndi_reversed {
    int count;
    const nd_arg *args;
    int ways;        /* For a phantom: what the launch that it repeats has used besides a trail. */
    uint32_t active; /* A bit for each that has a gradient. */
    char *const *gradients; /* Those have the views' layouts. NULL for a phantom. */
} ndi_reversed;

/* Its lists go by slot, and it is too large for a stack. */
typedef struct ndi_reversal {
    ndi_reverser *shared;
    ndi_queue *queue;
    ndi_program *program;
    nd_extent domain;
    int count;
    uint32_t active;
    int ways; /* Those that it has taken. */
    nd_arg args[NDI_MAX_SLOTS];
    ndi_operand views[NDI_MAX_SLOTS], passed[NDI_MAX_SLOTS]; /* Zeroed where there is no view. */

    /* Views that overlap where one is written must still do so in their copies. */
    int leaders[NDI_MAX_SLOTS];
    ndi_span wholes[NDI_MAX_SLOTS];
    ndi_twin copies[NDI_MAX_SLOTS];

    ndi_call call;
    ndi_faults faults;
    ndk_backward job;
    ndi_arguments opened;
} ndi_reversal;

/* Gives one that has no arguments yet, to be freed; or NULL. */
ndi_reversal *ndi_start_reversal(ndi_reverser *shared);

/* Each appends an argument. The second takes its gradient from the `i`th that was given. */
void ndi_add_to_reversal(ndi_reversal *own, const nd_arg *arg, const ndi_operand *view,
                         bool is_active, char *gradient);
void ndi_add_given(ndi_reversal *own, const ndi_reversed *given, int i, const nd_arg *arg,
                   const ndi_operand *view);

/* Whether its floats become active numbers. */
bool ndi_is_lifted(const ndi_operand *view);

/* Finds the views that must share a copy, or refuses those that cannot. */
nd_status ndi_group_views(ndi_reversal *own);
bool ndi_is_shared(const ndi_reversal *own, int slot);

/* Fills in `passed`. Stores to views of no floats are really made, so they go to copies. */
nd_status ndi_copy_plain_views(ndi_reversal *own);

/* For a trail: room for the other views as active numbers. */
nd_status ndi_allocate_wide_views(ndi_reversal *own);
void ndi_drop_copies(ndi_reversal *own);

#endif
