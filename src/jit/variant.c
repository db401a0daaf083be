#include "jit/variant.h"

#include "core/error.h"
#include "core/stack.h"
#include "jit/bundles/attempt.h"
#include "jit/bundles/loaded.h"
#include "jit/compile.h"
#include "jit/generate.h"
#include "jit/globals.h"
#include "jit/style.h"
#include "runtime/deferred.h"

static ndi_variant *look_up(ndi_variant *variant, const ndi_signature *signature) {
    size_t bytes = ndi_signature_bytes(signature);
    while (variant && memcmp(&variant->signature, signature, bytes) != 0) variant = variant->next;
    return variant;
}

void ndi_unload_variant(void *variant) {
    ndi_variant *own = variant;
    const ndi_device *device = own->signature.device;
    if (own->module) device->backend->unload(device->info.ordinal, own->module);
    ndi_text_free(&own->loans);
    free(own->raw);
    free(own);
}

nd_status ndi_find_entry(const ndi_program *program, ndi_variant *variant, int entry,
                         const char *kind) {
    const ndi_device *device = variant->signature.device;
    return device->backend->find(device->info.ordinal, variant->module,
                                 ndi_entry_name(program, kind).text, &variant->entries[entry]);
}

nd_status ndi_read_parameters(ndi_variant *variant, const char *table, int count) {
    const ndi_device *device = variant->signature.device;
    return device->backend->read_constant(device->info.ordinal, variant->module, table,
                                          variant->parameters, (size_t)count);
}

/* CUDA would refuse each launch, and not say why. */
static nd_status check_local_memory(const ndi_program *program, const ndi_variant *variant) {
    enum { MOST_LOCAL_BYTES = 512 * 1024 };
    if (variant->entries->local_bytes <= MOST_LOCAL_BYTES) return ND_OK;
    return ndi_fail(ND_ERR_UNSUPPORTED,
                    "%s needs %d bytes of local memory for each thread, and a GPU has at most %d "
                    "(nd_components and nd_member give views of a large element's parts)",
                    program->path, variant->entries->local_bytes, MOST_LOCAL_BYTES);
}

/* Where a variant's code may come from. */
enum { BUNDLES = 1, COMPILER = 2 };

static nd_status build(ndi_program *program, ndi_variant *variant, int sources) {
    const ndi_signature *signature = &variant->signature;
    const ndi_style *style = signature->style;
    nd_status status =
        sources & BUNDLES ? ndi_load_bundled(program, signature, &variant->module) : NDI_LACKING;
    variant->is_bundled = !status;
    if (status == NDI_LACKING && sources & COMPILER)
        status = ndi_compile_module(program, signature, &variant->module);
    if (!status && style->find_entries) status = style->find_entries(program, variant);
    if (!status) status = check_local_memory(program, variant);
    if (!status && variant->raw) status = ndi_settle_globals(program, variant);
    return status;
}

/* Code on the CPU copies elements to its stack. Ours may widen them 16 times and keep a few dozen,
 * and an expression more for each of its terms. */
static size_t stack_for_elements(const ndi_program *program, const ndi_signature *signature) {
    int64_t largest = 0;
    for (const ndi_slot *slot = signature->slots; slot < signature->slots + signature->count;
         slot++)
        if (slot->type && slot->type->kind >= NDI_VECTOR)
            largest = ndi_max(largest, slot->type->size);
    return (size_t)largest * (program->built_in ? 512 + 2 * strlen(program->source) : 64);
}

typedef struct building {
    ndi_program *program;
    ndi_variant *variant;
    int sources;
    nd_status status;
} building;

static void run_build(void *context) {
    building *job = context;
    job->status = build(job->program, job->variant, job->sources);
}

static nd_status build_from(int sources, ndi_program *program, const ndi_signature *signature,
                            ndi_variant **variant) {
    building job = {program, calloc(1, sizeof **variant), sources, ND_OK};
    if (!job.variant) return ndi_out_of_memory();
    memcpy(&job.variant->signature, signature, ndi_signature_bytes(signature));
    ndi_with_stack(NDI_COMPILER_STACK, run_build, &job);
    if (job.status)
        ndi_unload_variant(job.variant);
    else
        *variant = job.variant;
    return job.status;
}

nd_status ndi_build_variant(ndi_program *program, const ndi_signature *signature,
                            ndi_variant **variant) {
    return build_from(BUNDLES | COMPILER, program, signature, variant);
}

/* Finds or adds a variant that has only its signature. NULL if there is no memory for it. */
static ndi_variant *listed(ndi_variant *_Atomic *list, const ndi_signature *signature) {
    ndi_variant *found = look_up(*list, signature);
    if (!found && (found = calloc(1, sizeof *found))) {
        memcpy(&found->signature, signature, ndi_signature_bytes(signature));
        found->next = *list;
        *list = found;
    }
    return found;
}

static void forget_list(ndi_variant *_Atomic *list) {
    for (ndi_variant *each; (each = *list); free(each)) {
        *list = each->next;
        free(each->refusal);
    }
}

void ndi_keep_refusal(ndi_program *program, const ndi_signature *signature, const char *cause) {
    ndi_mutex_lock(&program->compiling);
    ndi_variant *own = listed(&program->refusals, signature);
    if (own && !own->refusal) own->refusal = strdup(cause);
    ndi_mutex_unlock(&program->compiling);
}

const char *ndi_refusal_of(ndi_program *program, const ndi_signature *signature) {
    ndi_mutex_lock(&program->compiling);
    const ndi_variant *own = look_up(program->refusals, signature);
    const char *cause = own ? own->refusal : NULL;
    ndi_mutex_unlock(&program->compiling);
    return cause;
}

static nd_status add_variant(ndi_program *program, const ndi_signature *signature, int sources,
                             ndi_variant **result) {
    if (program->settings && !signature->style->is_raw)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "a variable of %s has been set, and only nd_launch would see that (pass "
                        "the value as an argument)",
                        program->function);
    ndi_variant *variant = NULL;
    const nd_status status = build_from(sources, program, signature, &variant);
    /* Another device may have code for it, which the user may want to see. */
    if (status == ND_ERR_UNSUPPORTED && signature->style->is_raw)
        program->unlaunched = listed(&program->refusals, signature);
    if (status) return status;
    variant->entries->stack_bytes = stack_for_elements(program, signature);
    variant->next = program->variants;
    program->variants = *result = variant;
    return ND_OK;
}

/* With `bundles`, which counts them, it comes from one of those, and otherwise from a compiler. */
static nd_status obtain(ndi_program *program, const ndi_signature *signature, int bundles,
                        ndi_variant **variant) {
    *variant = look_up(program->variants, signature);
    if (*variant) return ND_OK;
    ndi_variant *lack = bundles ? look_up(program->lacks, signature) : NULL;
    if (lack && lack->lacked_by == bundles) return NDI_LACKING;
    ndi_mutex_lock(&program->compiling);
    *variant = look_up(program->variants, signature);
    const nd_status status =
        *variant ? ND_OK : add_variant(program, signature, bundles ? BUNDLES : COMPILER, variant);
    if (status == NDI_LACKING && (lack = listed(&program->lacks, signature)))
        lack->lacked_by = bundles;
    ndi_mutex_unlock(&program->compiling);
    return status;
}

static nd_status rehearse(ndi_program *program, const ndi_signature *signature,
                          ndi_variant **variant) {
    ndi_rehearsal *rehearsal = signature->device->rehearsal;
    ndi_signature *own = &rehearsal->latest.signature;
    memcpy(own, signature, ndi_signature_bytes(signature));
    if (rehearsal->drops_hints) ndi_drop_hints(own);
    if (rehearsal->is_general) ndi_generalise(own);
    *variant = &rehearsal->latest;
    return rehearsal->collect(rehearsal, program, own);
}

nd_status ndi_find_bundled(ndi_program *program, const ndi_signature *signature,
                           ndi_variant **variant) {
    int bundles = 0;
    const nd_status status = ndi_count_bundles(&bundles);
    return status ? status : bundles ? obtain(program, signature, bundles, variant) : NDI_LACKING;
}

/* Its frame is kept out of a launch that finds its variant at once. */
__attribute__((noinline)) static nd_status
seek(ndi_program *program, const ndi_signature *signature, ndi_variant **variant) {
    if (signature->device->rehearsal) return rehearse(program, signature, variant);
    nd_status status = ndi_find_bundled(program, signature, variant);
    if (status != NDI_LACKING) return status;
    ndi_signature general;
    memcpy(&general, signature, ndi_signature_bytes(signature));
    if (ndi_drop_hints(&general)) status = ndi_find_bundled(program, &general, variant);
    if (status != NDI_LACKING) return status;
    ndi_generalise(&general);
    status = ndi_find_bundled(program, &general, variant);
    return status != NDI_LACKING || ndi_holds_back() ? status
                                                     : obtain(program, signature, 0, variant);
}

nd_status ndi_find_variant(ndi_program *program, const ndi_signature *signature,
                           ndi_variant **variant) {
    *variant = look_up(program->variants, signature);
    return *variant ? ND_OK : seek(program, signature, variant);
}

void ndi_forget_variants(ndi_program *program) {
    for (ndi_variant *variant = program->variants, *next = NULL; variant; variant = next) {
        next = variant->next;
        ndi_defer_on_device(variant->signature.device, ndi_unload_variant, variant);
    }
    program->variants = NULL;
    forget_list(&program->refusals);
    forget_list(&program->lacks);
}
