#include "ops/scan_packed.h"

#include "jit/bundles/attempt.h"
#include "runtime/submit.h"

static nd_status run(const ndi_backend *backend, ndi_stream stream, void *job) {
    return backend->running_sums(stream, job);
}

static const ndi_command_kind kind = {.run = run, .job_bytes = sizeof(ndi_sums)};

bool ndi_scan_packed(const ndi_operand *to, nd_op op, const ndi_operand *from, int axis,
                     bool is_exclusive, nd_status *status) {
    const int64_t count = ndi_count(&to->layout);
    if (!to->queue->backend->running_sums || ndi_rehearses_generally(to->queue) || op != ND_SUM ||
        to->type != from->type || !ndi_is_integer(to->type) || to->type->size < 4 ||
        count != to->layout.dim[axis] || count > NDI_MOST_IN_ONE_PASS ||
        !ndi_is_packed_in_words(&to->layout) || !ndi_is_packed_in_words(&from->layout))
        return false;
    ndi_sums job = {.to = to->layout.data,
                    .from = from->layout.data,
                    .count = (int)count,
                    .size = (int)to->type->size,
                    .is_exclusive = is_exclusive};
    *status = ndi_submit_with_workspace(to->queue, (ndi_command){.kind = &kind, .job = &job},
                                        &job.workspace, 2,
                                        (ndi_operand[]){ndi_writing(to), ndi_reading(from)});
    return true;
}
