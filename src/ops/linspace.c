#include "core/error.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/arguments.h"
#include "ops/views.h"

#include <math.h>
#include <ndk/ops/linspace.cuh>

static nd_status check(const ndi_operand *to, double first, double last) {
    if (to->layout.rank != 1)
        return ndi_fail(ND_ERR_EXTENT,
                        "the destination has extent %s (want rank 1; nd_view_as can give that)",
                        NDI_SHOW(to->layout));
    if (ndi_innermost(to->type)->kind == NDI_STRUCT)
        return ndi_fail(ND_ERR_TYPE, "%s is not made of numbers alone (use nd_member)",
                        to->type->name);
    if (!isfinite(first) || !isfinite(last))
        return ndi_fail(ND_ERR_ARGUMENT, "%g to %g has no equal steps (want finite ends)", first,
                        last);
    return ndi_check_computable(to->type);
}

static nd_status run(const ndi_operand *to, double first, double last) {
    static ndi_program program = NDI_BUILT_IN("ops/linspace.cuh", "linspace");
    const double step = (last - first) / (double)ndi_max(to->layout.dim[0] - 1, 1);
    const ndi_job job = NDI_JOB(ndk_linspace_job, .to = *to, .first = first, .last = last,
                                .step = isfinite(step) ? step : 0);
    return ndi_run_job(&program, job, to->queue, 1, to->layout.dim);
}

nd_status nd_linspace(nd_view to, double first, double last) {
    NDI_ENTER(__func__);
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to);
    if (!status) status = check(opened.at, first, last);
    if (!status) status = run(opened.at, first, last);
    return NDI_NOTE(ndi_close_views(&opened, status), "linspace", NDI_NOTED(to));
}
