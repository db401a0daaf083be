/* Copies between views and the __constant__ and __device__ variables of a raw kernel. */
#include "core/error.h"
#include "core/handle.h"
#include "jit/globals.h"
#include "jit/kernel.h"
#include "jit/parameter.h"
#include "jit/probe.h"
#include "jit/style.h"
#include "ops/copy.h"
#include "runtime/deferred.h"
#include "runtime/observer.h"

#include <inttypes.h>

/* Vectors may be seen as their scalars and scalars as vectors, but not as other vectors. */
static bool suits(const ndk_variable *facts, const nd_type *type) {
    const nd_type *own = ndi_type_of_way(facts->scalar), *part = ndi_innermost(type);
    if (part->kind == NDI_STRUCT) return facts->takes_struct;
    if (!own) return false;
    const bool is_either_scalar = type->kind < NDI_COMPLEX || facts->item_bytes == own->size;
    if (part->kind == NDI_COMPLEX)
        return own == (part == nd_c64 ? nd_f32 : nd_f64) && facts->item_bytes == part->size;
    return (part == own || (facts->is_char && ndi_is_integer(part) && part->size == 1)) &&
           (is_either_scalar || facts->item_bytes == type->size);
}

static nd_status refuse_type(const char *name, const ndk_variable *facts, const nd_type *type) {
    const nd_type *own = ndi_type_of_way(facts->scalar);
    if (!own || ndi_innermost(type)->kind == NDI_STRUCT)
        return ndi_fail(ND_ERR_TYPE,
                        "the view holds %s, which does not have the members and layout of an "
                        "element of %s (that has %" PRId64 " bytes)",
                        type->name, name, (int64_t)facts->item_bytes);
    const int64_t parts = facts->item_bytes / own->size;
    return parts == 1
               ? ndi_fail(ND_ERR_TYPE, "%s holds %s, and the view %s", name, own->name, type->name)
               : ndi_fail(ND_ERR_TYPE, "%s holds %s in vectors of %d, and the view %s", name,
                          own->name, (int)parts, type->name);
}

static nd_status check(ndi_program *program, const char *name, const ndi_operand *view,
                       const ndi_variable **variable) {
    const ndi_variant *latest = program->latest;
    if (latest && !latest->signature.style->is_raw)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "only a kernel of nd_launch has variables (pass %s to %s as an argument)",
                        name ? name : "it", program->function);
    const nd_status status = ndi_find_variable(program, name, view->type, variable);
    if (status) return status;
    const ndk_variable *facts = &(*variable)->facts;
    if (!suits(facts, view->type)) return refuse_type(name, facts, view->type);
    if (ndi_bytes(&view->layout) > facts->bytes)
        return ndi_fail(ND_ERR_EXTENT,
                        "the view has %" PRId64 " elements of %s, and %s only %" PRId64,
                        ndi_count(&view->layout), view->type->name, name,
                        (int64_t)facts->bytes / view->type->size);
    if (facts->is_const && !view->writes)
        return ndi_fail(ND_ERR_ACCESS, "%s is const, so its value is compiled in", name);
    return ND_OK;
}

static nd_status set(ndi_program *program, const ndi_variable *variable, const ndi_operand *from,
                     void *data) {
    const nd_status status = ndi_read(from, data);
    return status ? status
                  : ndi_store_global(program, variable->names.items[1], data,
                                     ndi_bytes(&from->layout));
}

static nd_status get(ndi_program *program, const ndi_variable *variable, const ndi_operand *to,
                     void *data) {
    const ndi_variant *latest = program->latest;
    const char *name = variable->names.items[1];
    const int64_t bytes = ndi_bytes(&to->layout);
    bool has_home = false;
    nd_status status = ndi_refuse_recording(to->queue, "a read");
    if (!status && latest)
        status = ndi_load_global(program, latest->signature.device, name, data, bytes, &has_home);
    if (!status && !has_home) status = ndi_read_initial(program, variable, data, bytes);
    if (!status && !has_home) ndi_apply_setting(program, name, data, bytes);
    return status ? status : ndi_write(to, data);
}

static nd_status exchange(nd_kernel kernel, const char *name, const nd_view *view, ndi_use use) {
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(kernel, &program);
    if (status) return status;
    NDI_TELL(.program = program);
    ndi_operand operand;
    const ndi_variable *variable = NULL;
    status = ndi_open(view, use, &operand);
    if (!status) status = check(program, name, &operand, &variable);
    if (!status && ndi_count(&operand.layout) > 0) {
        void *data = calloc(1, (size_t)ndi_bytes(&operand.layout));
        status = data ? (use == NDI_READ ? set : get)(program, variable, &operand, data)
                      : ndi_out_of_memory();
        free(data);
    }
    ndi_close(&operand);
    ndi_handle_release(kernel.handle_);
    ndi_run_deferred();
    return status;
}

nd_status nd_kernel_set(nd_kernel kernel, const char *variable, nd_view from) {
    NDI_ENTER(__func__);
    return exchange(kernel, variable, &from, NDI_READ);
}

nd_status nd_kernel_get(nd_kernel kernel, const char *variable, nd_view to) {
    NDI_ENTER(__func__);
    return exchange(kernel, variable, &to, NDI_WRITE);
}
