/* Copies on open operands, for other operations to build on. */
#ifndef NDI_COPY_H
#define NDI_COPY_H

#include "runtime/operand.h"

/* These fail unless the two have one extent, and for a copy one type too. */
nd_status ndi_check_same_extent(const ndi_operand *to, const ndi_operand *from);
nd_status ndi_check_copy(const ndi_operand *to, const ndi_operand *from);

/* Copies between operands of one extent and element size, wherever they are. */
nd_status ndi_copy(const ndi_operand *to, const ndi_operand *from);

/* Moves packed row-major data from, or to, the host. */
nd_status ndi_write(const ndi_operand *to, const void *data);
nd_status ndi_read(const ndi_operand *from, void *data);

/* ndi_read, without reporting a fault of the queue's. */
nd_status ndi_copy_to_host(const ndi_operand *from, void *data);

#endif
