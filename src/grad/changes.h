/* What a step has overwritten in one array, and how to put it back. */
#ifndef NDI_GRAD_CHANGES_H
#define NDI_GRAD_CHANGES_H

#include "grad/memory.h"

typedef struct ndi_change {
    struct ndi_place *place;
    nd_view where;   /* In the user's array. */
    nd_array values; /* All of those, as they were; or with `places`, only some; or none. */
    nd_array places;
    bool is_sure; /* Every value is overwritten, so there is nothing to compare. */
} ndi_change;

/* Comes before a write to some or all of `view`. */
nd_status ndi_begin_change(ndi_queue *queue, nd_view view, bool is_total, ndi_change *change);

/* Comes after it. It waits, and then keeps at most three times the bytes that differ. */
nd_status ndi_end_change(ndi_queue *queue, ndi_change *change);

/* Both at once, for a row of bytes whose earlier values are in `before`. */
nd_status ndi_compare_with(ndi_queue *queue, nd_view bytes, const ndi_twin *before,
                           ndi_change *change);

nd_status ndi_undo_change(ndi_queue *queue, const ndi_change *change, const ndi_twin *to);
void ndi_drop_change(ndi_change *change);

/* Asks a phantom for the code that compares such words. */
nd_status ndi_rehearse_changes(ndi_queue *queue, nd_view words);

#endif
