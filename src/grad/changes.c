#include "grad/changes.h"

#include "jit/built_in.h"
#include "jit/bundles/notes.h"

#include <ndk/ops/changes.cuh>

enum {
    FEW_BYTES = 1024, /* These cost less to keep than to compare. */
    THIN = 64,        /* So does a view that has so small a part of its span. */
    GRID_LENGTH = 16,
    RANGE_LENGTH = 4096
};

typedef struct sides {
    nd_view now, before, count, places, words; /* A zeroed one is not used. */
} sides;

static nd_status run(ndi_queue *queue, enum ndk_changes_task task, const sides *views) {
    static ndi_program program = NDI_BUILT_IN("ops/changes.cuh", "follow_changes");
    const bool is_grid = ndi_traits_of(queue)->takes_grids;
    ndk_changes_job job = {.task = (int)task, .length = is_grid ? GRID_LENGTH : RANGE_LENGTH};
    const int64_t items = task == NDK_UNDO_CHANGES
                              ? views->places.extent.dim[0]
                              : ndi_ceil_div(views->now.extent.dim[0], job.length);
    job.start = is_grid ? 1 : job.length, job.step = items;
    const nd_view *given[] = {&views->now, &views->before, &views->count, &views->places,
                              &views->words};
    const nd_type *word = views->now.type, *types[] = {word, word, nd_i64, nd_i64, word};
    ndi_operand *operands[] = {&job.now, &job.before, &job.count, &job.places, &job.words};
    nd_status status = ND_OK;
    for (int i = 0; i < 5 && !status; i++) {
        *operands[i] = ndi_placeholder(queue, types[i]);
        if (given[i]->status || given[i]->type) status = ndi_open(given[i], NDI_WRITE, operands[i]);
    }
    job.count.layout.rank = 0;
    if (!status)
        status = ndi_run_job(&program, NDI_JOB_AT(ndk_changes_job, &job), queue, 1, &items);
    for (int i = 0; i < 5; i++) ndi_close(operands[i]);
    return NDI_NOTE(status, "changes", NDI_NOTED(views->now));
}

nd_status ndi_rehearse_changes(ndi_queue *queue, nd_view words) {
    return run(queue, NDK_COUNT_CHANGES, &(sides){.now = words});
}

static nd_view as_words(nd_view bytes) {
    if (((uintptr_t)bytes.data_ | (uintptr_t)bytes.extent.dim[0]) % 4 == 0)
        bytes.type = nd_u32, bytes.stride[0] = 4, bytes.extent.dim[0] /= 4;
    return bytes;
}

nd_status ndi_begin_change(ndi_queue *queue, nd_view view, bool is_total, ndi_change *change) {
    const ndi_layout layout = ndi_layout_of(&view);
    ndi_span span;
    ndi_span_of(&layout, &span);
    const int64_t bytes = ndi_bytes(&layout);
    change->is_sure =
        is_total || bytes <= FEW_BYTES || (int64_t)(span.high - span.low) / THIN > bytes;
    change->where = change->is_sure ? view : as_words(ndi_bytes_in(view.storage_, span, queue));
    change->values = ndi_make_copy(queue, change->where);
    return change->values.status;
}

static nd_status list(ndi_queue *queue, ndi_change *change, nd_view counter, int64_t count) {
    sides views = {change->where, change->values, .count = counter};
    views.places = ndi_make_array(queue, nd_i64, &ND_EXTENT(count), false);
    views.words = views.places.status
                      ? views.places
                      : ndi_make_array(queue, change->where.type, &ND_EXTENT(count), false);
    nd_status status = views.words.status ? views.words.status : ndi_clear(counter);
    if (!status) status = run(queue, NDK_LIST_CHANGES, &views);
    ndi_drop(&change->values);
    change->values = views.words, change->places = views.places;
    return status;
}

nd_status ndi_end_change(ndi_queue *queue, ndi_change *change) {
    if (change->is_sure) return ND_OK;
    const int64_t word = change->where.type->size;
    nd_array counter = ndi_make_array(queue, nd_i64, &ND_SCALAR, true);
    int64_t count = 0;
    nd_status status =
        run(queue, NDK_COUNT_CHANGES, &(sides){change->where, change->values, .count = counter});
    if (!status) status = ndi_peek(counter, &count);
    if (!status && count == 0) ndi_drop(&change->values);
    if (!status && count > 0 && count * (8 + word) < change->where.extent.dim[0] * word)
        status = list(queue, change, counter, count);
    ndi_drop(&counter);
    return status;
}

/* A view of the twin stands in for the values until it is known whether they are needed. */
nd_status ndi_compare_with(ndi_queue *queue, nd_view bytes, const ndi_twin *before,
                           ndi_change *change) {
    change->where = as_words(bytes);
    change->values = ndi_in_twin(before, change->where);
    const nd_status status = ndi_end_change(queue, change);
    if (status || change->values.storage_ != before->array.storage_) return status;
    change->values = ndi_make_copy(queue, change->values);
    return change->values.status;
}

nd_status ndi_undo_change(ndi_queue *queue, const ndi_change *change, const ndi_twin *to) {
    const nd_view where = ndi_in_twin(to, change->where);
    if (!change->places.type) return nd_copy(where, change->values);
    return run(queue, NDK_UNDO_CHANGES,
               &(sides){.now = where, .places = change->places, .words = change->values});
}

void ndi_drop_change(ndi_change *change) {
    ndi_drop(&change->values);
    ndi_drop(&change->places);
}
