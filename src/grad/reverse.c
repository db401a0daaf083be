#include "grad/reverse.h"

#include "core/error.h"
#include "core/grid_type.h"
#include "grad/parts.h"
#include "grad/sinks.h"
#include "grad/styles.h"
#include "jit/bundles/attempt.h"
#include "jit/bundles/notes.h"
#include "jit/styles/domain.h"
#include "jit/variant.h"

enum {
    FIRST_ROOM = 256,
    ITEMS_FOR_A_WORKER = 2048, /* With duals on the CPU. */
    RESIDENT_THREADS = 1024,   /* With trails, for each multiprocessor. */
    TRAILS_SHARE = 64,         /* They take so small a part of the memory, unless one needs more. */
    MOST_FLOATS = 64,          /* Of an element, with duals. */
    SHORT_TEXT = 400,          /* In tokens, times the floats of an element. */
    COUNTED_ITEMS = 4096
};

/* ---- The code */

static bool could_use_duals(const ndi_reversal *own) {
    for (int i = 0; i < own->count; i++) {
        const ndi_operand *view = &own->views[i];
        if (view->type && ndi_is_grid(view->type)) return false;
        if (!ndi_is_lifted(view)) continue;
        if (!ndi_is_all_one_float(view->type) && ndi_is_shared(own, i)) return false;
        if (ndi_floats_in(view->type) > MOST_FLOATS) return false;
    }
    return true;
}

/* Duals compile quickly for a short text on small elements, whether or not they will have room. An
 * expression reads each operand once. */
static bool must_count(const ndi_reversal *own) {
    int64_t widest = 0, operands = 0;
    for (int i = NDI_OWN_SLOTS; i < own->count; i++) {
        const int64_t floats =
            ndi_is_lifted(&own->views[i]) ? ndi_floats_in(own->views[i].type) : 0;
        widest = ndi_max(widest, floats);
        if (i > NDI_OWN_SLOTS) operands += floats;
    }
    return own->program->built_in ? ndi_max(widest, operands) > NDK_MOST_READS
                                  : widest * own->program->straight_length > SHORT_TEXT;
}

static bool is_huge(const ndi_reversal *own) {
    uint64_t bytes = 0;
    for (int i = NDI_OWN_SLOTS; i < own->count; i++) {
        ndi_span span = {0};
        if (own->active >> (i - NDI_OWN_SLOTS) & 1) ndi_span_of(&own->views[i].layout, &span);
        bytes += span.high - span.low + 4UL * NDK_PAGE_WORDS;
    }
    return bytes > INT32_MAX && !ndi_traits_of(own->queue)->takes_grids;
}

static void sign(ndi_reversal *own, const ndi_style *style, const ndi_operand *views) {
    ndi_call *call = &own->call;
    ndi_start_call(call, style);
    /* A trail learns these when it runs. */
    const bool has_duals = style != &ndi_trail_style;
    const uint32_t active = has_duals ? own->active : 0;
    for (int i = 0; i < NDI_HUGE_SLOT; i++)
        ndi_pass_constant(call, (int)(active >> i * NDK_MASK_BITS & ((1U << NDK_MASK_BITS) - 1)));
    ndi_pass_constant(call, style == &ndi_duals_style && is_huge(own));
    for (int i = NDI_OWN_SLOTS; i < own->count; i++)
        ndi_pass_argument(call, &own->args[i], &views[i]);
    if (own->program->checked) ndi_pass_faults(call, &own->faults.record);
    ndi_sign_call(own->program, call, own->queue, own->domain.rank, own->domain.dim);
    /* The others gain nothing from knowing layouts, so one variant serves all. */
    if (style != &ndi_duals_style) ndi_generalise(&call->signature);
    call->args[0] = &own->job;
    call->arg_bytes[0] = sizeof own->job;
}

/* A text that a compiler refuses is ND_ERR_UNSUPPORTED, and is not tried again. */
static nd_status find_code(ndi_reversal *own, const ndi_style *style, ndi_variant **variant) {
    sign(own, style, own->views);
    const ndi_signature *signature = &own->call.signature;
    const char *cause = ndi_refusal_of(own->program, signature);
    if (cause) return ndi_fail(ND_ERR_UNSUPPORTED, "%s", cause);
    const nd_status status = ndi_find_variant(own->program, signature, variant);
    if (!ndi_was_rejected() || status != ND_ERR_COMPILE) return status;
    ndi_keep_refusal(own->program, signature, ndi_last_cause());
    return ndi_fail(ND_ERR_UNSUPPORTED, "%s", ndi_last_cause());
}

/* An expression's has the highest rank, since its axes merge in many ways. */
static nd_status find_trail(ndi_reversal *own, ndi_variant **variant) {
    if (own->program->built_in) {
        for (ndi_operand *view = own->views; view < own->views + own->count; view++)
            if (view->type) ndi_pad_axes(&view->layout, 0, ND_MAX_RANK);
        own->job.fast_axis += ND_MAX_RANK - own->domain.rank;
        own->domain.rank = ND_MAX_RANK;
        memcpy(own->domain.dim, own->views[NDI_OWN_SLOTS].layout.dim, sizeof own->domain.dim);
    }
    return find_code(own, &ndi_trail_style, variant);
}

/* ---- The launches */

static nd_status submit(ndi_reversal *own, ndi_variant *variant, int entry, int64_t items,
                        int64_t weight) {
    const ndi_launch launch = {.function = &variant->entries[entry],
                               .name = own->program->name,
                               .args = own->call.args,
                               .arg_bytes = own->call.arg_bytes,
                               .arg_count = own->call.arg_count,
                               .items = items,
                               .weight = (int)ndi_min(weight, INT32_MAX),
                               .grid =
                                   ndi_flat_grid(ndi_ceil_div(items, NDK_THREADS), NDK_THREADS)};
    return ndi_submit_aside(own->program, &own->call, own->queue, &launch);
}

static nd_status widen(ndi_reversal *own, ndi_variant *variant) {
    int64_t largest = 0;
    for (int i = 0; i < own->count; i++)
        if (ndi_is_lifted(&own->views[i]))
            largest = ndi_max(largest, ndi_count(&own->views[i].layout));
    const nd_status status = ndi_allocate_wide_views(own);
    if (status) return status;
    if (!ndi_traits_of(own->queue)->takes_grids)
        return submit(own, variant, NDI_WIDEN_ENTRY, own->job.workers, largest / own->job.workers);
    const int64_t most = (int64_t)own->queue->device->info.processors * 8 * RESIDENT_THREADS;
    return submit(own, variant, NDI_WIDEN_ENTRY, ndi_min(largest + 1, most), 0);
}

static nd_status explain(const ndk_outcome *report) {
    static const char *const causes[] = {
        [NDK_USED_ORDER] = "uses what an atomic returns, which depends on the order of the threads",
        [NDK_READ_A_SUM] = "reads a number that it has updated atomically",
        [NDK_OTHER_ATOMIC] = "updates a float by an atomic other than atomic_add and atomic_sub"};
    if (report->refusal == NDK_NO_PAGE) return ndi_out_of_memory();
    return report->refusal ? ndi_fail(ND_ERR_UNSUPPORTED, "it %s", causes[report->refusal]) : ND_OK;
}

/* The job has its workers. `longest` is left at 0 if no item is pending. */
static nd_status launch(ndi_reversal *own, ndi_variant *variant, int64_t *longest) {
    ndk_backward *job = &own->job;
    const ndi_signature *signature = &variant->signature;
    const bool takes_grids = ndi_traits_of(own->queue)->takes_grids;
    const int64_t merged = signature->style == &ndi_count_style
                               ? 0
                               : ndi_plan_sinks(own->queue, own->count, own->views, job);
    nd_array sums =
        ndi_make_array(own->queue, nd_u64,
                       &ND_EXTENT(takes_grids ? 1 : job->workers, merged ? job->apart : 0), true);
    job->sums = sums.data_;
    nd_status status = sums.status ? sums.status : ndi_copy_plain_views(own);
    if (!status) sign(own, signature->style, own->passed);
    if (!status && signature->style == &ndi_trail_style) status = widen(own, variant);
    if (!status) {
        own->shared->has_changed_nothing &= signature->style == &ndi_count_style;
        status =
            submit(own, variant, NDI_MAIN_ENTRY, job->workers, job->domain.items / job->workers);
        const nd_status freed = merged ? submit(own, variant, NDI_MERGE_ENTRY, merged, 0) : ND_OK;
        if (!status) status = freed;
    }
    ndi_drop(&sums);
    ndi_drop_copies(own);
    ndk_outcome report = {0};
    if (!status) status = ndi_peek(own->shared->report, &report);
    if (!status && report.longest) status = ndi_clear(own->shared->report);
    *longest = (int64_t)report.longest;
    return status ? status : explain(&report);
}

static nd_status launch_duals(ndi_reversal *own, ndi_variant *variant, int64_t *longest) {
    ndk_backward *job = &own->job;
    const bool takes_grids = ndi_traits_of(own->queue)->takes_grids;
    job->fast_axis = (int)variant->signature.fast_axis;
    job->domain.axis[0].value = 1;
    ndi_list_axes(variant, own->domain.dim, &job->domain);
    for (int axis = 1; axis < own->domain.rank && takes_grids; axis++)
        job->domain.axis[axis] =
            ndk_make_divisor((int64_t)job->domain.axis[axis].value, variant->signature.narrow);
    job->workers = takes_grids ? job->domain.items
                               : ndi_min(ndi_ceil_div(job->domain.items, ITEMS_FOR_A_WORKER),
                                         own->queue->device->info.processors);
    return launch(own, variant, longest);
}

static void list_axes_in_order(ndi_reversal *own) {
    for (int axis = 0; axis < own->domain.rank; axis++)
        own->job.domain.axis[axis].value = (uint64_t)own->domain.dim[axis];
}

static nd_status launch_count(ndi_reversal *own, ndi_variant *variant) {
    int64_t longest = 0;
    list_axes_in_order(own);
    own->job.workers = ndi_min(own->job.domain.items, COUNTED_ITEMS);
    const nd_status status = launch(own, variant, &longest);
    if (!status) variant->has_room = longest ? -1 : 1;
    return status;
}

static nd_status launch_trails(ndi_reversal *own, ndi_variant *variant, int64_t *longest) {
    ndk_backward *job = &own->job;
    const nd_device_info *device = &own->queue->device->info;
    list_axes_in_order(own);
    job->room = ndi_max(own->program->longest_trail, FIRST_ROOM);
    if (job->room >= UINT32_MAX - 16)
        return ndi_fail(ND_ERR_MEMORY, "one index of %s takes %lld steps, too many for a trail",
                        own->program->function, (long long)job->room);
    const int64_t wanted = (int64_t)device->processors *
                           (ndi_traits_of(own->queue)->takes_grids ? RESIDENT_THREADS : 1),
                  allowed = device->memory_bytes / TRAILS_SHARE / NDK_NODE_BYTES / job->room;
    nd_array nodes = ndi_failed_view(ND_ERR_MEMORY);
    for (int64_t workers = ndi_max(ndi_min(ndi_min(wanted, allowed), job->domain.items), 1);
         workers > 0 && nodes.status == ND_ERR_MEMORY; workers /= 4) {
        job->workers = workers;
        nodes = ndi_make_array(own->queue, nd_u8, &ND_EXTENT(workers, job->room, NDK_NODE_BYTES),
                               false);
    }
    job->nodes = nodes.data_;
    const nd_status status = nodes.status ? nodes.status : launch(own, variant, longest);
    ndi_drop(&nodes);
    return status;
}

static nd_status prepare(ndi_reversal *own) {
    ndi_reverser *shared = own->shared;
    const int64_t items = own->job.domain.items;
    if (!shared->report.type)
        shared->report = ndi_make_array(own->queue, nd_u8, &ND_EXTENT(sizeof(ndk_outcome)), true);
    if (shared->report.status) return shared->report.status;
    if (shared->pending.extent.dim[0] < items) {
        ndi_drop(&shared->pending);
        shared->pending = ndi_make_array(own->queue, nd_u8, &ND_EXTENT(items), true);
    }
    own->job.report = (void *)shared->report.data_;
    own->job.pending = (void *)shared->pending.data_;
    return shared->pending.status;
}

/* A bundle gets a trail whether or not this run needed one. */
static nd_status rehearse(ndi_reversal *own, int ways) {
    ndi_variant *variant = NULL;
    nd_status status = ways & NDI_COUNTS ? find_code(own, &ndi_count_style, &variant) : ND_OK;
    if (!status && ways & NDI_USES_DUALS) status = find_code(own, &ndi_duals_style, &variant);
    return status ? status : find_trail(own, &variant);
}

/* Leaves `duals` as NULL if the launch must do without. */
static nd_status find_duals(ndi_reversal *own, ndi_variant **duals) {
    bool suits = false;
    ndi_variant *count = NULL;
    nd_status status = ndi_suits_duals(own->program, &suits);
    if (status || !suits || !could_use_duals(own)) return status;
    if (must_count(own)) status = find_code(own, &ndi_count_style, &count);
    if (!status && count) own->ways |= NDI_COUNTS;
    if (!status && count && !count->has_room) status = launch_count(own, count);
    if (!status && (!count || count->has_room > 0))
        status = find_code(own, &ndi_duals_style, duals);
    if (!status && *duals) own->ways |= NDI_USES_DUALS;
    if (status) *duals = NULL;
    return status == ND_ERR_UNSUPPORTED || status == ND_ERR_COMPILE ? ND_OK : status;
}

nd_status ndi_run_reversal(ndi_reversal *own, int ways) {
    ndk_backward *job = &own->job;
    job->domain.items = ndi_product(own->domain.rank, own->domain.dim);
    if (job->domain.items == 0) return ND_OK;
    if (own->queue->device->rehearsal) return rehearse(own, ways);
    ndi_variant *variant = NULL;
    int64_t longest = 1;
    nd_status status = ndi_group_views(own);
    if (!status) status = prepare(own);
    if (!status) status = find_duals(own, &variant);
    job->fast_axis = own->domain.rank - 1;
    if (!status && variant) status = launch_duals(own, variant, &longest);
    job->takes_all = !variant;
    if (!status && longest) status = find_trail(own, &variant);
    for (; !status && longest; job->takes_all = false) {
        status = launch_trails(own, variant, &longest);
        if (longest) own->program->longest_trail = longest + longest / 8;
    }
    return status;
}

static nd_status reverse_checking(ndi_reversal *own, const ndi_reversed *given) {
    if (!own->program->checked) return ndi_run_reversal(own, given->ways);
    const nd_status status = ndi_open_faults(own->queue, &own->faults);
    return ndi_close_faults(&own->faults, status ? status : ndi_run_reversal(own, given->ways));
}

nd_status ndi_reverse_kernel(ndi_reverser *shared, ndi_program *program, const nd_extent *domain,
                             const ndi_reversed *arguments) {
    ndi_reversal *own = ndi_start_reversal(shared);
    if (!own) return ndi_out_of_memory();
    own->program = program, own->domain = *domain;
    nd_status status =
        ndi_open_program(program, &ndi_each_style, arguments->count, arguments->args, &own->opened);
    for (int i = 0; i < arguments->count && !status; i++)
        ndi_add_given(own, arguments, i, &arguments->args[i], &own->opened.views[i]);
    if (!status) status = reverse_checking(own, arguments);
    status = NDI_NOTE(status, "backward", NDI_NOTED(*domain, arguments->active, own->ways),
                      .text = program->function, .program = program, .more_count = arguments->count,
                      .more = arguments->args);
    ndi_close_arguments(&own->opened, status);
    free(own);
    return status;
}
