/* The devices of this process, found when first asked for. */
#ifndef NDI_DEVICE_H
#define NDI_DEVICE_H

#include "core/backend.h"

typedef struct ndi_device {
    const ndi_backend *backend;
    nd_device_info info;
    struct ndi_queue *_Atomic default_queue; /* NULL until it is first used. */
    struct ndi_queue *spare_queues;  /* Structs of freed ones; guarded by NDI_LOCK_QUEUES. */
    struct ndi_rehearsal *rehearsal; /* NULL on a real one: see jit/bundles/attempt.h. */
} ndi_device;

/* Whether its work may still be running when a call returns. */
static inline bool ndi_works_ahead(const ndi_device *device) { return device->backend->finish; }

/* `name` is as for nd_device_describe. */
nd_status ndi_find_device(const char *name, ndi_device **device);

/* Makes a device this thread's default one, until it passes NULL. One thread may at a time. */
void ndi_stand_in(ndi_device *device);

/* The CPU at 0, then the GPUs, of which there must be that many. */
nd_status ndi_device_at(int index, ndi_device **device);

/* A GPU that need not be present, and can only be compiled for. */
nd_status ndi_any_gpu(const ndi_device **device);

/* The device and kind of memory that a pointer belongs to. */
nd_status ndi_identify(const void *pointer, ndi_device **device, nd_memory *memory);

#endif
