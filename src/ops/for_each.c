#include "core/error.h"
#include "core/handle.h"
#include "ops/arguments.h"

nd_status nd_for_each_args(nd_kernel kernel, nd_extent domain, int count, const nd_arg *args) {
    ndi_begin("nd_for_each");
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(kernel, &program);
    if (status) return status;
    ndi_arguments opened;
    status = ndi_open_arguments(count, args, NDI_WRITE_UNLESS_CONST, &opened);
    if (!status) status = ndi_check_extent(&domain, 1);
    if (!status && !opened.queue) status = ndi_acquire_queue(ND_DEFAULT_QUEUE, &opened.queue);
    if (!status) {
        ndi_call call;
        ndi_start_call(&call, NDI_EACH);
        ndi_pass_arguments(&call, &opened);
        status = ndi_run(program, &call, opened.queue, domain.rank, domain.dim);
    }
    ndi_close_arguments(&opened);
    ndi_handle_release(kernel.handle_);
    return status;
}
