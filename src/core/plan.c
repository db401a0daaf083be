#include "core/plan.h"

/* Sorts and merges the axes, then folds the last one into the element if it is packed in all. */
static void find_runs(int count, ndi_layout *layouts) {
    ndi_sort_axes(count, layouts);
    ndi_merge_axes(count, layouts);
    int last = layouts->rank - 1;
    for (int i = 0; i < count; i++)
        if (last < 0 || layouts[i].stride[last] != layouts[i].size) return;
    for (int i = 0; i < count; i++) {
        layouts[i].size *= layouts[i].dim[last];
        ndi_drop_axis(&layouts[i], last);
    }
}

ndi_copy_plan ndi_plan_copy(const ndi_layout *to, const ndi_layout *from) {
    ndi_layout pair[2] = {*to, *from};
    find_runs(2, pair);
    ndi_copy_plan plan = {.to = pair[0], .from = pair[1], .cross_axis = -1};
    plan.word = (int)ndi_min(ndi_alignment_of(&plan.to), ndi_alignment_of(&plan.from));
    int densest = plan.from.rank - 1;
    for (int axis = densest - 1; axis >= 0; axis--) {
        int64_t stride = ndi_abs(plan.from.stride[axis]);
        if (stride != 0 && stride < ndi_abs(plan.from.stride[densest]))
            plan.cross_axis = densest = axis;
    }
    return plan;
}

bool ndi_plan_fill(const ndi_layout *to, const void *element, ndi_fill_plan *plan) {
    plan->to = *to;
    find_runs(1, &plan->to);
    plan->word = ndi_alignment_of(&plan->to);
    const unsigned char *bytes = element;
    int64_t period = ndi_min(plan->word, ndi_widest_word((uint64_t)to->size));
    if (memcmp(bytes, bytes + period, (size_t)(to->size - period)) != 0) return false;
    for (int i = 0; i < (int)sizeof plan->pattern; i++) plan->pattern[i] = bytes[i & (period - 1)];
    return true;
}
