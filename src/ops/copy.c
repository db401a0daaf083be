#include "ops/copy.h"

#include "core/error.h"
#include "core/overlap.h"
#include "ops/move.h"
#include "ops/transfer.h"
#include "runtime/deferred.h"
#include "runtime/fault.h"
#include "runtime/observer.h"

#include <inttypes.h>

nd_status ndi_copy(const ndi_operand *to, const ndi_operand *from) {
    if (ndi_count(&to->layout) == 0) return ND_OK;
    bool across = to->queue->device != from->queue->device;
    if (!across && ndi_same_layout(&to->layout, &from->layout)) return ND_OK;
    ndi_operand snapshot = {0};
    nd_status status = across ? ndi_refuse_recording(to->queue->recording ? to->queue : from->queue,
                                                     "a copy between devices")
                              : ND_OK;
    if (!status && ndi_may_overlap(&to->layout, &from->layout)) {
        status = ndi_open_copy(across ? from->queue : to->queue, from, &snapshot);
        from = &snapshot;
    }
    if (!status) status = across ? ndi_copy_across(to, from) : ndi_copy_on(to->queue, to, from);
    ndi_close(&snapshot);
    return status;
}

/* The caller's buffer as an operand on the CPU device, with the extent of `like`. */
static nd_status host_operand(const ndi_operand *like, const void *data, ndi_operand *host) {
    *host = (ndi_operand){
        .layout = ndi_packed(data, like->layout.size, like->layout.rank, like->layout.dim),
        .type = like->type};
    return ndi_private_host_queue(&host->queue);
}

/* A recording keeps the values in staging memory of its own. */
static nd_status record_write(const ndi_operand *to, const void *data) {
    if (ndi_count(&to->layout) == 0) return ND_OK;
    ndi_operand frozen;
    nd_status status = ndi_open_scratch_in(ND_STAGING, to->queue, to->type, to->layout.rank,
                                           to->layout.dim, &frozen);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): only an empty write may pass NULL.
    if (!status) memcpy(frozen.layout.data, data, (size_t)ndi_bytes(&to->layout));
    if (!status) status = ndi_copy_on(to->queue, to, &frozen);
    ndi_close(&frozen);
    return status;
}

nd_status ndi_write(const ndi_operand *to, const void *data) {
    if (to->queue->recording) return record_write(to, data);
    ndi_operand host;
    nd_status status = host_operand(to, data, &host);
    return status ? status : ndi_copy(to, &host);
}

nd_status ndi_copy_to_host(const ndi_operand *from, void *data) {
    ndi_operand host;
    nd_status status = ndi_refuse_recording(from->queue, "a read");
    if (!status) status = host_operand(from, data, &host);
    return status ? status : ndi_copy(&host, from);
}

nd_status ndi_read(const ndi_operand *from, void *data) {
    if (from->queue->device->rehearsal) return ND_OK;
    const nd_status status = ndi_copy_to_host(from, data);
    return status ? status : ndi_take_fault(from->queue);
}

nd_status ndi_check_same_extent(const ndi_operand *to, const ndi_operand *from) {
    if (ndi_same_extent(&to->layout, &from->layout)) return ND_OK;
    return ndi_fail(ND_ERR_EXTENT, "the destination has extent %s and the source %s",
                    NDI_SHOW(to->layout), NDI_SHOW(from->layout));
}

nd_status ndi_check_copy(const ndi_operand *to, const ndi_operand *from) {
    nd_status status = ndi_check_same_type(to->type, from->type);
    return status ? status : ndi_check_same_extent(to, from);
}

static nd_status open_pair(const nd_view *to, const nd_view *from, ndi_operand *pair) {
    pair[0].storage = pair[1].storage = NULL;
    if (!to->status && from->status) return from->status;
    nd_status status = ndi_open(to, NDI_WRITE, &pair[0]);
    if (!status) status = ndi_open(from, NDI_READ, &pair[1]);
    if (status) ndi_close(&pair[0]);
    return status;
}

nd_status nd_copy(nd_view to, nd_view from) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from));
    ndi_operand pair[2];
    nd_status status = open_pair(&to, &from, pair);
    if (status) return status;
    status = ndi_check_copy(&pair[0], &pair[1]);
    if (!status) status = ndi_copy(&pair[0], &pair[1]);
    if (!status && !ndi_is_asynchronous(pair[0].queue)) status = ndi_take_fault(pair[1].queue);
    ndi_close(&pair[0]);
    ndi_close(&pair[1]);
    return status;
}

nd_array nd_clone(nd_view source) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(source));
    ndi_operand from, to;
    nd_status status = ndi_open(&source, NDI_READ, &from);
    if (status) return ndi_failed_view(status);

    status =
        ndi_open_result(from.queue, ndi_block_like(from.storage), source.type, &source.extent, &to);
    if (!status) status = ndi_copy(&to, &from);
    ndi_close(&from);
    return ndi_close_result(&to, status);
}

static nd_status pick_element(ndi_layout *layout, const nd_index *at) {
    if (at->rank != layout->rank)
        return ndi_fail(ND_ERR_EXTENT, "index %s does not have the rank of extent %s",
                        NDI_SHOW_INDEX(*at), NDI_SHOW(*layout));
    for (int axis = 0; axis < at->rank; axis++)
        if (at->at[axis] < 0 || at->at[axis] >= layout->dim[axis])
            return ndi_fail(ND_ERR_BOUNDS, "index %s is outside extent %s", NDI_SHOW_INDEX(*at),
                            NDI_SHOW(*layout));
    for (int axis = 0; axis < at->rank; axis++) layout->data += at->at[axis] * layout->stride[axis];
    layout->rank = 0;
    return ND_OK;
}

/* Moves a whole view, or its element `at`, to or from the host. */
static nd_status exchange(const nd_view *view, const nd_index *at, ndi_use use, void *data,
                          size_t bytes) {
    ndi_operand operand;
    nd_status status = ndi_open_quietly(view, use, &operand);
    if (!status && at) status = pick_element(&operand.layout, at);
    if (!status) ndi_notice_use(view, &operand);
    if (!status && bytes != (size_t)ndi_bytes(&operand.layout))
        status = ndi_fail(ND_ERR_EXTENT,
                          "the buffer has %zu bytes, but %" PRId64 " of %s take %" PRId64, bytes,
                          ndi_count(&operand.layout), view->type->name, ndi_bytes(&operand.layout));
    if (!status && !data && bytes > 0) status = ndi_fail(ND_ERR_ARGUMENT, "the buffer is NULL");
    if (!status) status = use == NDI_READ ? ndi_read(&operand, data) : ndi_write(&operand, data);
    ndi_close(&operand);
    ndi_run_deferred();
    return status;
}

nd_status nd_write(nd_view to, const void *from, size_t bytes) {
    NDI_ENTER(__func__);
    return exchange(&to, NULL, NDI_WRITE, (void *)from, bytes);
}

nd_status nd_read(nd_view from, void *to, size_t bytes) {
    NDI_ENTER(__func__);
    return exchange(&from, NULL, NDI_READ, to, bytes);
}

nd_status nd_set(nd_view view, nd_index at, const void *element, size_t bytes) {
    NDI_ENTER(__func__);
    return exchange(&view, &at, NDI_WRITE, (void *)element, bytes);
}

nd_status nd_get(nd_view view, nd_index at, void *element, size_t bytes) {
    NDI_ENTER(__func__);
    return exchange(&view, &at, NDI_READ, element, bytes);
}
