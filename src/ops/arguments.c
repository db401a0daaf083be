#include "ops/arguments.h"

#include "core/error.h"
#include "core/grid_type.h"

enum { MAX_VALUE_BYTES = 16384 }; /* Half of what a GPU kernel's parameters may hold. */

enum { MAX_COMPUTED_BYTES = 4 << 20 }; /* A thread holds several copies, some of them widened. */

nd_status ndi_check_computable(const nd_type *type) {
    if (ndi_is_grid(type)) return ndi_fail(ND_ERR_TYPE, "only a kernel takes a %s", type->name);
    if (type->size <= MAX_COMPUTED_BYTES) return ND_OK;
    return ndi_fail(ND_ERR_TYPE,
                    "an element of %s holds %zu bytes, too many to compute on whole (want at most "
                    "%d; nd_components and nd_member give views of its parts)",
                    type->name, (size_t)type->size, MAX_COMPUTED_BYTES);
}

nd_status ndi_first_failure(int count, const nd_arg *args) {
    for (int i = 0; args && i < count; i++) {
        if (args[i].kind == ND_ARG_VIEW && args[i].as.view.status) return args[i].as.view.status;
        if (args[i].kind == ND_ARG_VALUE && !args[i].type) return ndi_check_type(NULL);
    }
    return ND_OK;
}

static nd_status open_argument(ndi_arguments *opened, int i, ndi_use use, bool takes_pointers) {
    const nd_arg *arg = &opened->args[i];
    ndi_operand *view = &opened->views[i];
    view->storage = NULL;
    switch (arg->kind) {
    case ND_ARG_VIEW: {
        nd_status status = ndi_open(&arg->as.view, use, view);
        if (status) return status;
        if (!opened->queue) opened->queue = view->queue;
        return ndi_check_device(opened->queue, view);
    }
    case ND_ARG_SCALAR:
        if (arg->type && ndi_is_scalar(arg->type)) return ND_OK;
        break;
    case ND_ARG_VALUE:
        return arg->as.element ? ND_OK
                               : ndi_fail(ND_ERR_ARGUMENT,
                                          "argument %d is an ND_VALUE of a NULL pointer", i + 1);
    case ND_ARG_INDEX: return ndi_check_rank(arg->as.index.rank);
    case ND_ARG_EXTENT: return ndi_check_rank(arg->as.extent.rank);
    case ND_ARG_POINTER:
        return takes_pointers ? ND_OK
                              : ndi_fail(ND_ERR_ARGUMENT,
                                         "argument %d is a pointer, which only nd_launch takes "
                                         "(nd_wrap makes a view of one)",
                                         i + 1);
    }
    return ndi_fail(ND_ERR_ARGUMENT, "argument %d was not made by ND_ARG or ND_VALUE", i + 1);
}

static void start(ndi_arguments *opened, const nd_arg *args) {
    opened->count = 0;
    opened->args = args;
    opened->queue = NULL;
    opened->target.storage = NULL;
    opened->program = NULL;
}

static nd_status open_all(ndi_arguments *opened, int count, ndi_use use, bool takes_pointers) {
    const nd_arg *args = opened->args;
    if (count < 0 || count > ND_MAX_ARGS || (count > 0 && !args))
        return ndi_fail(ND_ERR_ARGUMENT, "there are %d arguments%s (want 0 to %d)", count,
                        args ? "" : " at NULL", ND_MAX_ARGS);
    nd_status status = ndi_first_failure(count, args);
    int64_t value_bytes = 0;
    for (int i = 0; i < count && !status; i++) {
        status = open_argument(opened, opened->count++, use, takes_pointers);
        if (args[i].kind == ND_ARG_VALUE) value_bytes += args[i].type->size;
    }
    if (!status && value_bytes > MAX_VALUE_BYTES)
        return ndi_fail(
            ND_ERR_ARGUMENT,
            "the ND_VALUE arguments hold %zu bytes (want at most %d; pass a rank-0 array instead)",
            (size_t)value_bytes, MAX_VALUE_BYTES);
    return status;
}

nd_status ndi_open_program(ndi_program *program, const ndi_style *style, int count,
                           const nd_arg *args, ndi_arguments *opened) {
    start(opened, args);
    opened->program = program;
    const nd_status status =
        open_all(opened, count, style->writes_views ? NDI_WRITE_UNLESS_CONST : NDI_READ,
                 style->takes_pointers);
    return status || opened->queue ? status : ndi_acquire_queue(ND_DEFAULT_QUEUE, &opened->queue);
}

nd_status ndi_open_built_in(ndi_program *program, int count, const nd_arg *args,
                            ndi_arguments *opened) {
    start(opened, args);
    opened->program = program;
    return open_all(opened, count, NDI_READ, false);
}

nd_status ndi_open_operands(const nd_view *to, int count, const nd_arg *args,
                            ndi_arguments *opened) {
    ndi_operand *target = &opened->target;
    start(opened, args);
    nd_status status = to->status ? to->status : open_all(opened, count, NDI_READ, false);
    if (!status) status = ndi_open(to, NDI_WRITE, target);
    if (!status) status = ndi_check_computable(target->type);
    for (int i = 0; i < opened->count && !status; i++)
        if (args[i].kind == ND_ARG_VIEW) status = ndi_check_computable(opened->views[i].type);
    return status || !opened->queue ? status : ndi_check_device(opened->queue, target);
}

nd_status ndi_close_arguments(ndi_arguments *opened, nd_status status) {
    ndi_close_all(opened->count, opened->views);
    ndi_close(&opened->target);
    return status;
}

void ndi_pass_argument(ndi_call *call, const nd_arg *arg, const ndi_operand *view) {
    switch (arg->kind) {
    case ND_ARG_VIEW: ndi_pass_view(call, view); break;
    case ND_ARG_SCALAR: ndi_pass_value(call, arg->type, arg->as.bytes); break;
    case ND_ARG_VALUE: ndi_pass_value(call, arg->type, arg->as.element); break;
    case ND_ARG_INDEX: ndi_pass_index(call, arg->as.index.rank, arg->as.index.at); break;
    case ND_ARG_EXTENT: ndi_pass_index(call, arg->as.extent.rank, arg->as.extent.dim); break;
    case ND_ARG_POINTER: ndi_pass_pointer(call, arg->type, &arg->as.element); break;
    }
}

void ndi_pass_arguments(ndi_call *call, const ndi_arguments *opened) {
    for (int i = 0; i < opened->count; i++)
        ndi_pass_argument(call, &opened->args[i], &opened->views[i]);
}
