/* The two ways to run a user's kernel. */
#include "ops/launch.h"

#include "core/error.h"
#include "core/handle.h"
#include "jit/bundles/notes.h"
#include "jit/kernel.h"

static nd_status launch(const ndi_arguments *opened, const ndi_style *style,
                        const ndi_shape *shape) {
    ndi_call call;
    ndi_start_call(&call, style);
    ndi_pass_arguments(&call, opened);
    return ndi_run(opened->program, &call, opened->queue, shape);
}

nd_status ndi_for_each(ndi_program *program, const nd_extent *domain, int count,
                       const nd_arg *args) {
    NDI_TELL(NDI_NOTED(*domain), .program = program, .more_count = count, .more = args);
    ndi_arguments opened;
    nd_status status = ndi_open_program(program, &ndi_each_style, count, args, &opened);
    if (!status) status = ndi_check_extent(domain, 1);
    if (!status)
        status = launch(&opened, &ndi_each_style,
                        &(ndi_shape){.rank = domain->rank, .dim = domain->dim});
    if (opened.queue)
        status = NDI_NOTE(status, "for_each", NDI_NOTED(*domain), .text = program->function,
                          .program = program, .more_count = count, .more = args);
    return ndi_close_arguments(&opened, status);
}

nd_status ndi_launch_raw(ndi_program *program, const nd_extent *blocks, const nd_extent *threads,
                         size_t shared_bytes, int count, const nd_arg *args) {
    NDI_TELL(NDI_NOTED(*blocks, *threads, shared_bytes), .program = program, .more_count = count,
             .more = args);
    ndi_arguments opened;
    nd_status status = ndi_open_program(program, &ndi_raw_style, count, args, &opened);
    if (!status)
        status = launch(&opened, &ndi_raw_style,
                        &(ndi_shape){blocks->rank, blocks->dim, threads, shared_bytes});
    /* What this device cannot run may be meant for another. */
    if (opened.queue) {
        const nd_status noted = NDI_NOTE(status == ND_ERR_UNSUPPORTED ? ND_OK : status, "launch",
                                         .text = program->function, .program = program,
                                         .more_count = count, .more = args);
        if (noted) status = noted;
    }
    return ndi_close_arguments(&opened, status);
}

nd_status nd_for_each_args(nd_kernel kernel, nd_extent domain, int count, const nd_arg *args) {
    NDI_ENTER("nd_for_each");
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(kernel, &program);
    if (status) return status;
    status = ndi_for_each(program, &domain, count, args);
    ndi_handle_release(kernel.handle_);
    return status;
}

nd_status nd_launch_args(nd_kernel kernel, nd_extent blocks, nd_extent threads, size_t shared_bytes,
                         int count, const nd_arg *args) {
    NDI_ENTER("nd_launch");
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(kernel, &program);
    if (status) return status;
    status = ndi_launch_raw(program, &blocks, &threads, shared_bytes, count, args);
    ndi_handle_release(kernel.handle_);
    return status;
}
