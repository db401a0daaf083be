/* What a view can tell about its storage, and the raw pointers into it. */
#include "core/error.h"
#include "runtime/fault.h"
#include "runtime/loan.h"

nd_array nd_owner(nd_view view) {
    NDI_ENTER(__func__);
    view.queue_ = 0;
    ndi_operand operand;
    nd_status status = ndi_open_quietly(&view, NDI_READ, &operand);
    if (status) return ndi_failed_view(status);
    nd_array owner = operand.storage->owner;
    owner.flags_ |= view.flags_ & NDI_CONST;
    ndi_close(&operand);
    return owner;
}

nd_queue nd_queue_of(nd_view view) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    nd_status status = ndi_open_quietly(&view, NDI_READ, &operand);
    nd_queue queue = {.status = status, .handle_ = status ? 0 : operand.queue->handle};
    ndi_close(&operand);
    return queue;
}

const char *nd_device_of(nd_view view) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    const char *id =
        ndi_open_quietly(&view, NDI_READ, &operand) ? NULL : operand.queue->device->info.id;
    ndi_close(&operand);
    return id;
}

nd_memory nd_memory_of(nd_view view) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    nd_memory memory =
        ndi_open_quietly(&view, NDI_READ, &operand) ? ND_DEVICE : operand.storage->block.memory;
    ndi_close(&operand);
    return memory;
}

nd_view nd_on(nd_view view, nd_queue queue) {
    NDI_ENTER(__func__);
    view.queue_ = 0;
    if (!view.status && queue.status) return ndi_failed_view(queue.status);
    ndi_operand operand;
    ndi_queue *target = NULL;
    nd_status status = ndi_open_quietly(&view, NDI_READ, &operand);
    if (status) return ndi_failed_view(status);
    ndi_device *device = operand.storage->device;
    status = queue.handle_ ? ndi_acquire_queue(queue, &target) : ndi_default_queue(device, &target);
    if (!status && target->device != device)
        status = ndi_fail(ND_ERR_DEVICE,
                          "the view is on %s and the queue on %s (only nd_copy crosses devices)",
                          device->info.id, target->device->info.id);
    if (!status) view.queue_ = target->handle;
    view.flags_ &= ~(uint64_t)NDI_OWNER;
    ndi_release_queue(target);
    ndi_close(&operand);
    return status ? ndi_failed_view(status) : view;
}

static nd_status expose(const ndi_operand *operand, struct CUstream_st *unused) {
    (void)unused;
    return ndi_expose(operand);
}

void *nd_data(nd_view view) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    if (ndi_open_quietly(&view, NDI_READ, &operand)) return NULL;
    const nd_status status = ndi_prepare_loan(&view, &operand, expose, NULL);
    ndi_close(&operand);
    return status ? NULL : view.data_;
}

static nd_status wait_as_host(const ndi_operand *operand, struct CUstream_st *unused) {
    (void)unused;
    nd_status status = ndi_before(NULL, 1, operand);
    if (!status && operand->storage->exposed) status = ndi_finish(operand->queue);
    if (!status) ndi_yield_to_host(operand->storage);
    if (!status) status = ndi_take_fault(operand->queue);
    if (!status) operand->storage->is_lent = true;
    return status;
}

void *nd_host_data(nd_view view) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    nd_status status = ndi_open_quietly(&view, NDI_WRITE_UNLESS_CONST, &operand);
    if (status) return NULL;
    if (operand.storage->block.memory == ND_DEVICE)
        status = ndi_fail(ND_ERR_ACCESS, "the host cannot touch ND_DEVICE memory (use nd_read, or "
                                         "allocate ND_MANAGED, ND_STAGING or ND_HOST)");
    if (!status) status = ndi_refuse_recording(operand.queue, "a read by the host");
    if (!status) status = ndi_prepare_loan(&view, &operand, wait_as_host, NULL);
    char *data = view.data_ ? view.data_ + operand.storage->host_shift : NULL;
    ndi_close(&operand);
    return status ? NULL : data;
}

nd_status nd_prefetch(nd_view view, const char *device) {
    NDI_ENTER(__func__);
    ndi_operand operand;
    nd_status status = ndi_open_quietly(&view, NDI_READ, &operand);
    if (status) return status;
    ndi_queue *queue = operand.queue;
    ndi_device *target = queue->device;
    ndi_span span;
    ndi_span_of(&operand.layout, &span);
    if (device) status = ndi_find_device(device, &target);
    if (!status && operand.storage->block.memory != ND_MANAGED)
        status = ndi_fail(ND_ERR_ARGUMENT, "only ND_MANAGED memory moves by itself (use nd_copy)");
    if (!status) status = ndi_refuse_recording(queue, "a prefetch");
    if (!status && queue->backend->prefetch && span.high > span.low) {
        status = ndi_before(queue, 1, &operand);
        if (!status)
            status = queue->backend->prefetch(
                queue->stream, view.data_ - ((uintptr_t)view.data_ - span.low),
                (int64_t)(span.high - span.low),
                target->backend->traits.owns_host_memory ? -1 : target->info.ordinal);
        ndi_after(queue, 1, &operand);
    }
    ndi_close(&operand);
    return status;
}
