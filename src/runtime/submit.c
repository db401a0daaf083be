#include "runtime/submit.h"

#include "core/error.h"
#include "runtime/observer.h"
#include "runtime/profile.h"
#include "runtime/recording.h"
#include "runtime/scratch.h"

nd_status ndi_run_now(ndi_queue *queue, ndi_command command, int count,
                      const ndi_operand *operands) {
    ndi_notice_run(count, operands);
    if (!ndi_is_asynchronous(queue) && !ndi_is_profiling())
        return ndi_issue(queue->backend, queue->stream, command);
    nd_status status = ndi_before(queue, count, operands);
    if (status) return status;
    if (queue->backend->push_range)
        queue->backend->push_range(command.name ? command.name : ndi_current_call());
    status = ndi_is_profiling() ? ndi_profile(queue, command, count, operands)
                                : ndi_issue(queue->backend, queue->stream, command);
    if (queue->backend->pop_range) queue->backend->pop_range();
    ndi_after(queue, count, operands);
    return status;
}

nd_status ndi_submit(ndi_queue *queue, ndi_command command, int count,
                     const ndi_operand *operands) {
    nd_status status = ND_OK;
    if (queue->recording && ndi_record(queue, command, count, operands, &status)) return status;
    return ndi_run_now(queue, command, count, operands);
}

nd_status ndi_submit_with_workspace(ndi_queue *queue, ndi_command command, ndi_workspace *workspace,
                                    int count, const ndi_operand *operands) {
    ndi_operand used[5] = {0};
    memcpy(used + 1, operands, (size_t)count * sizeof *operands);
    nd_status status = ndi_issue(queue->backend, queue->stream, command);
    if (!status) status = ndi_open_scratch(queue, nd_u8, 1, &workspace->bytes, used);
    workspace->data = used->layout.data;
    if (!status) status = ndi_submit(queue, command, count + 1, used);
    ndi_close(used);
    return status;
}
