/* What the code of a kernel's latest launch looks like. */
#include "core/error.h"
#include "core/handle.h"
#include "core/stack.h"
#include "jit/compile.h"
#include "jit/generate.h"
#include "jit/kernel.h"
#include "jit/log.h"
#include "jit/variant.h"

#include <limits.h>

static nd_status acquire_latest(nd_kernel kernel, bool must_have_run, ndi_program **program,
                                const ndi_variant **variant) {
    nd_status status = ndi_acquire_kernel(kernel, program);
    if (status) return status;
    *variant = must_have_run ? NULL : (*program)->unlaunched;
    if (!*variant) *variant = (*program)->latest;
    if (*variant) return ND_OK;
    ndi_handle_release(kernel.handle_);
    return ndi_fail(
        ND_ERR_ARGUMENT,
        "the kernel has no code until it is launched, since that depends on its arguments");
}

nd_status nd_kernel_describe(nd_kernel kernel, nd_kernel_info *info) {
    NDI_ENTER(__func__);
    if (!kernel.status && !info) return ndi_fail(ND_ERR_ARGUMENT, "info is NULL");
    ndi_program *program = NULL;
    const ndi_variant *variant = NULL;
    nd_status status = acquire_latest(kernel, true, &program, &variant);
    if (status) return status;
    const ndi_device *device = variant->signature.device;
    const ndi_function *function = &variant->entries[program->entry];
    if (!function->code) function = variant->entries; /* Another thread has launched since. */
    const int dynamic_bytes = program->dynamic_bytes;
    *info = (nd_kernel_info){.registers = function->registers,
                             .local_bytes = function->local_bytes,
                             .shared_bytes = function->shared_bytes + dynamic_bytes,
                             .threads = program->threads};
    memcpy(info->device, device->info.id, sizeof info->device);
    if (device->backend->occupancy)
        status = device->backend->occupancy(device->info.ordinal, function, info->threads,
                                            dynamic_bytes, &info->occupancy);
    ndi_handle_release(kernel.handle_);
    return status;
}

/* The form in which code is wanted. */
typedef struct listing {
    bool is_compiled, is_disassembled;
    const ndi_device *gpu; /* With its capability, or NULL for the launch's own device. */
    int capability;
} listing;

/* Replaces the generated text by what the compiler makes of it. */
static nd_status translate(const ndi_program *program, const ndi_signature *signature,
                           const listing *form, ndi_text *text) {
    char scratch[PATH_MAX];
    nd_status status = ndi_make_temporary_directory(scratch);
    if (status) return status;
    ndi_source source = ndi_source_of(program, signature, text->data);
    source.for_reading = true;
    source.disassembles = form->is_disassembled;
    source.capability = form->capability;
    ndi_compiled result = {0};
    status = signature->device->backend->compile(signature->device->info.ordinal, &source, scratch,
                                                 &result);
    ndi_drop_others_warnings(&result);
    if (status == ND_ERR_COMPILE && result.log.size > 0) {
        char what[64];
        snprintf(what, sizeof what, "does not compile for %s", signature->device->info.id);
        status = ndi_fail_with_log(program, what, result.log.data);
    }
    ndi_text_free(text);
    *text = result.image;
    ndi_text_free(&result.log);
    ndi_text_free(&result.includes.records);
    ndi_remove_tree(scratch);
    return status;
}

typedef struct translation {
    const ndi_program *program;
    const ndi_signature *signature;
    const listing *form;
    ndi_text *text;
    nd_status *status;
} translation;

static void run_translation(void *context) {
    const translation *job = context;
    *job->status = translate(job->program, job->signature, job->form, job->text);
}

static char *text_of(nd_kernel kernel, listing form) {
    ndi_program *program = NULL;
    const ndi_variant *variant = NULL;
    if (acquire_latest(kernel, false, &program, &variant)) return NULL;
    ndi_signature signature = variant->signature;
    if (form.gpu) {
        signature.narrow |= !signature.device->backend->traits.prefers_32_bits;
        signature.device = form.gpu;
    }
    ndi_text text = {0};
    nd_status status =
        form.is_compiled && ndi_is_enabled("NDCUDA_NO_COMPILE")
            ? ndi_fail(ND_ERR_COMPILE,
                       "a listing of %s takes a compiler, and NDCUDA_NO_COMPILE is set",
                       program->function)
            : ndi_generate(program, &signature, &text);
    if (!status && form.is_compiled)
        ndi_with_stack(NDI_COMPILER_STACK, run_translation,
                       &(translation){program, &signature, &form, &text, &status});
    if (status) ndi_text_free(&text);
    ndi_handle_release(kernel.handle_);
    return text.data;
}

char *nd_kernel_warnings(nd_kernel kernel) {
    NDI_ENTER(__func__);
    ndi_program *program = NULL;
    if (ndi_acquire_kernel(kernel, &program)) return NULL;
    ndi_mutex_lock(&program->compiling);
    char *text = strdup(program->warnings.data ? program->warnings.data : "");
    ndi_mutex_unlock(&program->compiling);
    ndi_handle_release(kernel.handle_);
    if (!text) (void)ndi_out_of_memory();
    return text;
}

char *nd_kernel_source(nd_kernel kernel) {
    NDI_ENTER(__func__);
    return text_of(kernel, (listing){0});
}

char *nd_kernel_assembly(nd_kernel kernel) {
    NDI_ENTER(__func__);
    return text_of(kernel, (listing){.is_compiled = true});
}

static char *text_for_gpu(nd_kernel kernel, int capability, bool is_disassembled) {
    const ndi_device *gpu = NULL;
    if (kernel.status) return NULL;
    if (capability <= 0)
        ndi_record_failure(ND_ERR_ARGUMENT, "%d is no compute capability (want one such as 90)",
                           capability);
    else if (!ndi_any_gpu(&gpu))
        return text_of(kernel, (listing){true, is_disassembled, gpu, capability});
    return NULL;
}

char *nd_kernel_ptx(nd_kernel kernel, int capability) {
    NDI_ENTER(__func__);
    return text_for_gpu(kernel, capability, false);
}

char *nd_kernel_sass(nd_kernel kernel, int capability) {
    NDI_ENTER(__func__);
    return text_for_gpu(kernel, capability, true);
}
