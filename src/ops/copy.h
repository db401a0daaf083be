/* Copies and fills on open operands, for other operations to build on. */
#ifndef NDI_COPY_H
#define NDI_COPY_H

#include "runtime/operand.h"

/* Fails unless the two have one type and extent. */
nd_status ndi_check_copy(const ndi_operand *to, const ndi_operand *from);

/* Copies between operands of one extent and element size, wherever they are. */
nd_status ndi_copy(const ndi_operand *to, const ndi_operand *from);

/* The same on one device and a given queue, for operands that are not empty and do not overlap. */
nd_status ndi_copy_on(ndi_queue *queue, const ndi_operand *to, const ndi_operand *from);

/* The same between two devices. */
nd_status ndi_copy_across(const ndi_operand *to, const ndi_operand *from);

/* Opens scratch on `queue` that holds a packed copy of `from`, which is on that queue's device. */
nd_status ndi_open_copy(ndi_queue *queue, const ndi_operand *from, ndi_operand *copy);

/* If a borrowed `from` overlaps `to`, this opens `copy` and points `from` at that. Close it either
 * way. */
nd_status ndi_set_apart(const ndi_operand *to, ndi_operand *from, ndi_operand *copy);

/* The same for several open inputs, each of which is borrowed as `apart`. `copies` starts zeroed.
 */
nd_status ndi_set_inputs_apart(const ndi_operand *to, int count, const ndi_operand *inputs,
                               ndi_operand *apart, ndi_operand *copies);

/* Moves packed row-major data from, or to, the host. */
nd_status ndi_write(const ndi_operand *to, const void *data);
nd_status ndi_read(const ndi_operand *from, void *data);

/* Stores `element`, which is not inside `to`, everywhere in `to`. */
nd_status ndi_fill(const ndi_operand *to, const void *element);

#endif
