#include "runtime/moment.h"

#include "core/clock.h"
#include "core/error.h"

nd_status ndi_mark_moment(ndi_queue *queue, ndi_moment *moment) {
    *moment = (ndi_moment){{queue, queue->issued}, moment->event, ndi_nanoseconds()};
    return ndi_is_asynchronous(queue) ? queue->backend->record(queue->stream, true, &moment->event)
                                      : ND_OK;
}

void ndi_drop_moment(const ndi_moment *moment) {
    const ndi_queue *queue = moment->ticket.queue;
    if (moment->event) queue->backend->destroy_event(queue->stream.ordinal, moment->event);
}

nd_status ndi_await_moment(const ndi_moment *moment) {
    const ndi_queue *queue = moment->ticket.queue;
    nd_status status =
        moment->event ? queue->backend->await(queue->stream.ordinal, moment->event) : ND_OK;
    if (!status) ndi_mark_finished(moment->ticket);
    return status;
}

nd_status ndi_time_between(const ndi_moment *start, const ndi_moment *end, double *seconds) {
    const ndi_device *device = start->ticket.queue->device, *other = end->ticket.queue->device;
    if (device != other)
        return ndi_fail(ND_ERR_DEVICE,
                        "one event is on %s and the other on %s, which share no clock",
                        device->info.id, other->info.id);
    nd_status status = ndi_await_moment(start);
    if (!status) status = ndi_await_moment(end);
    if (status || start->event)
        return status ? status
                      : device->backend->elapsed(device->info.ordinal, start->event, end->event,
                                                 seconds);
    *seconds = 1e-9 * (double)(end->nanoseconds - start->nanoseconds);
    return ND_OK;
}
