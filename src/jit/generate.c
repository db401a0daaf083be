#include "jit/generate.h"

#include "core/error.h"
#include "core/grid_type.h"
#include "jit/declare.h"
#include "jit/flags.h"
#include "jit/headers.h"
#include "jit/named.h"
#include "jit/style.h"

#include <ctype.h>

static const char *short_name(const ndi_program *program) {
    return program->built_in ? strrchr(program->function, ':') + 1 : program->function;
}

ndi_symbol ndi_entry_name(const ndi_program *program, const char *kind) {
    ndi_symbol symbol;
    snprintf(symbol.text, sizeof symbol.text, "nd_%s_%.80s", kind, short_name(program));
    for (char *c = symbol.text; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return symbol;
}

void ndi_describe_slot(const ndi_slot *slot, ndi_text *out) {
    if (ndi_is_grid(slot->type))
        ndi_print(out, "%s", slot->type->name);
    else if (slot->kind == NDI_SLOT_VIEW)
        ndi_print(out, "view<%s%s, %d>", slot->is_const ? "const " : "", slot->type->name,
                  slot->value);
    if (slot->kind == NDI_SLOT_VALUE) ndi_print(out, "%s", slot->type->name);
    if (slot->kind == NDI_SLOT_INDEX) ndi_print(out, "index<%d>", slot->value);
    if (slot->kind == NDI_SLOT_POINTER)
        ndi_print(out, "%s *", slot->type ? slot->type->name : "void");
}

void ndi_describe_call(const ndi_program *program, const ndi_signature *signature, ndi_text *out) {
    ndi_print(out, "%s(", short_name(program));
    const ndi_style *style = signature->style;
    if (style->describe) style->describe(out, signature);
    for (int i = style->own_slots; i < signature->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        if (slot->kind == NDI_SLOT_CONSTANT || slot->kind == NDI_SLOT_FAULTS) continue;
        if (i > 0 || style->describe) ndi_print(out, ", ");
        ndi_describe_slot(slot, out);
    }
    ndi_print(out, ")");
}

static void print_define(ndi_text *out, const char *define) {
    const char *equals = strchr(define, '='), *value = equals ? equals + 1 : "1";
    ndi_print(out, "#define %.*s %.*s\n\n", (int)strcspn(define, "=\r\n"), define,
              (int)strcspn(value, "\r\n"), value);
}

/* These follow ndcuda's own headers, so a define such as N or T cannot break those. */
static void print_defines(ndi_text *out, const ndi_program *program) {
    for (int i = 0; i < program->defines.count; i++) print_define(out, program->defines.items[i]);
    for (int i = 0; i < program->gpu_flags.count; i++) {
        const char *flag = program->gpu_flags.items[i], *macro = flag + strlen("-D=");
        if (!ndi_is_macro_flag(flag)) continue;
        ndi_print(out, "#if defined(__CUDACC_RTC__) || defined(__NVCC__)\n#undef %.*s\n",
                  (int)strcspn(macro, "(=\r\n"), macro);
        if (flag[1] == 'D') print_define(out, macro);
        ndi_print(out, "#endif\n");
    }
}

/* A raw source may define a struct that has the name of one of the host's. */
static void yield_names(const ndi_program *program, ndi_structs *structs) {
    for (int s = 0; s < structs->names.count; s++) {
        const char *name = structs->names.items[s];
        ndi_named named = ndi_find_named(program, name, strlen(name));
        if (named.is_type) ndi_rename_struct(structs, s);
        structs->names.failed |= named.failed;
        ndi_named_free(&named);
    }
}

static void print_aliases(ndi_text *out, const ndi_program *program, const ndi_structs *structs,
                          const ndi_signature *signature) {
    for (int i = 0; i < signature->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        ndi_print(out, "using nd_t%d = %s", i, slot->is_const ? "const " : "");

        if (slot->type == nd_bool && slot->kind == NDI_SLOT_VIEW && program->built_in &&
            (program->moves || slot->is_const))
            ndi_print(out, program->moves ? "uint8_t" : "nd::ops::stored_bool");
        else if (slot->type)
            ndi_spell(out, structs, slot->type);

        if (slot->kind == NDI_SLOT_INDEX) ndi_print(out, "nd::index<%d>", slot->value);
        if (slot->kind == NDI_SLOT_CONSTANT) ndi_print(out, "nd::constant<%d>", slot->value);
        if (slot->kind == NDI_SLOT_POINTER && !slot->type) ndi_print(out, "void");
        if (slot->kind == NDI_SLOT_FAULTS) ndi_print(out, "ndk_fault *");
        ndi_print(out, ";\n");
    }
}

void ndi_print_source(ndi_text *out, const ndi_program *program) {
    print_defines(out, program);
    ndi_print(out, "#line 1 ");
    ndi_print_quoted(out, program->built_in ? "<ndcuda>" : program->path);
    ndi_print(out, "\n%s\n\n#line 1 \"<ndcuda entry point>\"\n", program->source);
}

static void print_as_it_is(ndi_text *out, const ndi_program *program,
                           const ndi_signature *signature, ndi_structs *structs) {
    /* What comes before a source is out of reach of its macros. */
    const bool is_early = signature->style->is_raw && !program->own_structs;
    if (is_early) yield_names(program, structs);
    if (!program->own_structs) {
        ndi_define_structs(out, structs);
        ndi_assert_layouts(out, structs);
    }
    if (is_early) {
        ndi_describe_layouts(out, structs);
        print_aliases(out, program, structs, signature);
    }
    if (program->built_in) ndi_list_bools(out, structs);
    ndi_print_source(out, program);
    if (program->own_structs) {
        ndi_adopt_structs(out, structs);
        ndi_assert_layouts(out, structs);
    }
    if (!is_early) print_aliases(out, program, structs, signature);
}

nd_status ndi_generate(const ndi_program *program, const ndi_signature *signature, ndi_text *out) {
    ndi_structs structs = {0};
    for (const nd_type **type = program->types; type && *type; type++)
        ndi_add_structs(&structs, *type);
    for (int i = 0; i < signature->count; i++)
        if (signature->slots[i].type) ndi_add_structs(&structs, signature->slots[i].type);

    ndi_print(out, "#line 1 \"<ndcuda prelude>\"\n#define ND_JIT 1\n%s",
              program->checked ? "#define ND_CHECKED 1\n" : "");
    signature->style->print_head(out, program, signature);
    ndi_include_parts(out, program->source, &program->defines);
    for (int i = 0; i < signature->count; i++)
        if (ndi_is_grid(signature->slots[i].type))
            ndi_print(out, "#include \"ndcuda/point_grid.cuh\"\n");
    if (signature->style->print_source) {
        signature->style->print_source(out, program, signature, &structs);
        print_aliases(out, program, &structs, signature);
    } else {
        print_as_it_is(out, program, signature, &structs);
    }
    signature->style->print_entry(out, program, signature);
    out->failed |= structs.names.failed;
    ndi_structs_free(&structs);
    return out->failed ? ndi_out_of_memory() : ND_OK;
}
