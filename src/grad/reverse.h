/* Runs a kernel or an expression backwards: with duals, and then with trails for the items that
 * those have left. Each takes the gradients of what it stored, and adds to those of what it read.
 */
#ifndef NDI_GRAD_REVERSE_H
#define NDI_GRAD_REVERSE_H

#include "jit/program.h"
#include "runtime/operand.h"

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

nd_status ndi_reverse_kernel(ndi_reverser *shared, ndi_program *program, const nd_extent *domain,
                             const ndi_reversed *arguments);

/* `seeds` are the gradients of the expression's values, in f32 or f64. They are taken, unless it
 * `adds`: then they may be broadcast. */
nd_status ndi_reverse_formula(ndi_reverser *shared, nd_view seeds, bool adds, const char *text,
                              const ndi_reversed *operands);

#endif
