/* A point in a queue's work, and the time at which its device reaches it. */
#ifndef NDI_MOMENT_H
#define NDI_MOMENT_H

#include "runtime/queue.h"

typedef struct ndi_moment {
    ndi_ticket ticket;
    void *event;         /* On a GPU. */
    int64_t nanoseconds; /* On the CPU. */
} ndi_moment;

/* The moment is zeroed, or an earlier one of that queue. Drop it either way. */
nd_status ndi_mark_moment(ndi_queue *queue, ndi_moment *moment);
void ndi_drop_moment(const ndi_moment *moment);

nd_status ndi_await_moment(const ndi_moment *moment);

/* Waits for both. */
nd_status ndi_time_between(const ndi_moment *start, const ndi_moment *end, double *seconds);

#endif
