#include "runtime/storage.h"

#include "core/error.h"
#include "core/handle.h"
#include "core/overlap.h"
#include "runtime/deferred.h"
#include "runtime/observer.h"

#include <stdatomic.h>

nd_status ndi_home_queue(const ndi_storage *storage, ndi_queue **queue) {
    *queue = storage->queue ? ndi_handle_acquire(storage->queue) : NULL;
    return *queue ? ND_OK : ndi_default_queue(storage->device, queue);
}

/* A fence is a few bytes of unpooled memory, whose release waits for the whole GPU. Asking CUDA for
 * that wait would fail while any thread captures a graph, and spoil the capture. */
static void release_fence(const ndi_device *device, void *fence) {
    device->backend->release((ndi_stream){device->info.ordinal, NULL},
                             &(ndi_block){.memory = ND_DEVICE, .data = fence, .base = fence});
}

nd_status ndi_fence(ndi_storage *storage, const ndi_queue *queue) {
    if (storage->fence || !ndi_is_asynchronous(queue)) return ND_OK;
    ndi_block block = {.memory = ND_DEVICE, .bytes = 1, .await_frees = ndi_finish_gpu};
    const nd_status status = queue->backend->allocate(queue->stream, &block);
    void *none = NULL;
    if (!status && !atomic_compare_exchange_strong(&storage->fence, &none, block.base))
        release_fence(storage->device, block.base);
    return status;
}

/* Where the host and the GPUs take turns with managed memory, any running kernel holds all of it.
 */
void ndi_yield_to_host(const ndi_storage *storage) {
    const ndi_device *device = storage->device;
    if (storage->block.memory == ND_MANAGED && device->backend->shares_managed &&
        !device->backend->shares_managed(device->info.ordinal))
        ndi_finish_gpu(-1);
}

/* Errors here mean that the device is lost, and the next wait reports that. */
static void destroy_storage(void *object) {
    ndi_storage *storage = object;
    ndi_history *history = &storage->history;
    if (storage->fence) release_fence(storage->device, storage->fence);
    ndi_queue *queue = NULL;
    if (!ndi_home_queue(storage, &queue) && storage->exposed && ndi_is_asynchronous(queue)) {
        ndi_layout whole = ndi_layout_of(&storage->owner);
        ndi_history_add(history, (ndi_ticket){queue, ++queue->issued}, &whole, true);
    }
    if (storage->release) {
        ndi_defer(history->count, history->tickets, storage->release, storage->context);
    } else {
        ndi_block *block = &storage->block;
        block->pooled &= queue != NULL;
        (void)ndi_history_order(history, block->pooled ? queue : NULL, NULL, true);
        ndi_stream stream =
            queue ? queue->stream : (ndi_stream){storage->device->info.ordinal, NULL};
        if (block->data) storage->device->backend->release(stream, block);
    }
    ndi_release_queue(queue);
    ndi_history_destroy(history);
    free(storage);
}

static ndi_storage *create_storage(const ndi_queue *queue, const nd_type *type) {
    ndi_storage *storage = calloc(1, sizeof *storage);
    if (!storage) return NULL;
    storage->owner.type = type;
    storage->device = queue->device;
    storage->queue = queue->is_default ? 0 : queue->handle;
    return storage;
}

/* Gives a storage its layout and handle, or destroys it. What came before counts as a write. */
static nd_array publish(ndi_storage *storage, ndi_queue *queue, const ndi_layout *layout) {
    storage->owner = ndi_derive(&storage->owner, layout);
    storage->owner.flags_ |= NDI_OWNER;
    ndi_span_of(layout, &storage->span);
    if (ndi_is_asynchronous(queue) && ndi_count(layout) > 0)
        ndi_history_add(&storage->history, (ndi_ticket){queue, ++queue->issued}, layout, true);
    nd_status status = ndi_handle_create(storage, destroy_storage, &storage->owner.storage_);
    if (!status) return storage->owner;
    storage->release = NULL;
    destroy_storage(storage);
    return ndi_failed_view(status);
}

nd_array ndi_allocate_scratch(ndi_queue *queue, ndi_block block, const nd_type *type,
                              const nd_extent *extent) {
    nd_status status = ndi_check_extent(extent, type->size);
    if (status) return ndi_failed_view(status);
    ndi_storage *storage = create_storage(queue, type);
    if (!storage) return ndi_failed_view(ndi_out_of_memory());
    block.bytes = ndi_product(extent->rank, extent->dim) * type->size;
    block.pooled &= block.memory == ND_DEVICE || !ndi_is_asynchronous(queue);
    block.await_frees = ndi_finish_gpu;
    if (block.bytes > 0) status = queue->backend->allocate(queue->stream, &block);
    if (status == ND_ERR_MEMORY && ndi_ask_for_memory(queue->device, block.bytes))
        status = queue->backend->allocate(queue->stream, &block);
    if (status) {
        destroy_storage(storage);
        return ndi_failed_view(status);
    }
    storage->block = block;
    ndi_layout layout = ndi_packed(block.data, type->size, extent->rank, extent->dim);
    return publish(storage, queue, &layout);
}

nd_array ndi_allocate(ndi_queue *queue, ndi_block block, const nd_type *type,
                      const nd_extent *extent) {
    nd_status status = ndi_refuse_recording(queue, "an allocation");
    return status ? ndi_failed_view(status) : ndi_allocate_scratch(queue, block, type, extent);
}

nd_array ndi_adopt(ndi_queue *queue, const nd_type *type, const ndi_layout *layout,
                   const ndi_foreign *memory) {
    ndi_storage *storage = create_storage(queue, type);
    if (!storage) return ndi_failed_view(ndi_out_of_memory());
    storage->owner.flags_ = ndi_may_overlap_itself(layout) ? NDI_CONST : 0;
    storage->block.memory = memory->kind;
    storage->host_shift = memory->host_shift;
    storage->exposed = true;
    storage->release = memory->release;
    storage->context = memory->context;
    return publish(storage, queue, layout);
}

nd_status ndi_acquire_queue_for(const nd_options *options, ndi_queue **queue) {
    if (options->queue.status) return options->queue.status;
    if ((unsigned)options->memory > ND_HOST)
        return ndi_fail(
            ND_ERR_ARGUMENT,
            "%d is no kind of memory (want ND_DEVICE, ND_MANAGED, ND_STAGING or ND_HOST)",
            (int)options->memory);
    if (options->memory != ND_HOST || options->queue.handle_) {
        nd_status status = ndi_acquire_queue(options->queue, queue);
        if (status || options->memory != ND_HOST || ndi_traits_of(*queue)->owns_host_memory)
            return status;
        if (!(*queue)->is_default)
            return ndi_fail(ND_ERR_DEVICE,
                            "ND_HOST memory belongs to the CPU, but the queue is on %s (ND_STAGING "
                            "is host memory for a GPU)",
                            (*queue)->device->info.id);
    }
    return ndi_host_queue(queue);
}
