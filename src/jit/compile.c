#include "jit/compile.h"

#include "core/error.h"
#include "jit/bundles/loaded.h"
#include "jit/cache.h"
#include "jit/generate.h"
#include "jit/headers.h"
#include "jit/log.h"
#include "jit/style.h"

ndi_source ndi_source_of(const ndi_program *program, const ndi_signature *signature,
                         const char *text) {
    return (ndi_source){.text = text,
                        .path = program->built_in ? "" : program->path,
                        .headers = ndi_headers,
                        .include_dirs = &program->include_dirs,
                        .gpu_flags = &program->gpu_flags,
                        .fast_math = program->fast_math,
                        .debug = program->debug,
                        .warns = !program->built_in || signature->style->print_source,
                        .is_backward = signature->style->print_source,
                        .checked = program->checked,
                        .is_raw = signature->style->is_raw};
}

nd_status ndi_explain_log(const ndi_program *program, const ndi_signature *signature,
                          const ndi_text *log) {
    if (signature->style->explain) return signature->style->explain(program, log->data);
    if (ndi_lacks_function(program, log->data))
        return ndi_fail(ND_ERR_COMPILE, "%s has no function named %s", program->path,
                        program->function);
    ndi_text what = {0};
    ndi_print(&what, "does not compile on %s as ", signature->device->info.id);
    ndi_describe_call(program, signature, &what);
    const nd_status status =
        what.failed ? ndi_out_of_memory() : ndi_fail_with_log(program, what.data, log->data);
    ndi_text_free(&what);
    return status;
}

/* Variants mostly have the same ones. */
static nd_status keep_warnings(ndi_program *program, const ndi_text *warnings) {
    if (warnings->failed) return ndi_out_of_memory();
    if (warnings->size == 0) return ND_OK;
    ndi_text all = {0};
    ndi_append(&all, program->warnings.data, program->warnings.size);
    ndi_collect_warnings(warnings->data, &all);
    if (all.failed) {
        ndi_text_free(&all);
        return ndi_out_of_memory();
    }
    ndi_text_free(&program->warnings);
    program->warnings = all;
    return ND_OK;
}

static nd_status fail_for_lack(nd_status status, const ndi_program *program,
                               const ndi_signature *signature, const char *obstacle) {
    ndi_text what = {0};
    ndi_describe_call(program, signature, &what);
    if (*program->path != '<') ndi_print(&what, " of %s", program->path);
    ndi_print(&what, " is in no bundle for %s (", signature->device->info.id);
    ndi_explain_lack(program, signature->device, &what);
    status =
        what.failed ? ndi_out_of_memory() : ndi_fail(status, "%s), and %s", what.data, obstacle);
    ndi_text_free(&what);
    return status;
}

/* The user of a shipped program needs more than the advice to install a compiler. */
static nd_status check_compiler(const ndi_program *program, const ndi_signature *signature) {
    if (ndi_is_enabled("NDCUDA_NO_COMPILE"))
        return fail_for_lack(ND_ERR_COMPILE, program, signature, "NDCUDA_NO_COMPILE is set");
    const ndi_device *device = signature->device;
    int bundles = 0;
    nd_status status = ndi_count_bundles(&bundles);
    if (status || bundles == 0) return status;
    const ndi_source source = ndi_source_of(program, signature, "");
    ndi_text name = {0};
    status = device->backend->name_compiler(device->info.ordinal, &source, &name, &name);
    ndi_text_free(&name);
    return status && status != ND_ERR_MEMORY
               ? fail_for_lack(status, program, signature, ndi_last_cause())
               : status;
}

nd_status ndi_compile_module(ndi_program *program, const ndi_signature *signature, void **module) {
    ndi_header_tree tree = {0};
    nd_status status = check_compiler(program, signature);
    if (!status) status = ndi_supply_headers(program, &tree);
    ndi_program own = ndi_twin_of(program);
    own.include_dirs = tree.folders;
    ndi_text text = {0}, log = {0};
    if (!status) status = ndi_generate(&own, signature, &text);
    const ndi_source source = ndi_source_of(&own, signature, text.data);
    if (!status) status = ndi_load_or_compile(signature->device, &source, module, &log);
    if (status == ND_ERR_COMPILE && log.size > 0) status = ndi_explain_log(&own, signature, &log);
    if (!status && !signature->style->print_source) status = keep_warnings(program, &log);
    ndi_text_free(&text);
    ndi_text_free(&log);
    ndi_remove_headers(&tree);
    return status;
}
