/* Clean-up that has to come after GPU work. A stream callback may not call CUDA, so these run from
 * a later call into the library instead. */
#ifndef NDI_DEFERRED_H
#define NDI_DEFERRED_H

#include "runtime/queue.h"

/* Runs `action(context)` once the work of every ticket is done: at once if it is. Never fails; if
 * the action cannot be put off, this waits. */
void ndi_defer(int count, const ndi_ticket *tickets, void (*action)(void *), void *context);

/* The same, after all work that is now on any queue of `device`. */
void ndi_defer_on_device(const ndi_device *device, void (*action)(void *), void *context);

/* Runs actions that are due: all of them, once no work is pending. The caller holds no lock. */
void ndi_run_deferred(void);

#endif
