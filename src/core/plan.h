/* Copies and fills reduced to their simplest form: runs of bytes on as few axes as possible. */
#ifndef NDI_PLAN_H
#define NDI_PLAN_H

#include "core/layout.h"

/* Both layouts have one extent, and their "element" is a run of bytes that is contiguous in both.
 * The strides of `to` are positive and descending. Rank 0 is a plain copy. */
typedef struct ndi_copy_plan {
    ndi_layout to, from;
    int word;       /* The widest access, up to 16 bytes, for which every run is aligned. */
    int cross_axis; /* The axis along which `from` is densest, if not the last; otherwise -1. */
} ndi_copy_plan;

/* `to` is as in a copy plan. `pattern` repeats within each `word` bytes. */
typedef struct ndi_fill_plan {
    ndi_layout to;
    int word;
    unsigned char pattern[16];
} ndi_fill_plan;

/* Plans a copy between non-empty layouts of one extent and element size. */
ndi_copy_plan ndi_plan_copy(const ndi_layout *to, const ndi_layout *from);

/* Plans storing `element` all over a non-empty layout. False if it is no repeating word. */
bool ndi_plan_fill(const ndi_layout *to, const void *element, ndi_fill_plan *plan);

/* Whether a fill stores one value in every byte. */
static inline bool ndi_fills_one_byte(const ndi_fill_plan *plan) {
    return memcmp(plan->pattern, plan->pattern + 1, sizeof plan->pattern - 1) == 0;
}

#endif
