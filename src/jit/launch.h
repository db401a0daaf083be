/* The command that runs a variant's entry point. */
#ifndef NDI_LAUNCH_H
#define NDI_LAUNCH_H

#include "jit/call.h"

/* Submits a launch of that entry point, with the call's operands, as the program's latest. */
nd_status ndi_submit_launch(ndi_program *program, ndi_variant *variant, int entry,
                            const ndi_call *call, ndi_queue *queue, const ndi_launch *launch);

/* One that has its function, and does not count as the program's latest. */
nd_status ndi_submit_aside(const ndi_program *program, const ndi_call *call, ndi_queue *queue,
                           const ndi_launch *launch);

#endif
