/* The public events: moments behind handles. */
#ifndef NDI_EVENT_H
#define NDI_EVENT_H

#include "runtime/queue.h"

nd_event ndi_create_event(ndi_queue *queue);

/* Moves an event that no user has seen yet to the end of its queue's work. It allocates nothing. */
nd_status ndi_advance_event(nd_event event);

#endif
