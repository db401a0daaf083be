#include "ops/ragged.h"

#include "core/error.h"
#include "core/handle.h"
#include "jit/bundles/notes.h"
#include "jit/kernel.h"
#include "jit/styles/emit.h"
#include "ops/arguments.h"
#include "ops/copy.h"
#include "ops/fill.h"
#include "ops/reduce.h"
#include "runtime/fault.h"
#include "runtime/scratch.h"

typedef struct emission {
    const ndi_arguments *opened;
    const nd_extent *domain;
    ndi_operand values, offsets;
} emission;

static nd_status run_pass(const emission *e, bool fills) {
    ndi_queue *queue = e->opened->queue;
    ndi_operand starts = ndi_packed_in(&e->offsets, e->domain->rank, e->domain->dim, !fills);
    ndi_faults faults;
    nd_status status = ndi_open_faults(queue, &faults);
    ndi_call call;
    ndi_start_emit(
        &call, &(ndi_emitter){
                   .values = e->values, .starts = starts, .faults = faults.record, .fills = fills});
    ndi_pass_arguments(&call, e->opened);
    if (!status)
        status = ndi_run(e->opened->program, &call, queue,
                         &(ndi_shape){.rank = e->domain->rank, .dim = e->domain->dim});
    return ndi_close_faults(&faults, status);
}

static nd_status open_result(ndi_queue *queue, const nd_type *type, int64_t count,
                             ndi_operand *operand) {
    return ndi_open_result(queue, (ndi_block){.memory = ND_DEVICE, .pooled = true}, type,
                           &ND_EXTENT(count), operand);
}

static nd_status emit(emission *e, const nd_type *type) {
    ndi_queue *queue = e->opened->queue;
    int64_t rows = ndi_product(e->domain->rank, e->domain->dim), total = 0;
    e->values = ndi_placeholder(queue, type);
    nd_status status = open_result(queue, nd_i64, rows + 1, &e->offsets);
    if (status) return status;
    ndi_operand last = ndi_element_of(&e->offsets, rows);
    status = ndi_fill(&last, &total);
    if (!status) status = run_pass(e, false);
    if (!status) status = ndi_scan(&e->offsets, ND_SUM, &e->offsets, 0, NDK_EXCLUSIVE);
    if (!status) status = ndi_read(&last, &total);
    if (!status) status = open_result(queue, type, total, &e->values);
    return status || (total == 0 && !queue->device->rehearsal) ? status : run_pass(e, true);
}

static nd_ragged close_rows(emission *e, nd_status status) {
    return (nd_ragged){.status = status,
                       .values = ndi_close_result(&e->values, status),
                       .offsets = ndi_close_result(&e->offsets, status)};
}

nd_ragged ndi_emit_built_in(ndi_program *program, const nd_type *type, const nd_extent *domain,
                            int count, const nd_arg *args) {
    ndi_arguments opened;
    emission e = {.opened = &opened, .domain = domain};
    nd_status status = ndi_open_built_in(program, count, args, &opened);
    if (!status) status = ndi_check_extent(domain, 2 * nd_type_i64.size);
    if (!status) status = emit(&e, type);
    return close_rows(&e, ndi_close_arguments(&opened, status));
}

nd_ragged nd_emit_args(nd_kernel kernel, const nd_type *type, nd_extent domain, int count,
                       const nd_arg *args) {
    NDI_ENTER("nd_emit");
    ndi_arguments opened;
    emission e = {.opened = &opened, .domain = &domain};
    ndi_program *program = NULL;
    nd_status status = kernel.status ? kernel.status : ndi_check_type(type);
    if (!status) status = ndi_acquire_kernel(kernel, &program);
    if (status) return close_rows(&e, status);
    status = ndi_open_program(program, &ndi_emit_style, count, args, &opened);
    if (!status) status = ndi_check_extent(&domain, 2 * nd_type_i64.size);
    if (!status) status = emit(&e, type);
    if (opened.queue)
        status = NDI_NOTE(status, "emit", NDI_NOTED(NDI_TYPE_ARG(type), domain),
                          .text = program->function, .program = program, .more_count = count,
                          .more = args);
    ndi_close_arguments(&opened, status);
    ndi_handle_release(kernel.handle_);
    return close_rows(&e, status);
}

nd_status nd_ragged_free(nd_ragged ragged) {
    NDI_ENTER(__func__);
    nd_status values = nd_free(ragged.values), offsets = nd_free(ragged.offsets);
    return values ? values : offsets;
}
