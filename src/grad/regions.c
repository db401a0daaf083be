#include "grad/regions.h"

#include "core/overlap.h"
#include "grad/parts.h"

enum { MOST_REGIONS = 64 };

typedef struct region {
    ndi_layout layout;
    unsigned floats;
    bool is_retyped;
} region;

static region region_of(const nd_view *view) {
    return (region){ndi_layout_of(view), ndi_makeup_of(view->type) & NDI_FLOATS,
                    view->flags_ & NDI_RETYPED};
}

static bool are_alike(const region *a, const region *b) {
    return a->floats == b->floats && a->is_retyped == b->is_retyped;
}

/* Unless `own` is NULL, it takes out only those like that. */
static void remove_within(ndi_regions *set, const ndi_layout *outer, const region *own) {
    region *kept = (void *)set->data;
    NDI_FOR_ALL(const region, each, *set)
        if ((own && !are_alike(each, own)) || !ndi_covers(outer, &each->layout)) *kept++ = *each;
    set->size = (size_t)((char *)kept - set->data);
}

/* Grows a region into the span of all that are like it. */
static void swallow(const ndi_regions *set, region *own) {
    ndi_span all, span;
    ndi_span_of(&own->layout, &all);
    NDI_FOR_ALL(const region, each, *set) {
        if (!are_alike(each, own)) continue;
        ndi_span_of(&each->layout, &span);
        all.low = span.low < all.low ? span.low : all.low;
        all.high = span.high > all.high ? span.high : all.high;
    }
    own->layout = (ndi_layout){.data = own->layout.data - ((uintptr_t)own->layout.data - all.low),
                               .size = (int64_t)(all.high - all.low)};
}

void ndi_add_region(ndi_regions *set, const nd_view *view) {
    region own = region_of(view);
    if (ndi_count(&own.layout) == 0) return;
    NDI_FOR_ALL(const region, each, *set)
        if (are_alike(each, &own) && ndi_covers(&each->layout, &own.layout)) return;
    if (NDI_COUNT_IN(*set, region) >= MOST_REGIONS) swallow(set, &own);
    remove_within(set, &own.layout, &own);
    ndi_append(set, &own, sizeof own);
}

void ndi_remove_regions(ndi_regions *set, const nd_view *view) {
    const ndi_layout layout = ndi_layout_of(view);
    if (ndi_count(&layout) > 0) remove_within(set, &layout, NULL);
}

bool ndi_touches_regions(const ndi_regions *set, const nd_view *view) {
    const ndi_layout layout = ndi_layout_of(view);
    NDI_FOR_ALL(const region, each, *set)
        if (ndi_may_overlap(&each->layout, &layout)) return true;
    return false;
}

ndi_sight ndi_sight_of(const ndi_regions *set, const nd_view *view) {
    const region own = region_of(view);
    ndi_sight sight = NDI_SEES_NOTHING;
    NDI_FOR_ALL(const region, each, *set) {
        if (!ndi_may_overlap(&each->layout, &own.layout)) continue;
        if (!each->floats || ((each->is_retyped || own.is_retyped) && each->floats != own.floats))
            return NDI_SEES_BITS;
        if (own.floats) sight = NDI_SEES_FLOATS;
    }
    return sight;
}
