/* The style of nd_launch: a user's __global__ function gets each argument in the form that its
 * parameter has. */
#include "core/error.h"
#include "jit/launch.h"
#include "jit/parameter.h"
#include "jit/style.h"
#include "jit/styles/raw_entry.h"
#include "jit/styles/reach.h"
#include "jit/variant.h"
#include "runtime/fault.h"

#include <inttypes.h>

static void print_head(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    (void)program, (void)signature;
    ndi_print(out, "#include \"ndk/entry/raw.cuh\"\n");
}

static size_t padded(size_t bytes) {
    return (bytes + NDK_DEFAULT_STEP - 1) / NDK_DEFAULT_STEP * NDK_DEFAULT_STEP;
}

static nd_status find_entries(const ndi_program *program, ndi_variant *variant) {
    (void)program;
    const ndi_backend *backend = variant->signature.device->backend;
    const int ordinal = variant->signature.device->info.ordinal;
    ndk_raw_table table;
    nd_status status = backend->find(ordinal, variant->module, NULL, variant->entries);
    if (!status)
        status = backend->read_constant(ordinal, variant->module, "nd_raw_parameters", &table,
                                        sizeof table);
    if (status) return status;
    size_t bytes = 0;
    for (int i = variant->signature.count; i < table.count; i++)
        bytes += padded(table.parameters[i].bytes);
    variant->raw = malloc(sizeof *variant->raw + bytes);
    if (!variant->raw) return ndi_out_of_memory();
    variant->raw->table = table;
    memcpy(variant->parameters, table.ways, ND_MAX_ARGS);
    return bytes ? backend->read_constant(ordinal, variant->module, "nd_raw_defaults",
                                          variant->raw->defaults, bytes)
                 : ND_OK;
}

static nd_status take_sizes(int rank, const int64_t *dim, const char *what, int64_t least,
                            const int64_t *most, unsigned *sizes) {
    nd_status status = ndi_check_rank(rank);
    for (int axis = 0; axis < 3 && !status; axis++) {
        int64_t size = axis < rank ? dim[axis] : 1;
        if (rank > 3 || size < least || size > most[axis])
            return ndi_fail(ND_ERR_ARGUMENT,
                            "%s %s pass the limits (want up to 3 sizes, from %d to %s)",
                            ndi_show(rank, dim).text, what, (int)least, ndi_show(3, most).text);
        sizes[axis] = (unsigned)size;
    }
    return status;
}

static nd_status make_grid(const ndi_traits *traits, const ndi_shape *shape, ndi_grid *grid) {
    grid->shared_bytes = shape->shared_bytes < INT32_MAX ? (int)shape->shared_bytes : INT32_MAX;
    const nd_status status =
        take_sizes(shape->rank, shape->dim, "blocks", 0, traits->most_blocks, grid->blocks);
    return status ? status
                  : take_sizes(shape->threads->rank, shape->threads->dim, "threads", 1,
                               traits->most_threads, grid->threads);
}

/* Replaces the pointer in argument `number` by the address that the queue's GPU has for it. */
static nd_status map_pointer(const ndi_queue *queue, int number, const void **pointer) {
    ndi_device *owner = NULL;
    nd_memory memory = ND_HOST;
    ndi_addresses seen = {0};
    nd_status status = ndi_identify(*pointer, &owner, &memory);
    if (status) return status;
    if (memory == ND_HOST)
        return ndi_fail(ND_ERR_ARGUMENT,
                        "argument %d points to ordinary host memory, which a GPU cannot reach",
                        number);
    if (memory != ND_STAGING && owner == queue->device) return ND_OK;
    status = queue->backend->reach(queue->stream.ordinal, *pointer, &seen);
    if (!status && !seen.device)
        return ndi_fail(ND_ERR_DEVICE,
                        "argument %d points to memory of %s, which a launch on %s cannot reach "
                        "(copy it there, or enable peer access)",
                        number, owner->info.id, queue->device->info.id);
    *pointer = seen.device;
    return status;
}

/* The call then refers to `pointers`. */
static nd_status map_pointers(const ndi_queue *queue, ndi_call *call, const void **pointers) {
    nd_status status = ND_OK;
    for (int i = 0, arg = 1; i < call->signature.count && !status; i++) {
        const ndi_slot *slot = &call->signature.slots[i];
        if (slot->kind == NDI_SLOT_POINTER) {
            pointers[i] = *(const void *const *)call->args[arg];
            call->args[arg] = &pointers[i];
            if (pointers[i]) status = map_pointer(queue, i + 1, &pointers[i]);
        }
        arg += ndi_args_of(slot);
    }
    return status;
}

/* Room for a converted number, or for an nd::view: its address, sizes, strides and `mode`. */
typedef int64_t parameter[1 + 2 * ND_MAX_RANK + 3];

static int pack_view(const ndi_layout *layout, const void *record, parameter words) {
    const int rank = (int)ndi_max(layout->rank, 1);
    memset(words, 0, sizeof(parameter));
    memcpy(words, &layout->data, sizeof layout->data);
    memcpy(words + 1, layout->dim, (size_t)layout->rank * sizeof *words);
    memcpy(words + 1 + rank, layout->stride, (size_t)layout->rank * sizeof *words);
    memcpy(words + 1 + rank + rank, &record, sizeof record);
    return sizeof(parameter);
}

static nd_status check_grid(const ndi_program *program, const ndi_function *function,
                            const ndi_grid *grid) {
    const unsigned threads = grid->threads[0] * grid->threads[1] * grid->threads[2];
    if (threads > (unsigned)function->max_threads && !function->registers)
        return ndi_fail(ND_ERR_ARGUMENT, "a block of %u threads passes the limit of %d for %s",
                        threads, function->max_threads, program->function);
    if (threads > (unsigned)function->max_threads)
        return ndi_fail(
            ND_ERR_ARGUMENT,
            "a block of %u threads passes the limit of %d for %s, which uses %d registers", threads,
            function->max_threads, program->function, function->registers);
    if (grid->shared_bytes > function->max_dynamic_bytes)
        return ndi_fail(ND_ERR_ARGUMENT,
                        "%d bytes of dynamic shared memory pass the limit of %d for %s",
                        grid->shared_bytes, function->max_dynamic_bytes, program->function);
    return ND_OK;
}

static nd_status check_alignment(int number, uint64_t bits, const ndk_raw_parameter *wanted) {
    if (bits % wanted->target_alignment == 0) return ND_OK;
    return ndi_fail(ND_ERR_VIEW,
                    "argument %d is aligned to %d bytes, but its parameter points to a type that "
                    "must be aligned to %u (copy it to an array of its own)",
                    number, (int)(bits & -bits), wanted->target_alignment);
}

static nd_status check_view(int number, const ndi_operand *view, int way,
                            const ndk_raw_parameter *wanted) {
    const ndi_layout *layout = &view->layout;
    if (way == NDK_AS_POINTER && !ndi_is_packed(layout))
        return ndi_fail(
            ND_ERR_VIEW,
            "argument %d is not contiguous, but its parameter is a pointer (take an nd::view)",
            number);
    if (ndi_count(layout) == 0) return ND_OK;
    if (way == NDK_AS_POINTER && ndi_bytes(layout) % wanted->target_bytes != 0)
        return ndi_fail(ND_ERR_EXTENT,
                        "argument %d has %" PRId64 " elements of %s, which is no multiple of the "
                        "%u bytes that its parameter points to",
                        number, ndi_count(layout), view->type->name, wanted->target_bytes);
    uint64_t bits = (uintptr_t)layout->data;
    for (int axis = 0; axis < layout->rank && way == NDK_AS_VIEW; axis++)
        if (layout->dim[axis] > 1) bits |= (uint64_t)layout->stride[axis];
    return check_alignment(number, bits, wanted);
}

/* Returns the number of all arguments. */
static int add_defaults(ndi_raw_form *form, int given, void **args, int *bytes) {
    char *value = form->defaults;
    for (int i = given; i < form->table.count; value += padded((size_t)bytes[i++]))
        args[i] = value, bytes[i] = (int)form->table.parameters[i].bytes;
    return form->table.count;
}

static nd_status launch(ndi_program *program, ndi_variant *variant, const ndi_call *call,
                        ndi_queue *queue, const ndi_grid *grid, const void *record) {
    parameter rooms[ND_MAX_ARGS];
    void *args[NDK_MAX_PARAMETERS + 1];
    int bytes[NDK_MAX_PARAMETERS + 1];
    const ndi_operand *view = call->operands;
    for (int i = 0, arg = 1; i < call->signature.count; i++) {
        const ndi_slot *slot = &call->signature.slots[i];
        const int way = variant->parameters[i];
        args[i] = call->args[arg];
        bytes[i] = call->arg_bytes[arg++];
        const ndk_raw_parameter *wanted = &variant->raw->table.parameters[i];
        nd_status status = ND_OK;
        if (slot->kind == NDI_SLOT_VIEW) status = check_view(i + 1, view, way, wanted);
        if (slot->kind == NDI_SLOT_POINTER)
            status = check_alignment(i + 1, (uintptr_t) * (const void **)args[i], wanted);
        if (way == NDK_AS_VIEW) bytes[i] = pack_view(&view->layout, record, args[i] = rooms[i]);
        if (way >= NDK_AS_BOOL) {
            status = ndi_convert_number(i + 1, slot->type, args[i], way, rooms[i], &bytes[i]);
            args[i] = rooms[i];
        }
        if (status) return status;
        if (slot->kind == NDI_SLOT_VIEW) view++, arg++;
    }
    if (!grid->blocks[0] || !grid->blocks[1] || !grid->blocks[2]) {
        program->unlaunched = variant;
        return ND_OK;
    }
    ndi_launch job = {.args = args, .arg_bytes = bytes, .grid = *grid};
    job.arg_count = add_defaults(variant->raw, call->signature.count, args, bytes);
    ndi_reach reach;
    if (record && ndi_traits_of(queue)->owns_host_memory) {
        ndi_find_reach(call, &reach);
        bytes[job.arg_count] = sizeof reach;
        args[job.arg_count++] = &reach;
    }
    return ndi_submit_launch(program, variant, NDI_MAIN_ENTRY, call, queue, &job);
}

static nd_status run(ndi_program *program, ndi_call *call, ndi_queue *queue,
                     const ndi_shape *shape) {
    ndi_grid grid;
    const void *pointers[ND_MAX_ARGS];
    nd_status status = make_grid(ndi_traits_of(queue), shape, &grid);
    if (!status && queue->backend->reach) status = map_pointers(queue, call, pointers);
    if (status) return status;

    /* The code is the user's own, so it depends on nothing but the types. */
    ndi_signature *signature = &call->signature;
    signature->device = queue->device;
    signature->rank = 0, signature->fast_axis = 0, signature->narrow = false;
    for (ndi_slot *slot = signature->slots; slot < signature->slots + signature->count; slot++)
        slot->unit_axis = 0, slot->zero_axes = 0, slot->alignment = 0;
    ndi_variant *variant = NULL;
    status = ndi_find_variant(program, signature, &variant);
    if (queue->device->rehearsal) return status;
    if (!status) status = check_grid(program, variant->entries, &grid);
    if (status || !program->checked)
        return status ? status : launch(program, variant, call, queue, &grid, NULL);
    ndi_faults faults;
    status = ndi_open_faults(queue, &faults);
    call->operands[call->operand_count++] = faults.record;
    if (!status) status = launch(program, variant, call, queue, &grid, faults.record.layout.data);
    return ndi_close_faults(&faults, status);
}

const ndi_style ndi_raw_style = {.name = "raw",
                                 .writes_views = true,
                                 .takes_pointers = true,
                                 .is_raw = true,
                                 .print_head = print_head,
                                 .print_entry = ndi_print_raw_entry,
                                 .find_entries = find_entries,
                                 .run = run};
