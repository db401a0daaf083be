#include "core/error.h"
#include "core/handle.h"
#include "ops/copy.h"
#include "ops/counter.h"
#include "ops/fold.h"
#include "runtime/fault.h"

enum { GPU_PIECE = 1024, CPU_PIECE = 16384 };

typedef struct selection {
    ndi_queue *queue;
    ndi_operand from, mask; /* Borrowed. */
    ndi_operand starts;     /* Where each piece's elements go; the last entry is their total. */
    ndi_operand total;      /* Borrowed: that last entry. */
    int64_t piece;
} selection;

/* Counts if `to` is NULL. */
static nd_status run(const selection *s, const ndi_operand *to) {
    static ndi_program program = NDI_BUILT_IN("select.cuh", "select");
    if (ndi_count(&s->from.layout) == 0) return ND_OK;
    ndi_operand nowhere = ndi_placeholder(s->queue, s->from.type), from = s->from,
                no_faults = ndi_placeholder(s->queue, nd_i64);
    if (to) from.type = to->type;
    ndk_domain counter = ndi_counter(&from.layout, s->piece);
    int64_t blocks = ndi_ceil_div(s->starts.layout.dim[0] - 1,
                                  s->queue->device->info.is_gpu ? NDK_THREADS / 32 : 1);
    ndi_faults faults;
    nd_status status = ndi_open_faults(s->queue, &faults);
    ndi_call call;
    ndi_start_call(&call, NDI_BLOCKS);
    ndi_pass_constant(&call, to != NULL);
    ndi_pass_counter(&call, &counter);
    ndi_pass_view(&call, to ? to : &nowhere);
    ndi_pass_view(&call, &s->starts);
    ndi_pass_view(&call, &from);
    ndi_pass_view(&call, &s->mask);
    ndi_pass_view(&call, to ? &faults.record : &no_faults);
    if (!status) status = ndi_run(&program, &call, s->queue, 1, &blocks);
    return ndi_close_faults(&faults, status);
}

/* Works out where every piece starts. Close `starts` either way. */
static nd_status prepare(ndi_queue *queue, const ndi_operand *from, const ndi_operand *mask,
                         selection *s) {
    *s = (selection){.queue = queue, .piece = queue->device->info.is_gpu ? GPU_PIECE : CPU_PIECE};
    ndi_layout pair[] = {from->layout, mask->layout};
    nd_status status = ndi_check_real(mask->type, "the mask");
    if (status) return status;
    if (!ndi_stretch(&pair[1], pair->rank, pair->dim))
        return ndi_fail(ND_ERR_EXTENT, "the mask has extent %s, which does not broadcast to %s",
                        NDI_SHOW(pair[1]), NDI_SHOW(*pair));
    ndi_merge_axes(2, pair);
    for (int i = 0; i < 2; i++) ndi_at_least_one_axis(&pair[i]);
    s->from = ndi_borrow(from, &pair[0], false);
    s->mask = ndi_borrow(mask, &pair[1], false);

    int64_t entries = ndi_ceil_div(ndi_count(pair), s->piece) + 1;
    status = ndi_open_scratch(queue, nd_i64, 1, &entries, &s->starts);
    if (status) return status;
    s->total = ndi_element_of(&s->starts, entries - 1);
    status = ndi_fill(&s->total, &(int64_t){0});
    if (!status) status = run(s, NULL);
    return status ? status : ndi_scan(&s->starts, ND_SUM, &s->starts, 0, NDK_EXCLUSIVE);
}

nd_array nd_select(nd_view from, nd_view mask) {
    ndi_begin(__func__);
    ndi_operand inputs[2], to = {0};
    selection s = {0};
    nd_extent extent = {.rank = 1};
    nd_array result = {0};
    nd_status status = ndi_open_views(2, 0, (nd_view[]){from, mask}, inputs);
    if (!status) status = ndi_refuse_recording(inputs->queue, "an allocation");
    if (!status) status = prepare(inputs->queue, &inputs[0], &inputs[1], &s);
    if (!status) status = ndi_read(&s.total, extent.dim);
    if (!status) {
        result = ndi_allocate(s.queue, ndi_block_like(inputs->storage), from.type, &extent);
        status = ndi_open(&result, NDI_WRITE, &to);
    }
    if (!status) status = run(&s, &to);
    ndi_close(&to);
    ndi_close(&s.starts);
    ndi_close_all(2, inputs);
    if (status) ndi_handle_retire(result.storage_);
    return status ? ndi_failed_view(status) : result;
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

nd_status nd_select_into(nd_view to, nd_view count, nd_view from, nd_view mask) {
    ndi_begin(__func__);
    ndi_operand views[4], copies[2] = {0}, inputs[2], total = {0};
    selection s = {0};
    nd_status status = ndi_open_views(4, 2, (nd_view[]){to, count, from, mask}, views);
    if (!status) status = check_destinations(&views[0], &views[1], from.type);
    if (!status) status = ndi_set_inputs_apart(views, 2, views + 2, inputs, copies);
    if (!status) status = prepare(views->queue, &inputs[0], &inputs[1], &s);
    /* The conversion may fail, so it comes before any write. */
    if (!status) status = ndi_open_scratch(views->queue, count.type, 0, NULL, &total);
    if (!status) status = ndi_convert(&total, &s.total);
    if (!status) {
        status = run(&s, &views[0]);
        nd_status counted =
            !status || status == ND_ERR_BOUNDS ? ndi_copy(&views[1], &total) : ND_OK;
        if (counted) status = counted;
    }
    ndi_close(&total);
    ndi_close(&s.starts);
    ndi_close_all(2, copies);
    ndi_close_all(4, views);
    return status;
}
