/* The unfinished GPU work on one array: which bytes each queue is reading or writing. */
#ifndef NDI_HISTORY_H
#define NDI_HISTORY_H

#include "runtime/queue.h"

typedef struct ndi_history {
    ndi_mutex mutex;
    int count, capacity;
    ndi_ticket *tickets;
    struct ndi_access *accesses; /* One for each ticket. */
} ndi_history;

/* A zeroed history is empty. */
void ndi_history_destroy(ndi_history *history);

/* Makes `queue`, or the host if it is NULL, follow the work that this access conflicts with. A NULL
 * `layout` is the whole array. */
nd_status ndi_history_order(ndi_history *history, ndi_queue *queue, const ndi_layout *layout,
                            bool writes);

/* Notes an access that has been enqueued. Never fails; if it cannot be noted, this waits for it. */
void ndi_history_add(ndi_history *history, ndi_ticket ticket, const ndi_layout *layout,
                     bool writes);

#endif
