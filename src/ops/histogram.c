#include "core/error.h"
#include "core/number.h"
#include "jit/bundles/notes.h"
#include "ops/counter.h"
#include "ops/eval.h"
#include "ops/fill.h"
#include "ops/views.h"
#include "runtime/scratch.h"

#include <math.h>
#include <ndk/ops/histogram.cuh>

enum { MAX_BLOCK_VALUES = 1 << 30 };

/* Whether two neighbouring edges are equal as floats of a type. */
static bool edges_collapse(const nd_type *type, const ndk_bins *bins) {
    /* Its digits, the exponent of its least number, and the least that rounds to infinity. */
    const struct {
        const nd_type *type;
        int digits, lowest;
        double too_large;
    } formats[] = {{nd_f16, 11, -24, 65520},
                   {nd_bf16, 8, -133, 0x1.ffp127},
                   {nd_f32, 24, -149, 0x1.ffffffp127},
                   {nd_f64, 53, -1074, INFINITY}},
      *format = formats;
    while (format->type != type) format++;
    const double largest = fmax(fabs(bins->low), fabs(bins->high));
    char bytes[sizeof(double)];
    if (largest >= format->too_large) return true;
    if (bins->step >
        2 * ldexp(1, (int)ndi_max(ilogb(largest) + 1 - format->digits, format->lowest)))
        return false;
    /* From the larger end, where they are likeliest to. */
    long double before = NAN;
    for (int i = 0; i <= bins->count; i++) {
        const int k = largest == fabs(bins->low) ? i : bins->count - i;
        const double edge = k == bins->count ? bins->high : bins->low + k * bins->step;
        (void)ndi_number_store(type, (ndi_number){edge, 0}, bytes);
        const long double rounded = ndi_number_load(type, bytes).real;
        if (rounded == before) return true;
        before = rounded;
    }
    return false;
}

static enum ndk_edges choose_edges(const nd_type *type, const ndk_bins *bins) {
    if (edges_collapse(nd_f64, bins)) return NDK_NO_EDGES;
    return type->kind == NDI_FLOAT && edges_collapse(type, bins) ? NDK_DOUBLE_EDGES : NDK_OWN_EDGES;
}

/* Bins too narrow for their type are rare, and so share the slow way of counting. Bytes are counted
 * by value, however many bins there are. */
static void choose_generally(const nd_type *type, int bins, ndi_attempt *attempt,
                             enum ndk_edges *edges, int *local) {
    enum { FEW, MANY, NO_EDGES, DOUBLE_EDGES };
    const int own = *edges == NDK_DOUBLE_EDGES ? DOUBLE_EDGES
                    : *edges == NDK_NO_EDGES   ? NO_EDGES
                    : bins > NDK_LOCAL_BINS    ? MANY
                                               : FEW,
              way =
                  ndi_choose(attempt, own, 1 + (type->kind == NDI_FLOAT ? DOUBLE_EDGES : NO_EDGES));
    *edges = way == DOUBLE_EDGES ? NDK_DOUBLE_EDGES
             : way == NO_EDGES   ? NDK_NO_EDGES
                                 : NDK_OWN_EDGES;
    *local = way == FEW || type->size == 1 ? NDK_LOCAL_BINS : 0;
}

static nd_status count_values(const ndi_operand *totals, const ndi_operand *from,
                              const ndk_bins *bins, ndi_attempt *attempt) {
    static ndi_program program = NDI_BUILT_IN("ops/histogram.cuh", "histogram");
    ndi_operand source = ndi_reading(from);
    ndi_sort_axes(1, &source.layout);
    ndi_merge_axes(1, &source.layout);
    ndi_at_least_one_axis(&source.layout);
    ndi_suit_attempt(attempt, 1, &source.layout);

    const nd_device_info *device = &totals->queue->device->info;
    enum ndk_edges edges = choose_edges(source.type, bins);
    ndi_counting how = totals->queue->backend->tuning->histogram(source.type->size, bins->count);
    if (edges == NDK_NO_EDGES && how.local == NDK_TABLED) how.local = NDK_LOCAL_BINS;
    if (attempt->is_general)
        choose_generally(source.type, bins->count, attempt, &edges, &how.local);
    const int64_t count = ndi_count(&source.layout),
                  share = ndi_max(count / (how.blocks * (int64_t)device->processors), how.least);
    const int64_t block_values =
        ndi_ceil_div(ndi_min(ndi_max(share, 1), MAX_BLOCK_VALUES), how.multiple) * how.multiple;
    const bool dense =
        how.reads_words && source.layout.rank == 1 && source.layout.stride[0] == source.layout.size;
    const ndi_job job =
        NDI_JOB(ndk_histogram_job, .local = how.local, .dense = dense, .edges = (int)edges,
                .all = ndi_counter(&source.layout, block_values), .bins = *bins, .totals = *totals,
                .from = source);
    return ndi_run_blocks(&program, job, totals->queue, ndi_ceil_div(count, block_values));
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
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *pair = opened.at;
    ndi_operand totals = {0};
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, counts, from);
    if (!status) status = check(&counts, &from, low, high);
    if (!status) status = ndi_open_scratch(pair[0].queue, nd_u64, 1, counts.extent.dim, &totals);
    if (!status) status = ndi_fill(&totals, &(uint64_t){0});
    if (!status && ndi_count(&pair[1].layout) > 0) {
        const int count = (int)counts.extent.dim[0];
        const ndk_bins bins = {low, high, (high - low) / count, count / (high - low), count};
        NDI_ATTEMPTS(attempt, totals.queue, status)
            status = count_values(&totals, &pair[1], &bins, &attempt);
    }
    if (!status) status = ndi_convert(&pair[0], &totals);
    ndi_close(&totals);
    return NDI_NOTE(ndi_close_views(&opened, status), "histogram",
                    NDI_NOTED(counts, from, low, high));
}
