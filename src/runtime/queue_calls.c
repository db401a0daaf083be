/* The public calls on queues. */
#include "core/error.h"
#include "core/handle.h"
#include "runtime/deferred.h"
#include "runtime/fault.h"
#include "runtime/fft_plan.h"

static nd_queue value_of(nd_status status, const ndi_queue *queue) {
    return (nd_queue){.status = status, .handle_ = status ? 0 : queue->handle};
}

nd_queue nd_queue_create(const char *device) {
    NDI_ENTER(__func__);
    ndi_device *found = NULL;
    ndi_queue *queue = NULL;
    nd_status status = ndi_find_device(device, &found);
    if (!status) status = ndi_create_queue(found, NULL, &queue);
    return value_of(status, queue);
}

nd_queue nd_queue_from_stream(struct CUstream_st *stream) {
    NDI_ENTER(__func__);
    ndi_device *device = NULL;
    ndi_queue *queue = NULL;
    ndi_stream adopted = {.handle = stream};
    nd_status status = ndi_find_device("cuda", &device);
    if (!status) status = device->backend->adopt_stream(&adopted);
    if (!status) status = ndi_device_at(1 + adopted.ordinal, &device);
    if (!status) status = ndi_create_queue(device, adopted.handle, &queue);
    return value_of(status, queue);
}

struct CUstream_st *nd_queue_stream(nd_queue queue) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    if (ndi_acquire_queue(queue, &found)) return NULL;
    struct CUstream_st *stream = found->stream.handle;
    if (!stream) ndi_record_failure(ND_ERR_UNSUPPORTED, "a queue on the CPU has no CUDA stream");
    ndi_release_queue(found);
    return stream;
}

typedef struct callback {
    nd_status (*body)(void *context);
    void *context;
} callback;

static nd_status call_back(void *context) {
    const callback *user = context;
    NDI_CALL_BACK();
    return user->body(user->context);
}

nd_status nd_with_device(nd_queue queue, nd_status (*body)(void *context), void *context) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    const nd_status status = ndi_acquire_queue(queue, &found);
    if (status) return status;
    const ndi_device *device = found->device;
    ndi_release_queue(found);
    if (!body) return ndi_fail(ND_ERR_ARGUMENT, "the function is NULL");
    callback user = {body, context};
    return device->backend->with_device
               ? device->backend->with_device(device->info.ordinal, call_back, &user)
               : call_back(&user);
}

nd_queue nd_default_queue(const char *device) {
    NDI_ENTER(__func__);
    ndi_queue *queue = NULL;
    nd_status status = ndi_named_queue(device, &queue);
    return value_of(status, queue);
}

const char *nd_queue_device(nd_queue queue) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    if (ndi_acquire_queue(queue, &found)) return NULL;
    const char *id = found->device->info.id;
    ndi_release_queue(found);
    return id;
}

bool nd_queue_equal(nd_queue a, nd_queue b) {
    NDI_ENTER(__func__);
    ndi_queue *x = NULL, *y = NULL;
    bool equal = !ndi_acquire_queue(a, &x) && !ndi_acquire_queue(b, &y) && x == y;
    ndi_release_queue(x);
    ndi_release_queue(y);
    return equal;
}

nd_status nd_wait(nd_queue queue) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    nd_status status = ndi_acquire_queue(queue, &found);
    if (!status) status = ndi_refuse_recording(found, "a wait");
    if (!status) status = ndi_finish(found);
    if (!status) status = ndi_take_fault(found);
    ndi_release_queue(found);
    ndi_run_deferred();
    return status;
}

nd_status nd_queue_free(nd_queue queue) {
    if (queue.status || !queue.handle_) return ND_OK;
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    nd_status status = ndi_acquire_queue(queue, &found);
    if (status) return status;
    if (found->is_default) return ND_OK;
    status = ndi_refuse_recording(found, "its freeing");
    if (status) {
        ndi_release_queue(found);
        return status;
    }
    status = ndi_finish(found);
    if (!status) status = ndi_take_fault(found);

    if (!ndi_handle_retire(queue.handle_))
        status = ndi_fail(ND_ERR_FREED, "the queue has been freed");
    ndi_release_queue(found);
    ndi_run_deferred();
    return status;
}

nd_status nd_trim(void) {
    NDI_ENTER(__func__);
    nd_status status = ND_OK;
    ndi_drop_fft_plans(NULL);
    for (ndi_queue *queue = ndi_next_queue(NULL); queue; queue = ndi_next_queue(queue)) {
        nd_status waited = ndi_finish_any(queue);
        if (!waited) waited = ndi_take_fault(queue);
        if (waited) status = waited;
        ndi_drop_fault_record(queue);
    }
    ndi_run_deferred();
    for (ndi_queue *queue = ndi_next_queue(NULL); queue; queue = ndi_next_queue(queue)) {
        if (queue->device->rehearsal) continue;
        nd_status trimmed = queue->backend->trim(queue->device->info.ordinal);
        if (trimmed) status = trimmed;
    }
    return status;
}
