#include "grad/memory.h"

#include "core/error.h"
#include "core/handle.h"
#include "ops/copy.h"
#include "ops/fill.h"

nd_array ndi_make_array(ndi_queue *queue, const nd_type *type, const nd_extent *extent,
                        bool is_zeroed) {
    const nd_status status = ndi_check_type(type);
    const ndi_block block = {.memory = ND_DEVICE, .pooled = true, .zeroed = is_zeroed};
    return status ? ndi_failed_view(status) : ndi_allocate(queue, block, type, extent);
}

nd_array ndi_make_copy(ndi_queue *queue, nd_view from) {
    if (from.status) return from;
    nd_array copy = ndi_make_array(queue, from.type, &from.extent, false);
    const nd_status status = nd_copy(copy, from);
    if (status) ndi_drop(&copy);
    return status ? ndi_failed_view(status) : copy;
}

void ndi_drop(nd_array *array) {
    if (array->flags_ & NDI_OWNER) ndi_handle_retire(array->storage_);
    *array = (nd_array){0};
}

nd_view ndi_bytes_in(uint64_t storage, ndi_span span, const ndi_queue *queue) {
    return (nd_view){.type = nd_u8,
                     .extent = {1, {(int64_t)(span.high - span.low)}},
                     .stride = {1},
                     .data_ = (char *)span.low, // NOLINT(performance-no-int-to-ptr)
                     .storage_ = storage,
                     .queue_ = queue->handle};
}

nd_status ndi_make_twin(ndi_queue *queue, ndi_span span, bool is_zeroed, ndi_twin *twin) {
    const uintptr_t start = span.low & ~(uintptr_t)15;
    const nd_array array =
        ndi_make_array(queue, nd_u8, &ND_EXTENT((int64_t)(span.high - start)), is_zeroed);
    if (!array.status) *twin = (ndi_twin){array, (intptr_t)((uintptr_t)array.data_ - start)};
    return array.status;
}

nd_status ndi_copy_twin(ndi_queue *queue, ndi_span span, nd_view bytes, ndi_twin *twin) {
    nd_status status = ndi_make_twin(queue, span, false, twin);
    if (!status) status = nd_copy(ndi_in_twin(twin, ndi_bytes_in(0, span, queue)), bytes);
    if (status) ndi_drop(&twin->array);
    return status;
}

nd_view ndi_in_twin(const ndi_twin *twin, nd_view view) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the two are different objects.
    view.data_ = (char *)((uintptr_t)view.data_ + (uintptr_t)twin->shift);
    view.storage_ = twin->array.storage_;
    view.queue_ = view.flags_ = 0;
    return view;
}

nd_status ndi_clear(nd_view view) {
    ndi_operand to;
    nd_status status = ndi_open(&view, NDI_WRITE, &to);
    if (status) return status;
    void *zeros = calloc(1, (size_t)view.type->size);
    status = zeros ? ndi_fill(&to, zeros) : ndi_out_of_memory();
    free(zeros);
    ndi_close(&to);
    return status;
}

nd_status ndi_peek(nd_view from, void *to) {
    ndi_operand source;
    nd_status status = ndi_open(&from, NDI_READ, &source);
    if (!status) status = ndi_copy_to_host(&source, to);
    ndi_close(&source);
    return status;
}
