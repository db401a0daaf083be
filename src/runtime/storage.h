/* The memory behind an array. */
#ifndef NDI_STORAGE_H
#define NDI_STORAGE_H

#include "core/view.h"
#include "runtime/history.h"

typedef struct ndi_storage {
    nd_view owner; /* Its storage_ is this object's handle, and its queue_ is 0. */
    ndi_span span;
    ndi_device *device;
    uint64_t queue; /* The handle of its own queue, or 0 for the device's default one. */
    ndi_block block;
    void (*release)(void *); /* For wrapped memory. */
    void *context;
    _Atomic bool exposed;  /* Its address is known to the user, who may have queued work on it. */
    void *_Atomic fence;   /* Set once another library may have queued work on it. */
    _Atomic bool is_taken; /* It is a recording's scratch, and an operation has it open. */
    int64_t host_shift;    /* From a GPU's address of registered memory to the host's. */
    ndi_history history;

    /* These are the observer's. The host may hold the address of a storage that has been lent. */
    _Atomic bool is_watched, is_lent;
    _Atomic uint64_t written_in;
} ndi_storage;

/* Allocates a packed array on an acquired queue. `block` has its memory, pooled and zeroed set. */
nd_array ndi_allocate(ndi_queue *queue, ndi_block block, const nd_type *type,
                      const nd_extent *extent);

/* The same for the library's own use, which a recording allows. */
nd_array ndi_allocate_scratch(ndi_queue *queue, ndi_block block, const nd_type *type,
                              const nd_extent *extent);

/* Memory that is the caller's. `release` may be NULL. */
typedef struct ndi_foreign {
    nd_memory kind;
    int64_t host_shift;
    void (*release)(void *context);
    void *context;
} ndi_foreign;

/* An array over that, in a layout that has been checked. */
nd_array ndi_adopt(ndi_queue *queue, const nd_type *type, const ndi_layout *layout,
                   const ndi_foreign *memory);

/* Checks the options, and acquires the queue that they mean. */
nd_status ndi_acquire_queue_for(const nd_options *options, ndi_queue **queue);

/* How to allocate an uninitialised array in the same kind of memory as `storage`. */
static inline ndi_block ndi_block_like(const ndi_storage *storage) {
    return (ndi_block){.memory = storage->block.memory,
                       .pooled = storage->block.pooled || !storage->block.data};
}

/* Makes the storage's end wait for all work on its GPU, whichever stream that is on. */
nd_status ndi_fence(ndi_storage *storage, const ndi_queue *queue);

/* Comes before the host touches the storage, besides the wait for the work on it. */
void ndi_yield_to_host(const ndi_storage *storage);

/* Acquires a storage's own queue, or the default one that took its place. */
nd_status ndi_home_queue(const ndi_storage *storage, ndi_queue **queue);

#endif
