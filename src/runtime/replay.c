/* The public calls on recordings. */
#include "core/error.h"
#include "core/handle.h"
#include "runtime/deferred.h"
#include "runtime/fault.h"
#include "runtime/observer.h"
#include "runtime/recording.h"
#include "runtime/submit.h"

nd_status nd_record_begin(nd_queue queue) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    nd_status status = ndi_acquire_queue(queue, &found);
    if (!status) status = ndi_start_recording(found);
    ndi_release_queue(found);
    return status;
}

static nd_status issue_all(ndi_stream stream, void *context) {
    const ndi_recording *recording = context;
    nd_status status = ND_OK;
    for (int i = 0; i < NDI_COUNT(recording->commands, ndi_command) && !status; i++)
        status = ndi_issue(recording->queue->backend, stream,
                           NDI_ITEMS(recording->commands, ndi_command)[i]);
    return status;
}

nd_recording nd_record_end(nd_queue queue) {
    NDI_ENTER(__func__);
    ndi_queue *found = NULL;
    nd_recording result = {.status = ndi_acquire_queue(queue, &found)};
    if (result.status) return result;
    ndi_recording *recording = ndi_stop_recording(found);
    ndi_release_queue(found);
    if (!recording)
        return (nd_recording){
            .status = ndi_fail(ND_ERR_ARGUMENT,
                               "the queue is not being recorded (call nd_record_begin first)")};
    if (found->backend->capture)
        result.status =
            found->backend->capture(found->stream.ordinal, issue_all, recording, &recording->graph);
    if (!result.status)
        result.status = ndi_handle_create(recording, ndi_destroy_recording, &result.handle_);
    if (result.status) ndi_destroy_recording(recording);
    return result;
}

/* The caller may have given back the memory of a freed nd_wrap. */
static nd_status check_alive(const ndi_recording *recording) {
    if (!ndi_handle_is_live(recording->queue->handle))
        return ndi_fail(ND_ERR_FREED, "the recording's queue has been freed");
    for (int i = 0; i < NDI_COUNT(recording->operands, ndi_operand); i++) {
        const ndi_storage *storage = NDI_ITEMS(recording->operands, ndi_operand)[i].storage;
        if (storage->owner.data_ && !storage->block.data && !storage->release &&
            !ndi_handle_is_live(storage->owner.storage_))
            return ndi_fail(ND_ERR_FREED,
                            "an array from nd_wrap that the recording uses has been freed");
    }
    return ndi_refuse_recording(recording->queue, "a replay");
}

static nd_status run_graph(const ndi_backend *backend, ndi_stream stream, void *graph) {
    return backend->replay(stream, graph);
}

static const ndi_command_kind graph_kind = {.run = run_graph}; /* It is never recorded. */

static nd_status replay_on_host(const ndi_recording *recording) {
    nd_status status = ND_OK;
    for (int i = 0; i < NDI_COUNT(recording->commands, ndi_command) && !status; i++)
        status =
            ndi_run_now(recording->queue, NDI_ITEMS(recording->commands, ndi_command)[i], 0, NULL);
    return status ? status : ndi_take_fault(recording->queue);
}

static void announce(const ndi_recording *recording) {
    NDI_FOR_ALL(const ndi_operand, each, recording->operands) {
        ndi_operand used = *each;
        used.queue = recording->queue, used.layout = ndi_layout_of(&each->storage->owner);
        ndi_notice_use(&each->storage->owner, &used);
        ndi_notice_run(1, &used);
    }
}

nd_status nd_replay(nd_recording recording) {
    NDI_ENTER(__func__);
    ndi_recording *own = NULL;
    nd_status status =
        ndi_use_value(recording.status, recording.handle_, "recording", (void **)&own);
    if (status) return status;
    status = check_alive(own);
    if (!status && ndi_observer) announce(own);
    ndi_mutex_lock(&own->replaying);
    if (!status)
        status = own->graph ? ndi_run_now(own->queue,
                                          (ndi_command){.kind = &graph_kind, .job = own->graph},
                                          NDI_COUNT(own->operands, ndi_operand),
                                          NDI_ITEMS(own->operands, ndi_operand))
                            : replay_on_host(own);
    ndi_mutex_unlock(&own->replaying);
    ndi_handle_release(recording.handle_);
    return status;
}

nd_status nd_recording_free(nd_recording recording) {
    NDI_ENTER(__func__);
    nd_status status = ndi_free_value(recording.status, recording.handle_, "recording");
    ndi_run_deferred();
    return status;
}
