#include "grad/formula.h"

#include "core/error.h"
#include "core/handle.h"
#include "core/overlap.h"
#include "grad/reverse.h"
#include "grad/styles.h"
#include "jit/bundles/notes.h"
#include "ops/counter.h"
#include "ops/formula.h"

/* The first argument is the result. Axes are merged, as nd_eval merges them. */
static void add_formula(ndi_reversal *own, const ndi_formula *formula,
                        const ndi_reversed *operands) {
    ndi_operand *to = &own->opened.target;
    ndi_add_to_reversal(own, &(nd_arg){.kind = ND_ARG_VIEW}, to, true, to->layout.data);
    for (int i = 0, view = 0; i < formula->count; i++) {
        const bool is_view = formula->values[i].kind == ND_ARG_VIEW;
        ndi_add_given(own, operands, i, &formula->values[i],
                      is_view ? &formula->views[view++] : NULL);
    }
    /* The first sets the order. Results that are broadcast would make a poor one. */
    ndi_layout layouts[1 + NDI_MAX_SLOTS];
    int count = 1;
    for (const ndi_operand *view = own->views; view < own->views + own->count; view++)
        if (view->type) layouts[count++] = view->layout;
    layouts[0] = layouts[1];
    for (int i = 2; i < count && ndi_may_overlap_itself(layouts); i++)
        if (!ndi_may_overlap_itself(&layouts[i])) layouts[0] = layouts[i];
    ndi_sort_axes(count, layouts);
    ndi_merge_axes(count, layouts);
    for (int i = own->count - 1; i >= 0; i--) {
        ndi_operand *view = &own->views[i];
        if (!view->type) continue;
        if (own->job.sinks[i].gradient)
            own->job.sinks[i].gradient += layouts[count - 1].data - view->layout.data;
        view->layout = layouts[--count];
        ndi_at_least_one_axis(&view->layout);
        if (ndi_types_match(view->type, to->type)) view->type = to->type;
    }
    const ndi_layout *merged = &own->views[NDI_OWN_SLOTS].layout;
    own->domain.rank = merged->rank;
    memcpy(own->domain.dim, merged->dim, sizeof merged->dim);
}

nd_status ndi_reverse_formula(ndi_reverser *shared, nd_view seeds, bool adds, const char *text,
                              const ndi_reversed *operands) {
    ndi_reversal *own = ndi_start_reversal(shared);
    if (!own) return ndi_out_of_memory();
    ndi_formula formula;
    uint64_t handle = 0;
    nd_status status =
        ndi_open_formula(&seeds, text, operands->count, operands->args, &own->opened, &formula);
    if (!status) status = ndi_stretch_formula(&formula, seeds.extent.rank, seeds.extent.dim);
    if (!status)
        status =
            ndi_acquire_formula(&formula, "grad/formula.cuh",
                                adds ? "add_formula" : "store_formula", &handle, &own->program);
    if (!status) {
        if (ndi_count(&own->opened.target.layout) > 0) add_formula(own, &formula, operands);
        if (own->domain.rank > 0) status = ndi_run_reversal(own, operands->ways);
        ndi_handle_release(handle);
    }
    status =
        NDI_NOTE(status, "backward_eval", NDI_NOTED(seeds, operands->active, own->ways, (int)adds),
                 .text = text, .more_count = operands->count, .more = operands->args);
    ndi_close_arguments(&own->opened, status);
    free(own);
    return status;
}
