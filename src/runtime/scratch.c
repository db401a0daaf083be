#include "runtime/scratch.h"

#include "core/handle.h"
#include "runtime/recording.h"

nd_status ndi_open_scratch_in(nd_memory memory, ndi_queue *queue, const nd_type *type, int rank,
                              const int64_t *dim, ndi_operand *operand) {
    nd_extent extent = {.rank = rank};
    for (int axis = 0; axis < rank; axis++) extent.dim[axis] = dim[axis];
    if (queue->recording && memory == ND_DEVICE)
        return ndi_open_recorded_scratch(queue, type, &extent, operand);
    nd_array array =
        ndi_allocate_scratch(queue, (ndi_block){.memory = memory, .pooled = true}, type, &extent);
    nd_status status = ndi_open_quietly(&array, NDI_WRITE, operand);
    ndi_handle_retire(array.storage_);
    return status;
}

nd_status ndi_open_result(ndi_queue *queue, ndi_block block, const nd_type *type,
                          const nd_extent *extent, ndi_operand *operand) {
    const nd_array array = ndi_allocate(queue, block, type, extent);
    const nd_status status = ndi_open(&array, NDI_WRITE, operand);
    if (status) ndi_handle_retire(array.storage_);
    return status;
}

nd_array ndi_close_result(ndi_operand *operand, nd_status status) {
    if (!operand->storage) return ndi_failed_view(status);
    const nd_array array = operand->storage->owner;
    ndi_close(operand);
    if (status) ndi_handle_retire(array.storage_);
    return status ? ndi_failed_view(status) : array;
}
