#include "core/error.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/formula.h"

#include <math.h>
#include <ndk/histogram.h>

enum { FEW_BINS = 1024, LOCAL_BINS = 8192, MAX_BLOCK_VALUES = 1 << 30 };

static nd_status count_values(const ndi_operand *totals, const ndi_operand *from,
                              const ndk_bins *bins) {
    static ndi_program program = NDI_BUILT_IN("histogram.cuh", "histogram");
    static const nd_type bins_type = NDI_SHARED_STRUCT(ndk_bins);
    ndi_operand source = ndi_reading(from);
    ndi_sort_axes(1, &source.layout);
    ndi_merge_axes(1, &source.layout);
    ndi_at_least_one_axis(&source.layout);

    /* A block sees enough values to pay for clearing and publishing its own counters. */
    int local = source.type->size == 1 || bins->count <= FEW_BINS ? FEW_BINS
                : bins->count <= LOCAL_BINS                       ? LOCAL_BINS
                                                                  : 0;
    int64_t count = ndi_count(&source.layout),
            share = count / (8 * (int64_t)totals->queue->device->info.processors);
    int64_t block_values =
        ndi_ceil_div(ndi_min(ndi_max(share, 8 * (int64_t)(local + FEW_BINS)), MAX_BLOCK_VALUES),
                     1024) *
        1024;
    int64_t blocks = ndi_ceil_div(count, block_values);
    ndk_domain counter = ndi_counter(&source.layout, block_values);
    ndi_call call;
    ndi_start_call(&call, NDI_BLOCKS);
    ndi_pass_constant(&call, local);
    ndi_pass_counter(&call, &counter);
    ndi_pass_value(&call, &bins_type, bins);
    ndi_pass_view(&call, totals);
    ndi_pass_view(&call, &source);
    return ndi_run(&program, &call, totals->queue, 1, &blocks);
}

static nd_status check(const nd_view *counts, const nd_view *from, double low, double high) {
    if (!ndi_is_integer(counts->type) && counts->type->kind != NDI_FLOAT)
        return ndi_fail(ND_ERR_TYPE, "the counts must be integers or floats, not %s",
                        counts->type->name);
    if (counts->extent.rank != 1 || counts->extent.dim[0] < 1 || counts->extent.dim[0] >= INT32_MAX)
        return ndi_fail(ND_ERR_EXTENT, "the counts have extent %s (want one axis of 1 to %d bins)",
                        NDI_SHOW(counts->extent), INT32_MAX - 1);
    if (!(low < high) || !isnormal((high - low) / (double)counts->extent.dim[0]))
        return ndi_fail(
            ND_ERR_ARGUMENT,
            "%g to %g is no range to cut into bins (want finite bounds, the first lower)", low,
            high);
    return ndi_check_real(from->type, "the values");
}

nd_status nd_histogram(nd_view counts, nd_view from, double low, double high) {
    ndi_begin(__func__);
    ndi_operand pair[2], totals = {0};
    nd_status status = ndi_open_views(2, 1, (nd_view[]){counts, from}, pair);
    if (!status) status = check(&counts, &from, low, high);
    if (!status) status = ndi_open_scratch(pair[0].queue, nd_u64, 1, counts.extent.dim, &totals);
    if (!status) status = ndi_fill(&totals, &(uint64_t){0});
    if (!status && ndi_count(&pair[1].layout) > 0) {
        int bins = (int)counts.extent.dim[0];
        status =
            count_values(&totals, &pair[1],
                         &(ndk_bins){low, high, (high - low) / bins, bins / (high - low), bins});
    }
    if (!status) status = ndi_convert(&pair[0], &totals);
    ndi_close(&totals);
    ndi_close_all(2, pair);
    return status;
}
