#include "runtime/fault.h"

#include "core/error.h"
#include "core/handle.h"

#include <stdatomic.h>

static nd_status explain(const int64_t *record, const char *when) {
    long long value = record[1], limit = record[2];
    switch (record[0]) {
    case NDK_NO_FAULT: return ND_OK;
    case NDK_BAD_INDEX:
        return ndi_fail(
            ND_ERR_BOUNDS,
            "%sgather or scatter skipped index %lld, which is outside an axis of size %lld", when,
            value, limit);
    case NDK_BAD_OFFSET:
        return ndi_fail(
            ND_ERR_BOUNDS,
            "%sreduction skipped row %lld, whose offsets descend or leave the %lld values", when,
            value, limit);
    case NDK_NO_ROOM:
        return ndi_fail(ND_ERR_BOUNDS,
                        "%sselection found %lld elements, and its destination holds %lld", when,
                        value, limit);
    default:
        return ndi_fail(
            ND_ERR_BOUNDS,
            "%skernel of nd_emit gave %lld elements for an index where it had counted %lld", when,
            value, limit);
    }
}

static nd_status create_record(ndi_queue *queue, uint64_t stale) {
    nd_array array =
        ndi_allocate(queue, (ndi_block){.memory = ND_STAGING}, nd_i64, &ND_EXTENT(NDK_FAULT_WORDS));
    if (array.status) return array.status;
    memset(array.data_, 0, sizeof(int64_t[NDK_FAULT_WORDS]));
    if (!atomic_compare_exchange_strong(&queue->fault_record, &stale, array.storage_))
        ndi_handle_retire(array.storage_);
    return ND_OK;
}

nd_status ndi_open_faults(ndi_queue *queue, ndi_faults *faults) {
    ndi_operand *record = &faults->record;
    memset(faults->own, 0, sizeof faults->own);
    *record =
        (ndi_operand){ndi_packed(faults->own, sizeof(int64_t), 1, &(int64_t){NDK_FAULT_WORDS}),
                      nd_i64, NULL, queue, true};
    nd_status status = ND_OK;
    while (ndi_is_asynchronous(queue) && !record->storage && !status) {
        uint64_t handle = queue->fault_record;
        record->storage = ndi_handle_acquire(handle);
        if (record->storage)
            record->layout.data = record->storage->block.data;
        else
            status = create_record(queue, handle);
    }
    return status;
}

nd_status ndi_close_faults(ndi_faults *faults, nd_status status) {
    if (faults->record.storage) ndi_handle_release(faults->record.storage->owner.storage_);
    return status ? status : explain(faults->own, "the ");
}

nd_status ndi_take_fault(ndi_queue *queue) {
    uint64_t handle = queue->fault_record;
    const ndi_storage *storage = ndi_handle_acquire(handle);
    if (!storage) return ND_OK;
    int64_t *words = storage->block.base;
    int64_t kind = __atomic_load_n(words, __ATOMIC_ACQUIRE);
    if (kind) kind = __atomic_exchange_n(words, NDK_NO_FAULT, __ATOMIC_ACQUIRE);
    nd_status status = kind ? explain((int64_t[]){kind, words[1], words[2]}, "an earlier ") : ND_OK;
    ndi_handle_release(handle);
    return status;
}

void ndi_drop_fault_record(ndi_queue *queue) { ndi_handle_retire(queue->fault_record); }
