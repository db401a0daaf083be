#include "grad/sinks.h"

enum {
    CROWD = 32, /* With so many items for each word, floats would lose digits and threads wait. */
    MOST_COPIES = 256,
    CACHE_LINE = 64
};

void ndi_group(int count, const ndi_span *spans, bool (*join)(const void *context, int a, int b),
               const void *context, int *leaders, ndi_span *wholes) {
    for (int i = 0; i < count; i++) {
        leaders[i] = i, wholes[i] = spans[i];
        for (int j = 0; j < i; j++) {
            if (leaders[i] == leaders[j] || spans[i].low >= spans[j].high ||
                spans[j].low >= spans[i].high || (join && !join(context, i, j)))
                continue;
            const int first = leaders[i] < leaders[j] ? leaders[i] : leaders[j],
                      other = leaders[i] + leaders[j] - first;
            if (wholes[other].low < wholes[first].low) wholes[first].low = wholes[other].low;
            if (wholes[other].high > wholes[first].high) wholes[first].high = wholes[other].high;
            for (int k = 0; k <= i; k++)
                if (leaders[k] == other) leaders[k] = first;
        }
    }
}

static int64_t plan_sums(ndk_sink *sink, ndk_backward *job) {
    const int64_t crowds = job->domain.items / sink->words / CROWD;
    sink->copies = crowds ? 1 << ndi_floor_log2(ndi_min(crowds, MOST_COPIES)) : 0;
    job->apart += 2 * sink->words * sink->copies;
    return crowds ? 2 * sink->words : 0;
}

static int64_t plan_pages(ndk_sink *sink, ndk_backward *job) {
    const bool is_crowded = job->domain.items / sink->words >= CROWD;
    sink->share =
        is_crowded ? 0 : ndi_ceil_div(4 * sink->words, job->workers * CACHE_LINE) * CACHE_LINE;
    job->apart += ndi_ceil_div(sink->words, NDK_PAGE_WORDS);
    return is_crowded || job->workers > 1 ? INT64_MAX : 0;
}

int64_t ndi_plan_sinks(const ndi_queue *queue, int count, const ndi_operand *views,
                       ndk_backward *job) {
    ndi_span spans[NDK_MOST_SINKS] = {{0}}, pools[NDK_MOST_SINKS];
    int leaders[NDK_MOST_SINKS];
    for (int i = 0; i < count; i++) {
        ndi_layout layout = views[i].layout;
        layout.data = job->sinks[i].gradient;
        if (layout.data) ndi_span_of(&layout, &spans[i]);
    }
    ndi_group(count, spans, NULL, NULL, leaders, pools);
    int64_t merged = 0;
    job->apart = 0;
    for (int i = 0; i < count; i++) {
        ndk_sink *sink = &job->sinks[i];
        ndk_sink *leader = &job->sinks[leaders[i]];
        sink->leads = (short)(sink == leader && spans[i].low < spans[i].high);
        if (views[i].writes) leader->is_taken = 1;
        if (sink->leads) {
            sink->low = (char *)pools[i].low; // NOLINT(performance-no-int-to-ptr)
            sink->words = (int64_t)(pools[i].high - pools[i].low) / 4;
            sink->first = job->apart;
            merged = ndi_max(
                merged, (ndi_traits_of(queue)->takes_grids ? plan_sums : plan_pages)(sink, job));
        }
        sink->low = leader->low, sink->words = leader->words, sink->first = leader->first;
        sink->share = leader->share, sink->copies = leader->copies;
    }
    return ndi_min(merged, job->apart);
}
