/* The public calls that make and free arrays. */
#include "core/error.h"
#include "core/handle.h"
#include "runtime/deferred.h"
#include "runtime/moves.h"
#include "runtime/submit.h"

/* All ones is NaN in every float type, and -1 or the greatest value in every integer. */
static nd_array poison(nd_array array, ndi_queue *queue) {
    ndi_operand operand;
    if (ndi_open_quietly(&array, NDI_WRITE, &operand)) return array;
    ndi_fill_plan plan = {.to = {.data = array.data_, .size = ndi_bytes(&operand.layout)},
                          .word = 1};
    memset(plan.pattern, 0xff, sizeof plan.pattern);
    nd_status status =
        plan.to.size ? ndi_submit(queue, ndi_fill_command(&plan), 1, &operand) : ND_OK;
    ndi_close(&operand);
    if (status) ndi_handle_retire(array.storage_);
    return status ? ndi_failed_view(status) : array;
}

static nd_array allocate(const nd_type *type, const nd_extent *extent, const nd_options *options) {
    static const nd_options defaults;
    if (!options) options = &defaults;
    ndi_queue *queue = NULL;
    nd_status status = ndi_check_type(type);
    if (!status) status = ndi_acquire_queue_for(options, &queue);
    ndi_block block = {
        .memory = options->memory, .pooled = !options->unpooled, .zeroed = !options->uninitialized};
    nd_array array = status ? ndi_failed_view(status) : ndi_allocate(queue, block, type, extent);
    if (!array.status && !block.zeroed && ndi_is_enabled("NDCUDA_CHECK"))
        array = poison(array, queue);
    ndi_release_queue(queue);
    ndi_run_deferred();
    return array;
}

nd_array nd_allocate(const nd_type *type, nd_extent extent, const nd_options *options) {
    NDI_ENTER(__func__);
    return allocate(type, &extent, options);
}

nd_array nd_allocate_planar(const nd_type *scalar, int n, nd_extent extent,
                            const nd_options *options) {
    NDI_ENTER(__func__);
    nd_status status = ndi_check_type(scalar);
    if (!status) status = ndi_check_extent(&extent, scalar->size);
    if (!status && (n < 0 || extent.rank == ND_MAX_RANK))
        status = ndi_fail(ND_ERR_EXTENT,
                          "there are %d planes of extent %s (want 0 or more, of rank %d at most)",
                          n, NDI_SHOW(extent), ND_MAX_RANK - 1);
    if (status) return ndi_failed_view(status);
    ndi_layout planes = ndi_packed(NULL, scalar->size, extent.rank, extent.dim);
    ndi_append_axis(&planes, n, ndi_max(ndi_bytes(&planes), scalar->size));
    extent.dim[extent.rank++] = n;
    nd_array array = allocate(scalar, &extent, options);
    if (array.status) return array;
    /* Both layouts have the same bytes, and nobody else knows of the array yet. */
    ndi_storage *storage = ndi_handle_acquire(array.storage_);
    memcpy(storage->owner.stride, planes.stride, (size_t)planes.rank * sizeof *planes.stride);
    array = storage->owner;
    ndi_handle_release(array.storage_);
    return array;
}

nd_array nd_field(const nd_type *type, nd_extent extent) {
    NDI_ENTER(__func__);
    return allocate(type, &extent, NULL);
}

nd_array nd_vector_field(const nd_type *scalar, int n, nd_extent extent) {
    NDI_ENTER(__func__);
    return nd_field(nd_vector(scalar, n), extent);
}

nd_array nd_matrix_field(const nd_type *scalar, int rows, int columns, nd_extent extent) {
    NDI_ENTER(__func__);
    return nd_field(nd_matrix(scalar, rows, columns), extent);
}

nd_status nd_free(nd_array array) {
    if (array.status || !array.storage_) return ND_OK;
    NDI_ENTER(__func__);
    if (!(array.flags_ & NDI_OWNER) && ndi_handle_is_live(array.storage_))
        return ndi_fail(ND_ERR_ARGUMENT,
                        "this is a view, and views are never freed (nd_owner gives its array)");
    if (!ndi_handle_retire(array.storage_))
        return ndi_fail(ND_ERR_FREED, "the array has been freed already");
    ndi_run_deferred();
    return ND_OK;
}
