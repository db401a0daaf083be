/* Runs a launch backwards: with duals, and then with trails for the items that
 * those have left. Each takes the gradients of what it stored, and adds to those of what it read.
 */
#ifndef NDI_GRAD_REVERSE_H
#define NDI_GRAD_REVERSE_H

#include "grad/reversal.h"

/* For a launch that has its program, domain and arguments. `ways` are as in ndi_reversed. */
nd_status ndi_run_reversal(ndi_reversal *own, int ways);

nd_status ndi_reverse_kernel(ndi_reverser *shared, ndi_program *program, const nd_extent *domain,
                             const ndi_reversed *arguments);

#endif
