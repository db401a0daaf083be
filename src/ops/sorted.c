/* nd_unique and nd_search_sorted. */
#include "core/error.h"
#include "core/number.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/components.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/views.h"

#include <ndk/ops/search.cuh>

/* Of a sorted row. */
static nd_array distinct(nd_view row) {
    const int64_t rest = row.extent.dim[0] - 1;
    if (rest < 1) return nd_clone(row);
    const nd_array is_new = nd_allocate(
        nd_bool, row.extent, &(nd_options){.queue = nd_queue_of(row), .uninitialized = true});
    nd_status status = nd_fill(nd_project(is_new, 0, 0), true);
    if (!status)
        status = nd_eval(nd_slice(is_new, 0, 1, rest, 1), "a != b && b == b",
                         nd_slice(row, 0, 1, rest, 1), nd_slice(row, 0, 0, rest, 1));
    const nd_array result = status ? ndi_failed_view(status) : nd_select(row, is_new);
    nd_free(is_new);
    return result;
}

nd_array nd_unique(nd_view from) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_view(&from);
    if (!status) status = ndi_check_real(from.type, "the source");
    if (!status && nd_size(from) > UINT32_MAX)
        status =
            ndi_fail(ND_ERR_EXTENT, "extent %s holds 2^32 values or more", NDI_SHOW(from.extent));
    if (status) return ndi_failed_view(status);
    const nd_array copy = nd_clone(from);
    const nd_view row = nd_view_as(copy, ND_EXTENT(nd_size(from)));
    status = NDI_NOTE(nd_sort(row), "unique", NDI_NOTED(row));
    const nd_array result = status ? ndi_failed_view(status) : distinct(row);
    nd_free(copy);
    return result;
}

static nd_status check_search(const ndi_operand *to, const ndi_operand *sorted,
                              const ndi_operand *values) {
    if (sorted->layout.rank != 1)
        return ndi_fail(ND_ERR_EXTENT, "the sorted array has extent %s (want rank 1)",
                        NDI_SHOW(sorted->layout));
    const nd_type *position = ndi_innermost(to->type);
    nd_status status = ndi_check_real(sorted->type, "the sorted array");
    if (!status) status = ndi_check_real(ndi_innermost(values->type), "the values");
    if (!status && (!ndi_is_integer(position) || sorted->layout.dim[0] > ndi_greatest_of(position)))
        status = ndi_fail(ND_ERR_TYPE,
                          "the destination holds %s, but must hold integer positions up to %lld",
                          to->type->name, (long long)sorted->layout.dim[0]);
    if (!status) status = ndi_check_same_shape(to->type, values->type);
    return status ? status : ndi_check_same_extent(to, values);
}

static nd_status run_search(const ndi_operand *to, const ndi_operand *values,
                            const ndi_operand *sorted, const ndi_attempt *attempt) {
    static ndi_program program = NDI_BUILT_IN("ops/search.cuh", "search_sorted");
    ndi_layout pair[] = {to->layout, values->layout};
    ndi_sort_axes(2, pair);
    ndi_merge_axes(2, pair);
    for (int i = 0; i < 2; i++) ndi_at_least_one_axis(&pair[i]);
    ndi_suit_attempt(attempt, 2, pair);
    const ndk_search_job job = {.all =
                                    ndi_counter(pair, (int64_t)NDK_THREADS * NDK_SEARCHED_TOGETHER),
                                .to = ndi_borrow(to, &pair[0], true),
                                .sorted = ndi_reading(sorted),
                                .values = ndi_borrow(values, &pair[1], false)};
    return ndi_run_blocks(&program, NDI_JOB_AT(ndk_search_job, &job), to->queue,
                          ndi_ceil_div(job.all.items, job.all.rows));
}

static nd_status search(const ndi_operand *to, const ndi_operand *values, const void *sorted) {
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, to->queue, status) status = run_search(to, values, sorted, &attempt);
    return status;
}

nd_status nd_search_sorted(nd_view to, nd_view sorted, nd_view values) {
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *views = opened.at;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, sorted, values);
    if (!status) status = check_search(&views[0], &views[1], &views[2]);
    if (!status) status = ndi_set_inputs_apart(&opened);
    if (!status) status = ndi_by_component(&views[0], &views[2], search, &views[1]);
    return NDI_NOTE(ndi_close_views(&opened, status), "search_sorted",
                    NDI_NOTED(to, sorted, values));
}
