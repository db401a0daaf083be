/* Makes a stored call again, through the public interface, on a phantom. */
#ifndef NDI_REPLAY_H
#define NDI_REPLAY_H

#include "bundle/stored_call.h"
#include "runtime/queue.h"

/* `kernel` is zeroed for a built-in operation. The call's views are spent. */
nd_status ndi_replay_call(ndi_stored_call *call, nd_kernel kernel, ndi_queue *queue);

#endif
