#include "core/error.h"
#include "core/overlap.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/move.h"
#include "ops/sort_row.h"
#include "ops/sort_steps.h"
#include "ops/views.h"
#include "runtime/submit.h"

#include <ndk/ops/sort.cuh>

enum { BATCH_KEYS = 1 << 28 };

/* Scratch for one batch of whole rows. It is all taken before any data changes. */
typedef struct sorter {
    ndi_queue *queue;
    ndi_operand copies[2], order, codes, workspace; /* The last two are not used for short rows. */
    ndi_sort job;
    const ndi_attempt *attempt;
} sorter;

static nd_status rank_short_rows(const sorter *s) {
    static ndi_program program = NDI_BUILT_IN("ops/sort.cuh", "rank");
    const int64_t dim[] = {s->job.rows, s->job.length};
    const ndi_job job = NDI_JOB(ndk_rank_job, .order = ndi_packed_in(&s->order, 2, dim, true),
                                .keys = ndi_packed_in(&s->copies[0], 2, dim, false));
    return ndi_run_job(&program, job, s->queue, 2, dim);
}

static nd_status sort_codes(sorter *s) {
    static ndi_program program = NDI_BUILT_IN("ops/sort.cuh", "encode");
    const int64_t count = s->job.rows * s->job.length;
    const ndi_job job = NDI_JOB(ndk_encode_job, .codes = ndi_packed_in(&s->codes, 1, &count, true),
                                .order = ndi_packed_in(&s->order, 1, &count, true),
                                .keys = ndi_packed_in(&s->copies[0], 1, &count, false));
    nd_status status = ndi_run_job(&program, job, s->queue, 1, &count);
    const ndi_operand used[] = {s->codes, s->order, s->workspace};
    return status ? status : ndi_submit(s->queue, ndi_sort_command(&s->job), 3, used);
}

static nd_status arrange(const sorter *s, const ndi_operand *to, const ndi_operand *copy,
                         bool only_loads) {
    const int64_t count = ndi_count(&to->layout);
    ndi_layout pair[] = {to->layout,
                         ndi_packed_in(&s->order, to->layout.rank, to->layout.dim, false).layout};
    ndi_merge_axes(2, pair);
    ndi_suit_attempt(s->attempt, 2, pair);
    return ndi_arrange(s->queue, ndi_borrow(to, &pair[0], true),
                       ndi_borrow(&s->order, &pair[1], false),
                       ndi_packed_in(copy, 1, &count, false), only_loads);
}

static nd_status sort_batch(sorter *s, int count, const ndi_operand *batch) {
    nd_status status = ND_OK;
    for (int i = 0; i < count && !status; i++) {
        ndi_operand copy =
            ndi_packed_in(&s->copies[i], batch[i].layout.rank, batch[i].layout.dim, true);
        status = ndi_copy_on(s->queue, &copy, &batch[i]);
    }
    s->job.rows = ndi_count(&batch->layout) / s->job.length;
    if (!status) status = s->codes.storage ? sort_codes(s) : rank_short_rows(s);
    /* Keys and values must move together or not at all. */
    if (!status && count == 2) status = arrange(s, &batch[1], &s->copies[1], true);
    for (int i = 0; i < count && !status; i++) status = arrange(s, &batch[i], &s->copies[i], false);
    return status;
}

static nd_status open_sorter(sorter *s, int count, const ndi_operand *operands, int64_t most) {
    nd_status status = ndi_open_scratch(s->queue, nd_u32, 1, &most, &s->order);
    for (int i = 0; i < count && !status; i++)
        status = ndi_open_scratch(s->queue, operands[i].type, 1, &most, &s->copies[i]);
    if (status ||
        (s->job.length <= ndi_traits_of(s->queue)->most_ranked && !s->attempt->is_general))
        return status;
    const nd_type *code = operands->type->size == 8 ? nd_u64 : nd_u32;
    status = ndi_open_scratch(s->queue, code, 1, &most, &s->codes);
    s->job = (ndi_sort){.codes = s->codes.layout.data,
                        .order = (void *)s->order.layout.data,
                        .rows = most / s->job.length,
                        .length = s->job.length,
                        .code_bytes = (int)code->size,
                        .bits = 8 * (int)operands->type->size};
    if (!status) status = s->queue->backend->sort(s->queue->stream, &s->job);
    if (!status)
        status = ndi_open_scratch(s->queue, nd_u8, 1, &s->job.workspace.bytes, &s->workspace);
    s->job.workspace.data = s->workspace.layout.data;
    return status;
}

/* Sorting keys where they are saves finding their order. */
static bool sorts_in_place(const ndi_operand *keys, int64_t length) {
    const ndi_traits *traits = ndi_traits_of(keys->queue);
    return traits->sorts_packed_rows && keys->type->size >= 4 && length > traits->most_ranked &&
           ndi_is_packed(&keys->layout);
}

static nd_status sort_in_place(const ndi_operand *keys, int64_t length) {
    ndi_sort job = {.codes = keys->layout.data,
                    .rows = ndi_count(&keys->layout) / length,
                    .length = length,
                    .code_bytes = (int)keys->type->size,
                    .are_keys = true,
                    .kind = keys->type->kind};
    return ndi_submit_with_workspace(keys->queue, ndi_sort_command(&job), &job.workspace, 1, keys);
}

static nd_status sort_in_batches(int count, const ndi_operand *operands, int64_t length,
                                 const ndi_attempt *attempt) {
    const int64_t total = ndi_count(&operands->layout),
                  limit = ndi_min(total, ndi_max(1, BATCH_KEYS / length) * length);
    sorter s = {.queue = operands->queue, .job.length = length, .attempt = attempt};
    ndi_operand batch[2] = {operands[0], operands[count - 1]};
    nd_status status = open_sorter(&s, count, operands, limit);
    for (int64_t first = 0; first < total && !status; first += ndi_count(&batch->layout)) {
        for (int i = 0; i < count; i++)
            batch[i].layout = ndi_piece(&operands[i].layout, first, limit);
        status = sort_batch(&s, count, batch);
    }
    ndi_close_all(2, s.copies);
    ndi_close(&s.order);
    ndi_close(&s.codes);
    ndi_close(&s.workspace);
    return status;
}

/* The keys, and perhaps values. */
static nd_status sort(int count, const ndi_operand *operands) {
    const ndi_layout *keys = &operands->layout;
    const int64_t total = ndi_count(keys), length = keys->rank ? keys->dim[keys->rank - 1] : 1;
    if (total == 0 || (length == 1 && !ndi_rehearses_generally(operands->queue))) return ND_OK;
    if (length > UINT32_MAX)
        return ndi_fail(ND_ERR_EXTENT, "the last axis of extent %s holds 2^32 keys or more",
                        NDI_SHOW(*keys));
    /* True bools may differ in their bytes, and must still count as equal. */
    const bool is_one_row = total == length && ndi_traits_of(operands->queue)->sorts_one_row &&
                            operands->type != nd_bool,
               is_in_place = count == 1 && sorts_in_place(operands, length);
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, operands->queue, status)
        status = attempt.is_general || !(is_one_row || is_in_place)
                     ? sort_in_batches(count, operands, length, &attempt)
                 : is_one_row ? ndi_sort_row(count, operands)
                              : sort_in_place(operands, length);
    return status;
}

nd_status nd_sort(nd_view keys) {
    NDI_ENTER(__func__);
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, keys);
    if (!status) status = ndi_check_real(keys.type, "the keys");
    if (!status) status = sort(1, opened.at);
    return NDI_NOTE(ndi_close_views(&opened, status), "sort", NDI_NOTED(keys));
}

/* Whether each key lies inside its own value, as a member of a struct does. */
static bool is_member_of(ndi_layout keys, const ndi_layout *values) {
    if (keys.data < values->data || keys.data + keys.size > values->data + values->size)
        return false;
    keys.data = values->data;
    keys.size = values->size;
    return ndi_same_layout(&keys, values);
}

nd_status nd_sort_by_key(nd_view keys, nd_view values) {
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *pair = opened.at;
    nd_status status = NDI_OPEN_VIEWS(&opened, 2, keys, values);
    if (!status) status = ndi_check_real(keys.type, "the keys");
    if (!status && !ndi_same_extent(&pair[0].layout, &pair[1].layout))
        status = ndi_fail(ND_ERR_EXTENT, "the keys have extent %s and the values %s",
                          NDI_SHOW(keys.extent), NDI_SHOW(values.extent));
    if (!status && ndi_may_overlap(&pair[0].layout, &pair[1].layout) &&
        !is_member_of(pair[0].layout, &pair[1].layout))
        status = ndi_fail(ND_ERR_ARGUMENT, "the keys and values overlap, so both cannot be written "
                                           "(keys may be a member of the values)");
    if (!status) status = sort(2, pair);
    return NDI_NOTE(ndi_close_views(&opened, status), "sort_by_key", NDI_NOTED(keys, values));
}
