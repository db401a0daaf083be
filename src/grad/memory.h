/* The arrays that a tape makes for itself. */
#ifndef NDI_GRAD_MEMORY_H
#define NDI_GRAD_MEMORY_H

#include "runtime/operand.h"

nd_array ndi_make_array(ndi_queue *queue, const nd_type *type, const nd_extent *extent,
                        bool is_zeroed);

/* A packed copy, made on `queue`. */
nd_array ndi_make_copy(ndi_queue *queue, nd_view from);

/* Frees an array, unless it is failed, zeroed or only a view, and zeroes it. */
void ndi_drop(nd_array *array);

/* The bytes of a span of a storage, as a row on `queue`. */
nd_view ndi_bytes_in(uint64_t storage, ndi_span span, const ndi_queue *queue);

/* Memory that stands for a span of another's, with the same alignment. A zeroed one is none. */
typedef struct ndi_twin {
    nd_array array;
    intptr_t shift; /* From an address to its twin. */
} ndi_twin;

nd_status ndi_make_twin(ndi_queue *queue, ndi_span span, bool is_zeroed, ndi_twin *twin);

/* One that starts as a copy of `bytes`, which are the span's or a twin's. */
nd_status ndi_copy_twin(ndi_queue *queue, ndi_span span, nd_view bytes, ndi_twin *twin);

/* What stands for a view of that span. It is not const. */
nd_view ndi_in_twin(const ndi_twin *twin, nd_view view);

/* Zeroes every byte of a view's elements. */
nd_status ndi_clear(nd_view view);

/* As nd_read, but it leaves a fault of earlier work for the user's own wait to report. */
nd_status ndi_peek(nd_view from, void *to);

#endif
