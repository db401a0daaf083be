/* A view that is in use by an operation: checked, and keeping its storage and queue alive.
 *
 * An operation opens its views, submits commands on them, and closes them. */
#ifndef NDI_OPERAND_H
#define NDI_OPERAND_H

#include "runtime/storage.h"

typedef struct ndi_operand {
    ndi_layout layout;
    const nd_type *type;
    ndi_storage *storage; /* NULL for the caller's own host buffer, and when closed. */
    ndi_queue *queue;     /* NULL if the layout only counts, and has no memory. */
    bool writes;
} ndi_operand;

typedef enum ndi_use { NDI_READ, NDI_WRITE, NDI_WRITE_UNLESS_CONST } ndi_use;

/* An operand is left closed on failure. Closing a closed or zeroed one does nothing. */
nd_status ndi_open(const nd_view *view, ndi_use use, ndi_operand *operand);
void ndi_close(ndi_operand *operand);

/* The same where no values are used, or not yet: observer.h hears nothing of it. */
nd_status ndi_open_quietly(const nd_view *view, ndi_use use, ndi_operand *operand);

static inline void ndi_close_all(int count, ndi_operand *operands) {
    for (int i = 0; i < count; i++) ndi_close(&operands[i]);
}

/* Another use of part of an open operand. The result is not closed. */
static inline ndi_operand ndi_borrow(const ndi_operand *operand, const ndi_layout *layout,
                                     bool writes) {
    return (ndi_operand){*layout, operand->type, operand->storage, operand->queue, writes};
}

static inline ndi_operand ndi_reading(const ndi_operand *operand) {
    return ndi_borrow(operand, &operand->layout, false);
}

static inline ndi_operand ndi_writing(const ndi_operand *operand) {
    return ndi_borrow(operand, &operand->layout, true);
}

/* The start of a packed operand, under another extent. */
static inline ndi_operand ndi_packed_in(const ndi_operand *operand, int rank, const int64_t *dim,
                                        bool writes) {
    ndi_layout layout = ndi_packed(operand->layout.data, operand->layout.size, rank, dim);
    return ndi_borrow(operand, &layout, writes);
}

/* The element at a row-major position, at rank 0. */
static inline ndi_operand ndi_element_of(const ndi_operand *operand, int64_t position) {
    ndi_layout layout = {.data = ndi_piece(&operand->layout, position, 1).data,
                         .size = operand->layout.size};
    return ndi_borrow(operand, &layout, operand->writes);
}

/* An empty writable row, for a kernel's parameter that this launch does not use. */
static inline ndi_operand ndi_placeholder(ndi_queue *queue, const nd_type *type) {
    return (ndi_operand){ndi_packed(NULL, type->size, 1, &(int64_t){0}), type, NULL, queue, true};
}

/* Fails unless the operand is on the queue's device. */
nd_status ndi_check_device(const ndi_queue *queue, const ndi_operand *operand);

/* Orders `queue` after the work elsewhere that conflicts with the operands. */
nd_status ndi_before(ndi_queue *queue, int count, const ndi_operand *operands);

/* For an address that the user is given: what they do with it counts as a write on the operand's
 * queue. */
nd_status ndi_expose(const ndi_operand *operand);

/* Notes that work on the operands has just been put on `queue`. */
void ndi_after(ndi_queue *queue, int count, const ndi_operand *operands);

#endif
