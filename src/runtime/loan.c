#include "runtime/loan.h"

#include "core/handle.h"
#include "runtime/deferred.h"
#include "runtime/observer.h"

nd_status ndi_prepare_loan(const nd_view *view, const ndi_operand *operand, ndi_ordering *order,
                           struct CUstream_st *stream) {
    const nd_status status = order(operand, stream);
    return !status && ndi_notice_loan(view, operand) ? order(operand, stream) : status;
}

static nd_status order_borrower(const ndi_operand *operand, struct CUstream_st *stream) {
    ndi_queue *queue = operand->queue;
    nd_status status = ndi_refuse_recording(queue, "an export");
    if (!status) status = ndi_fence(operand->storage, queue);
    if (!status) status = ndi_expose(operand);
    if (status || !ndi_is_asynchronous(queue)) return status;
    ndi_yield_to_host(operand->storage);
    if (operand->storage->block.memory != ND_DEVICE) return ndi_finish(queue);
    if (stream == ND_NO_STREAM) return ND_OK; // NOLINT(performance-no-int-to-ptr): DLPack's value.
    void *event = NULL;
    status = queue->backend->record(queue->stream, false, &event);
    if (!status)
        status = queue->backend->follow((ndi_stream){queue->stream.ordinal, stream}, event);
    if (event) queue->backend->destroy_event(queue->stream.ordinal, event);
    return status;
}

nd_status ndi_lend(const nd_view *view, struct CUstream_st *stream, ndi_loan *loan) {
    ndi_operand operand;
    nd_status status = ndi_open_quietly(view, NDI_READ, &operand);
    if (status) return status;
    status = ndi_prepare_loan(view, &operand, order_borrower, stream);
    if (!status) ndi_handle_retain(view->storage_);
    const bool is_host = ndi_traits_of(operand.queue)->owns_host_memory;
    *loan = (ndi_loan){view->storage_, is_host ? ND_HOST : operand.storage->block.memory,
                       operand.queue->stream.ordinal, operand.storage->host_shift};
    ndi_close(&operand);
    return status;
}

void ndi_end_loan(ndi_loan loan) {
    ndi_handle_release(loan.storage);
    ndi_run_deferred();
}
