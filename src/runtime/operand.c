#include "runtime/operand.h"

#include "core/error.h"
#include "core/handle.h"
#include "runtime/observer.h"

/* The public fields of a view can be edited, so nothing is taken on trust. */
static nd_status check_inside(const ndi_operand *operand) {
    const ndi_layout *layout = &operand->layout;
    ndi_span span, whole = operand->storage->span;
    if (ndi_span_of(layout, &span) &&
        (span.low == span.high || (span.low >= whole.low && span.high <= whole.high &&
                                   ndi_alignment_of(layout) >= operand->type->alignment)))
        return ND_OK;
    return ndi_fail(ND_ERR_VIEW,
                    "extent %s with strides %s is misaligned or leaves its array (were the view's "
                    "fields edited?)",
                    NDI_SHOW(*layout), ndi_show(layout->rank, layout->stride).text);
}

nd_status ndi_open_quietly(const nd_view *view, ndi_use use, ndi_operand *operand) {
    operand->storage = NULL;
    operand->queue = NULL;
    nd_status status = ndi_check_view(view);
    if (status) return status;
    bool is_const = view->flags_ & NDI_CONST;
    if (use == NDI_WRITE && is_const)
        return ndi_fail(ND_ERR_ACCESS,
                        "the destination, of extent %s, is const (as every broadcast view is)",
                        NDI_SHOW(view->extent));
    operand->storage = ndi_handle_acquire(view->storage_);
    if (!operand->storage) return ndi_fail(ND_ERR_FREED, "the array has just been freed");
    operand->layout = ndi_layout_of(view);
    operand->type = view->type;
    operand->writes = use != NDI_READ && !is_const;
    status = check_inside(operand);
    if (!status)
        status = view->queue_
                     ? ndi_acquire_queue((nd_queue){.handle_ = view->queue_}, &operand->queue)
                     : ndi_home_queue(operand->storage, &operand->queue);
    if (status) ndi_close(operand);
    return status;
}

nd_status ndi_open(const nd_view *view, ndi_use use, ndi_operand *operand) {
    const nd_status status = ndi_open_quietly(view, use, operand);
    if (!status) ndi_notice_use(view, operand);
    return status;
}

void ndi_close(ndi_operand *operand) {
    if (!operand->storage) return;
    if (operand->storage->is_taken) operand->storage->is_taken = false;
    ndi_handle_release(operand->storage->owner.storage_);
    ndi_release_queue(operand->queue);
    operand->storage = NULL;
}

nd_status ndi_check_device(const ndi_queue *queue, const ndi_operand *operand) {
    if (operand->queue->device == queue->device) return ND_OK;
    return ndi_fail(ND_ERR_DEVICE,
                    "one view is on %s and another on %s (only nd_copy crosses devices)",
                    queue->device->info.id, operand->queue->device->info.id);
}

static bool is_tracked(const ndi_operand *operand) {
    return operand->storage && ndi_works_ahead(operand->storage->device) &&
           ndi_count(&operand->layout) > 0;
}

nd_status ndi_before(ndi_queue *queue, int count, const ndi_operand *operands) {
    nd_status status = ND_OK;
    for (int i = 0; i < count && !status; i++)
        if (is_tracked(&operands[i]))
            status = ndi_history_order(&operands[i].storage->history, queue, &operands[i].layout,
                                       operands[i].writes);
    return status;
}

void ndi_after(ndi_queue *queue, int count, const ndi_operand *operands) {
    if (!ndi_is_asynchronous(queue)) return;
    ndi_ticket ticket = {queue, ++queue->issued};
    for (const ndi_operand *each = operands; each < operands + count; each++)
        if (is_tracked(each))
            ndi_history_add(&each->storage->history, ticket, &each->layout, each->writes);
}

nd_status ndi_expose(const ndi_operand *operand) {
    const ndi_operand written = ndi_writing(operand);
    operand->storage->exposed = true;
    nd_status status = ndi_before(operand->queue, 1, &written);
    if (!status) ndi_after(operand->queue, 1, &written);
    return status;
}
