/* Goes through a tape's steps from the last. */
#ifndef NDI_GRAD_BACKWARD_H
#define NDI_GRAD_BACKWARD_H

#include "grad/tape.h"

/* Leaves the gradient of `loss`, which is one float, in each input's place. */
nd_status ndi_run_backward(ndi_tape *tape, const nd_view *loss);

#endif
