/* The two ways to run a user's kernel. */
#include "core/error.h"
#include "jit/bundles/notes.h"
#include "ops/arguments.h"

static nd_status launch(const ndi_arguments *opened, const ndi_style *style,
                        const ndi_shape *shape) {
    ndi_call call;
    ndi_start_call(&call, style);
    ndi_pass_arguments(&call, opened);
    return ndi_run(opened->program, &call, opened->queue, shape);
}

nd_status nd_for_each_args(nd_kernel kernel, nd_extent domain, int count, const nd_arg *args) {
    NDI_ENTER("nd_for_each");
    ndi_arguments opened;
    nd_status status = ndi_open_launch(kernel, &ndi_each_style, count, args, &opened);
    if (!status) status = ndi_check_extent(&domain, 1);
    if (!status)
        status =
            launch(&opened, &ndi_each_style, &(ndi_shape){.rank = domain.rank, .dim = domain.dim});
    if (opened.queue)
        status = NDI_NOTE(status, "for_each", NDI_NOTED(domain), .text = opened.program->function,
                          .program = opened.program, .more_count = count, .more = args);
    return ndi_close_arguments(&opened, status);
}

nd_status nd_launch_args(nd_kernel kernel, nd_extent blocks, nd_extent threads, size_t shared_bytes,
                         int count, const nd_arg *args) {
    NDI_ENTER("nd_launch");
    ndi_arguments opened;
    nd_status status = ndi_open_launch(kernel, &ndi_raw_style, count, args, &opened);
    if (!status)
        status = launch(&opened, &ndi_raw_style,
                        &(ndi_shape){blocks.rank, blocks.dim, &threads, shared_bytes});
    /* What this device cannot run may be meant for another. */
    if (opened.queue) {
        const nd_status noted =
            NDI_NOTE(status == ND_ERR_UNSUPPORTED ? ND_OK : status, "launch",
                     .text = opened.program->function, .program = opened.program,
                     .more_count = count, .more = args);
        if (noted) status = noted;
    }
    return ndi_close_arguments(&opened, status);
}
