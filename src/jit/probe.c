#include "jit/probe.h"

#include "core/error.h"
#include "jit/bundles/notes.h"
#include "jit/globals.h"
#include "jit/log.h"
#include "jit/style.h"
#include "jit/variant.h"

#define WORD "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* A probe is a variant of a program whose `function` is the variable. Its first slot has the struct
 * that is to be copied, if any. */

static void print_head(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    (void)program, (void)signature;
    ndi_print(out, "#include \"ndk/entry/raw.cuh\"\n");
}

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    (void)signature;
    ndi_print(out,
              "extern \"C\" { ND_FOR_HOST_ ndk_variable nd_raw_facts = "
              "nd_raw_variable<decltype(%s), nd_t0>(); }\n",
              program->function);
}

static nd_status lacks(const ndi_program *program, const char *name) {
    return ndi_fail(ND_ERR_ARGUMENT, "%s has no __constant__ or __device__ variable named %s",
                    program->path, name);
}

static nd_status explain(const ndi_program *program, const char *log) {
    if (ndi_fails_in_entry(log)) return lacks(program, program->function);
    return ndi_fail_with_log(program,
                             "does not compile by itself (before a launch, list in options.types "
                             "each struct that only its arguments would declare)",
                             log);
}

static const ndi_style probe_style = {.name = "probe",
                                      .is_raw = true,
                                      .print_head = print_head,
                                      .print_entry = print_entry,
                                      .explain = explain};

static nd_status sign(const ndi_program *program, const nd_type *record, ndi_signature *signature) {
    const ndi_variant *latest = program->latest;
    *signature = (ndi_signature){.style = &probe_style, .count = 1};
    signature->slots[0] = (ndi_slot){.kind = NDI_SLOT_VALUE, .type = record ? record : nd_u8};
    for (int i = 0; latest && i < latest->signature.count; i++) {
        const nd_type *type = latest->signature.slots[i].type;
        if (type && ndi_innermost(type)->kind == NDI_STRUCT)
            signature->slots[signature->count++] = (ndi_slot){.kind = NDI_SLOT_VALUE, .type = type};
    }
    ndi_device *usual = NULL;
    const nd_status status = latest ? ND_OK : ndi_find_device(NULL, &usual);
    signature->device = latest ? latest->signature.device : usual;
    return status;
}

static bool ends_with(const char *whole, const char *name) {
    const size_t extra = strlen(whole) - strlen(name);
    return strlen(whole) > strlen(name) && whole[extra - 1] == ':' && !strcmp(whole + extra, name);
}

/* A name may lack namespaces that are inline, or that the source uses. */
static const ndi_global *pick(const ndi_global *globals, int count, const char *name) {
    const ndi_global *found = NULL;
    int matches = 0;
    name += strspn(name, ":");
    for (int i = 0; i < count; i++) {
        if (strcmp(globals[i].name, name) == 0) return &globals[i];
        if (ends_with(globals[i].name, name)) found = &globals[i], matches++;
    }
    return matches == 1 ? found : NULL;
}

static ndi_program program_for(const ndi_program *program, const char *name) {
    ndi_program own = ndi_twin_of(program);
    own.function = name;
    own.checked = own.debug = false;
    return own;
}

static nd_status note(const ndi_program *own, const ndi_signature *signature) {
    nd_arg types[NDI_MAX_SLOTS];
    for (int i = 0; i < signature->count; i++) types[i] = NDI_TYPE_ARG(signature->slots[i].type);
    return ndi_note_call(ND_OK, &(ndi_note){"variable", own->function, own, signature->count, types,
                                            .more_count = 0});
}

nd_status ndi_rehearse_probe(ndi_program *program, const ndi_device *device, int count,
                             const nd_arg *types) {
    ndi_signature signature = {.device = device, .style = &probe_style, .count = count};
    for (int i = 0; i < count; i++)
        signature.slots[i] = (ndi_slot){.kind = NDI_SLOT_VALUE, .type = types[i].type};
    return ndi_find_variant(program, &signature, &(ndi_variant *){NULL});
}

/* Gives the facts and the full name, and the first `bytes` of the initial value. */
static nd_status probe(const ndi_program *program, const char *name, const nd_type *record,
                       ndk_variable *facts, ndi_strings *names, void *data, int64_t bytes) {
    ndi_program own = program_for(program, name);
    ndi_signature signature;
    ndi_variant *variant = NULL;
    nd_status status = sign(program, record, &signature);
    if (!status) status = ndi_build_variant(&own, &signature, &variant);
    ndi_text_free(&own.warnings);
    if (status) return status;
    const ndi_device *device = signature.device;
    const ndi_global *globals = NULL;
    int count = 0;
    status = device->backend->list_globals(device->info.ordinal, variant->module, &globals, &count);
    const ndi_global *found = status ? NULL : pick(globals, count, name);
    if (!status && !found) status = lacks(program, name);
    if (!status)
        status = device->backend->read_constant(device->info.ordinal, variant->module,
                                                "nd_raw_facts", facts, sizeof *facts);
    if (!status && ndi_takes_notes()) status = note(&own, &signature);
    if (!status && names) ndi_add_string(names, "%s", found->name);
    if (!status && bytes)
        status = ndi_copy_global(device, data, found->address, ndi_min(bytes, found->bytes));
    ndi_unload_variant(variant);
    return status;
}

nd_status ndi_find_variable(ndi_program *program, const char *name, const nd_type *type,
                            const ndi_variable **variable) {
    const nd_type *record = ndi_innermost(type)->kind == NDI_STRUCT ? ndi_innermost(type) : NULL;
    if (!name || !*name || name[strspn(name, WORD ":")])
        return ndi_fail(ND_ERR_ARGUMENT, "\"%s\" is not the name of a variable",
                        name ? name : "NULL");
    for (*variable = program->variables; *variable; *variable = (*variable)->next)
        if ((*variable)->record == record && strcmp((*variable)->names.items[0], name) == 0)
            return ND_OK;
    ndi_variable *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return ndi_out_of_memory();
    fresh->record = record;
    ndi_add_string(&fresh->names, "%s", name);
    nd_status status = probe(program, name, record, &fresh->facts, &fresh->names, NULL, 0);
    if (!status && fresh->names.failed) status = ndi_out_of_memory();
    if (status) {
        ndi_strings_free(&fresh->names);
        free(fresh);
        return status;
    }
    ndi_mutex_lock(&program->compiling);
    fresh->next = program->variables;
    program->variables = fresh;
    ndi_mutex_unlock(&program->compiling);
    *variable = fresh;
    return ND_OK;
}

nd_status ndi_read_initial(const ndi_program *program, const ndi_variable *variable, void *data,
                           int64_t bytes) {
    return probe(program, variable->names.items[0], variable->record, &(ndk_variable){0}, NULL,
                 data, bytes);
}
