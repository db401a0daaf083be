#include "runtime/fault.h"

#include "core/error.h"
#include "core/handle.h"

#include <stdatomic.h>

#define SHOW(position) ndi_show((int)(position).rank, (position).at).text

static nd_status explain_access(const ndk_fault *fault) {
    char what[3 * sizeof(ndi_tuple) + 128], where[2 * sizeof(ndi_tuple) + 32];
    if (fault->kind == NDK_BAD_ACCESS)
        snprintf(what, sizeof what, "index %s is outside extent %s", SHOW(fault->index),
                 SHOW(fault->extent));
    else if (fault->kind == NDK_BAD_SECTION)
        snprintf(what, sizeof what, "a section of extent %s at %s is outside extent %s",
                 SHOW(fault->sizes), SHOW(fault->index), SHOW(fault->extent));
    else if (fault->kind == NDK_BAD_SHAPE)
        snprintf(what, sizeof what, "view_as cannot see extent %s with strides %s as %s",
                 SHOW(fault->extent), SHOW(fault->index), SHOW(fault->sizes));
    else
        snprintf(what, sizeof what,
                 "reinterpret_as cannot see extent %s with strides %s as contiguous elements of %d "
                 "bytes, aligned to %d",
                 SHOW(fault->extent), SHOW(fault->index), (int)fault->sizes.at[0],
                 (int)fault->sizes.at[1]);
    if (fault->place.rank >= 0)
        snprintf(where, sizeof where, "at domain index %s", SHOW(fault->place));
    else
        snprintf(where, sizeof where, "in block %s, thread %s", ndi_show(3, fault->place.at).text,
                 ndi_show(3, fault->place.at + 3).text);
    const bool is_view = fault->kind >= NDK_BAD_SHAPE;
    return ndi_fail(is_view ? ND_ERR_VIEW : ND_ERR_BOUNDS, "%.*s:%lld: %s, %s; %s",
                    (int)sizeof fault->file, fault->file, (long long)fault->value, what, where,
                    is_view ? "the view was empty" : "the access was skipped");
}

/* One of our own headers is named as it is included, and not by its temporary path. */
static nd_status explain_division(const ndk_fault *fault) {
    const char *own = strstr(fault->file, "/embedded/nd");
    return ndi_fail(ND_ERR_BOUNDS,
                    "%s:%lld: %s, at domain index %s; the rest of that index's work was skipped",
                    own ? strchr(own + 1, '/') + 1 : fault->file, (long long)fault->value,
                    fault->limit ? "an integer division of the least value by -1"
                                 : "an integer division by zero",
                    SHOW(fault->place));
}

static nd_status explain(const ndk_fault *fault, const char *when) {
    long long value = fault->value, limit = fault->limit;
    switch (fault->kind) {
    case NDK_NO_FAULT: return ND_OK;
    case NDK_BAD_ACCESS:
    case NDK_BAD_SHAPE:
    case NDK_BAD_RETYPING:
    case NDK_BAD_SECTION: return explain_access(fault);
    case NDK_BAD_DIVISION: return explain_division(fault);
    case NDK_FAR_POSITION:
        return ndi_fail(ND_ERR_TYPE,
                        "%sreduction skipped row %lld, whose position %lld does not fit the "
                        "destination (want a wider integer type)",
                        when, value, limit);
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

static void **thread_word(void) {
    static _Thread_local void *word;
    return &word;
}

static nd_status create_record(ndi_queue *queue, uint64_t stale) {
    nd_array array = ndi_allocate_scratch(queue, (ndi_block){.memory = ND_STAGING}, nd_i64,
                                          &ND_EXTENT(NDK_FAULT_WORDS));
    if (array.status) return array.status;
    *(ndk_fault *)(void *)array.data_ = (ndk_fault){.thread_word = thread_word};
    if (!atomic_compare_exchange_strong(&queue->fault_record, &stale, array.storage_))
        ndi_handle_retire(array.storage_);
    return ND_OK;
}

nd_status ndi_open_faults(ndi_queue *queue, ndi_faults *faults) {
    ndi_operand *record = &faults->record;
    faults->own = (ndk_fault){.thread_word = thread_word};
    *record =
        (ndi_operand){ndi_packed(&faults->own, sizeof(int64_t), 1, &(int64_t){NDK_FAULT_WORDS}),
                      nd_i64, NULL, queue, true};
    nd_status status = ND_OK;
    while ((ndi_is_asynchronous(queue) || queue->recording) && !record->storage && !status) {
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
    return status ? status : explain(&faults->own, "the ");
}

nd_status ndi_take_fault(ndi_queue *queue) {
    uint64_t handle = queue->fault_record;
    const ndi_storage *storage = ndi_handle_acquire(handle);
    if (!storage) return ND_OK;
    ndk_fault *record = (void *)storage->block.data, fault = {0};
    if (__atomic_load_n(&record->kind, __ATOMIC_ACQUIRE))
        fault.kind = __atomic_exchange_n(&record->kind, NDK_NO_FAULT, __ATOMIC_ACQUIRE);
    if (fault.kind) {
        const size_t start = offsetof(ndk_fault, value);
        memcpy((char *)&fault + start, (char *)record + start, sizeof fault - start);
        __atomic_store_n(&record->claimed, 0, __ATOMIC_RELEASE);
    }
    nd_status status = explain(&fault, "an earlier ");
    ndi_handle_release(handle);
    return status;
}
