/* A selection counts what each piece of its source keeps, scans the counts, and then moves the
 * elements. A back end may do all that in one pass, where the count need not be known first. */
#include "core/error.h"
#include "core/number.h"
#include "jit/bundles/notes.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/eval.h"
#include "ops/fill.h"
#include "ops/pieces.h"
#include "ops/reduce.h"
#include "ops/views.h"
#include "runtime/fault.h"
#include "runtime/scratch.h"
#include "runtime/submit.h"

#include <ndk/ops/select.cuh>
#include <ndk/ops/select_pieces.cuh>

typedef struct selection {
    ndi_queue *queue;
    ndi_operand from, mask; /* Borrowed, with one extent, or for warps one count. */
    ndi_operand starts;     /* Where each piece's elements go; the last entry is their total. */
    ndi_operand total;      /* Borrowed: that last entry. */
    ndi_operand bits;       /* For warps: the mask, packed. */
    int64_t count, piece;
} selection;

/* Otherwise one thread takes a piece. */
static bool uses_warps(const selection *s) { return ndi_traits_of(s->queue)->warp_bits; }

/* Counts if `to` is NULL. */
static nd_status run_by_threads(const selection *s, const ndi_operand *to,
                                const ndi_operand *faults) {
    static ndi_program program = NDI_BUILT_IN_MOVE("ops/select.cuh", "select");
    const ndi_job job =
        NDI_JOB(ndk_select_job, .fills = to != NULL, .all = ndi_counter(&s->from.layout, s->piece),
                .to = to ? *to : ndi_placeholder(s->queue, s->from.type), .starts = s->starts,
                .from = s->from, .mask = s->mask,
                .faults = to ? *faults : ndi_placeholder(s->queue, nd_i64));
    return ndi_run_blocks(&program, job, s->queue, ndi_ceil_div(s->count, s->piece));
}

static nd_status mark_by_warps(const selection *s) {
    static ndi_program program = NDI_BUILT_IN("ops/select_pieces.cuh", "mark");
    const int64_t warps = ndi_ceil_div(s->count, NDK_MARKED_TOGETHER);
    const ndi_job job = NDI_JOB(ndk_mark_job, .steps = (int)(s->piece / NDK_WARP),
                                .all = ndi_counter(&s->mask.layout, 0), .mask = s->mask,
                                .bits = s->bits, .counts = s->starts);
    return ndi_run_blocks(&program, job, s->queue, ndi_ceil_div(warps, NDK_WARPS));
}

static bool stages(const ndi_layout *layout) {
    return layout->rank == 1 && layout->size <= NDK_LARGEST_STAGED && ndi_needs_staging(layout);
}

static nd_status move_by_warps(const selection *s, const ndi_operand *to, const ndi_operand *faults,
                               bool is_general) {
    static ndi_program program = NDI_BUILT_IN_MOVE("ops/select_pieces.cuh", "compact");
    const ndi_job job =
        NDI_JOB(ndk_compact_job, .stages_to = !is_general && stages(&to->layout),
                .stages_from = stages(&s->from.layout), .steps = (int)(s->piece / NDK_WARP),
                .all = ndi_counter(&s->from.layout, 0), .to = *to, .from = s->from, .bits = s->bits,
                .starts = s->starts, .faults = *faults);
    return ndi_run_blocks(&program, job, s->queue, ndi_ceil_div(s->count, s->piece * NDK_WARPS));
}

/* Counts if `to` is NULL. */
static nd_status run_pass(const selection *s, const ndi_operand *to, const ndi_operand *faults) {
    nd_status status = ND_OK;
    NDI_ATTEMPTS(attempt, s->queue, status) {
        selection own = *s;
        ndi_suit_attempt(&attempt, 1, &own.from.layout);
        ndi_suit_attempt(&attempt, 1, &own.mask.layout);
        status = !uses_warps(s) ? run_by_threads(&own, to, faults)
                 : to           ? move_by_warps(&own, to, faults, attempt.is_general)
                                : mark_by_warps(&own);
    }
    return status;
}

static nd_status move_selected(selection *s, const ndi_operand *to) {
    if (s->count == 0) return ND_OK;
    s->from.type = to->type;
    ndi_faults faults;
    nd_status status = ndi_open_faults(s->queue, &faults);
    if (!status) status = run_pass(s, to, &faults.record);
    return ndi_close_faults(&faults, status);
}

/* Close the selection either way. */
static nd_status open_selection(ndi_queue *queue, const ndi_operand *from, const ndi_operand *mask,
                                selection *s) {
    *s = (selection){.queue = queue, .count = ndi_count(&from->layout)};
    s->piece = queue->backend->tuning->selection(from->layout.size);
    ndi_layout pair[] = {from->layout, mask->layout};
    nd_status status = ndi_check_real(mask->type, "the mask");
    if (status) return status;
    if (!ndi_stretch(&pair[1], pair->rank, pair->dim))
        return ndi_fail(ND_ERR_EXTENT, "the mask has extent %s, which does not broadcast to %s",
                        NDI_SHOW(pair[1]), NDI_SHOW(*pair));
    ndi_merge_axes(2, pair);
    for (int i = 0; i < 2; i++) {
        if (uses_warps(s)) ndi_merge_axes(1, &pair[i]);
        ndi_at_least_one_axis(&pair[i]);
    }
    s->from = ndi_borrow(from, &pair[0], false);
    s->mask = ndi_borrow(mask, &pair[1], false);
    return ND_OK;
}

static void close_selection(selection *s) {
    ndi_close(&s->starts);
    ndi_close(&s->bits);
}

static nd_status find_starts(selection *s) {
    const int64_t entries = ndi_ceil_div(s->count, s->piece) + 1;
    nd_status status = ndi_open_scratch(s->queue, nd_i64, 1, &entries, &s->starts);
    if (status) return status;
    s->total = ndi_element_of(&s->starts, entries - 1);
    status = ndi_fill(&s->total, &(int64_t){0});
    if (status || s->count == 0) return status;
    const int64_t words = ndi_ceil_div(s->count, NDK_MARKED_TOGETHER) * NDK_WARP;
    if (uses_warps(s)) status = ndi_open_scratch(s->queue, nd_u64, 1, &words, &s->bits);
    if (!status) status = run_pass(s, NULL, NULL);
    return status ? status : ndi_scan(&s->starts, ND_SUM, &s->starts, 0, NDK_EXCLUSIVE);
}

nd_array nd_select(nd_view from, nd_view mask) {
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *inputs = opened.at;
    ndi_operand to = {0};
    selection s = {0};
    nd_extent extent = {.rank = 1};
    nd_status status = NDI_OPEN_VIEWS(&opened, 0, from, mask);
    if (!status) status = ndi_refuse_recording(inputs->queue, "an allocation");
    if (!status) status = open_selection(inputs->queue, &inputs[0], &inputs[1], &s);
    if (!status) status = find_starts(&s);
    if (!status) status = ndi_read(&s.total, extent.dim);
    if (!status)
        status = ndi_open_result(s.queue, ndi_block_like(inputs->storage), from.type, &extent, &to);
    if (!status) status = move_selected(&s, &to);
    status = NDI_NOTE(status, "select", NDI_NOTED(from, mask));
    close_selection(&s);
    return ndi_close_result(&to, ndi_close_views(&opened, status));
}

static nd_status check_destinations(const ndi_operand *to, const ndi_operand *count,
                                    const nd_type *type) {
    if (to->layout.rank != 1 || count->layout.rank != 0)
        return ndi_fail(ND_ERR_EXTENT,
                        "the destination has extent %s and the count %s (want ranks 1 and 0)",
                        NDI_SHOW(to->layout), NDI_SHOW(count->layout));
    if (!ndi_is_integer(count->type))
        return ndi_fail(ND_ERR_TYPE, "the count must be an integer, not %s", count->type->name);
    return ndi_check_same_type(to->type, type);
}

static nd_status select_in_passes(selection *s, const ndi_operand *to, const ndi_operand *count) {
    ndi_operand total = {0};
    nd_status status = find_starts(s);
    /* The conversion may fail, so it comes before any write. */
    if (!status) status = ndi_open_scratch(s->queue, count->type, 0, NULL, &total);
    if (!status) status = ndi_convert(&total, &s->total);
    if (!status) {
        status = move_selected(s, to);
        nd_status counted = !status || status == ND_ERR_BOUNDS ? ndi_copy(count, &total) : ND_OK;
        if (counted) status = counted;
    }
    ndi_close(&total);
    return status;
}

/* One pass takes packed words and a mask of packed bytes, if it cannot overflow `to` or `count`. */
static bool suits_one_pass(const selection *s, const ndi_operand *to, const ndi_operand *count) {
    const int64_t size = to->layout.size;
    return s->queue->backend->select && !ndi_rehearses_generally(s->queue) &&
           (size == 4 || size == 8) && s->count > 0 &&
           s->count <= ndi_min(to->layout.dim[0], NDI_MOST_IN_ONE_PASS) &&
           s->count <= ndi_greatest_of(count->type) && ndi_is_packed_in_words(&to->layout) &&
           ndi_is_packed_in_words(&s->from.layout) && s->mask.layout.size == 1 &&
           ndi_is_packed(&s->mask.layout);
}

static nd_status run_one_pass(const ndi_backend *backend, ndi_stream stream, void *job) {
    return backend->select(stream, job);
}

static nd_status select_in_one_pass(const selection *s, const ndi_operand *to,
                                    const ndi_operand *count) {
    static const ndi_command_kind kind = {.run = run_one_pass, .job_bytes = sizeof(ndi_selection)};
    ndi_operand total = {0};
    nd_status status = ndi_open_scratch(s->queue, nd_i64, 0, NULL, &total);
    ndi_selection job = {.to = to->layout.data,
                         .total = (void *)total.layout.data,
                         .from = s->from.layout.data,
                         .mask = (void *)s->mask.layout.data,
                         .count = (int)s->count,
                         .size = (int)to->layout.size};
    if (!status)
        status = ndi_submit_with_workspace(s->queue, (ndi_command){.kind = &kind, .job = &job},
                                           &job.workspace, 4,
                                           (ndi_operand[]){*to, total, s->from, s->mask});
    ndi_operand low_bytes = ndi_reading(&total);
    low_bytes.type = count->type;
    low_bytes.layout.size = count->layout.size;
    if (!status) status = ndi_copy(count, &low_bytes);
    ndi_close(&total);
    return status;
}

nd_status nd_select_into(nd_view to, nd_view count, nd_view from, nd_view mask) {
    NDI_ENTER(__func__);
    ndi_views opened;
    const ndi_operand *views = opened.at;
    selection s = {0};
    nd_status status = NDI_OPEN_VIEWS(&opened, 2, to, count, from, mask);
    if (!status) status = check_destinations(&views[0], &views[1], from.type);
    if (!status) status = ndi_set_inputs_apart(&opened);
    if (!status) status = open_selection(views->queue, &views[2], &views[3], &s);
    if (!status)
        status = suits_one_pass(&s, &views[0], &views[1])
                     ? select_in_one_pass(&s, &views[0], &views[1])
                     : select_in_passes(&s, &views[0], &views[1]);
    close_selection(&s);
    return NDI_NOTE(ndi_close_views(&opened, status), "select_into",
                    NDI_NOTED(to, count, from, mask));
}
