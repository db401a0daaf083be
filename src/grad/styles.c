#include "grad/styles.h"

#include "core/error.h"
#include "grad/parts.h"
#include "grad/source/calls.h"
#include "grad/source/either.h"
#include "grad/source/flatten.h"
#include "grad/source/guard.h"
#include "grad/source/hold.h"
#include "grad/source/loops.h"
#include "grad/source/overloads.h"
#include "grad/source/rewrite.h"
#include "grad/source/sift.h"
#include "grad/source/subscripts.h"
#include "jit/declare.h"
#include "jit/generate.h"
#include "jit/log.h"
#include "jit/styles/caller.h"
#include "jit/styles/hints.h"
#include "jit/variant.h"

#include <ndk/shared/backward.h>

_Static_assert(NDI_MAX_SLOTS <= (int)NDK_MOST_SINKS, "each slot has a sink");

static void pass_through(void (*pass)(const char *, ndi_text *), ndi_text *text) {
    ndi_text out = {.failed = text->failed};
    if (!text->failed) pass(text->data, &out);
    ndi_text_free(text);
    *text = out;
}

static void read_source(const ndi_program *program, ndi_text *text) {
    ndi_flatten(program, text);
    if (program->built_in) return;
    ndi_blank_unreached(text, program->function);
    pass_through(ndi_guard, text);
}

nd_status ndi_suits_duals(ndi_program *program, bool *suits) {
    if (!program->suits_duals) {
        ndi_text text = {0};
        read_source(program, &text);
        const bool is_unsuited = text.failed || ndi_hold_of(text.data) == NDI_HOLDS_POINTERS ||
                                 program->own_structs || program->checked || program->debug;
        const bool failed = text.failed;
        if (!failed) program->straight_length = ndi_straight_length(text.data);
        ndi_text_free(&text);
        if (failed) return ndi_out_of_memory();
        program->suits_duals = is_unsuited ? -1 : 1;
    }
    *suits = program->suits_duals > 0;
    return ND_OK;
}

static bool has_duals(const ndi_signature *signature) {
    return signature->style != &ndi_trail_style;
}

static bool is_active(const ndi_signature *signature, int slot) {
    const int number = slot - NDI_OWN_SLOTS;
    return signature->slots[number / NDK_MASK_BITS].value >> number % NDK_MASK_BITS & 1;
}

static void print_duals_settings(ndi_text *out, const ndi_program *program,
                                 const ndi_signature *signature) {
    unsigned makeup = 0;
    for (int i = NDI_OWN_SLOTS; i < signature->count; i++)
        if (is_active(signature, i)) makeup |= ndi_makeup_of(signature->slots[i].type);
    ndi_text text = {0};
    read_source(program, &text);
    out->failed |= text.failed;
    const ndi_hold hold = text.failed ? NDI_HOLDS_NOTHING : ndi_hold_of(text.data);
    ndi_text_free(&text);
    /* A shipped program may have chosen duals before it had its headers. */
    if (hold == NDI_HOLDS_POINTERS) ndi_print(out, "#error pointers need a trail\n");
    ndi_print_walk_settings(out, program, signature);
    if (ndi_uses_vicinity(program, signature) && ndi_settles_contains(program, signature))
        ndi_print(out, "#define ND_ALL_CLEAR 1\n");
    ndi_print(out, "#define ND_DUALS 1\n#define ND_SUM_TYPE %s\n#define ND_KEEPS %s\n",
              makeup & NDI_F64 ? "double" : "float", hold ? "true" : "false");
    ndi_print(out, "#define ND_CODE_TYPE uint%d_t\n",
              signature->slots[NDI_HUGE_SLOT].value ? 64 : 32);
}

static void print_head(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    if (has_duals(signature)) print_duals_settings(out, program, signature);
    if (signature->style == &ndi_count_style) ndi_print(out, "#define ND_COUNTING 1\n");
    if (signature->style != &ndi_duals_style) ndi_print(out, "#define ND_MAY_BE_LONG 1\n");
    ndi_print(out,
              "#define ND_GRADIENT 1\n#define ND_SPECIALISED 1\n#define ND_SINKS %d\n"
              "#include \"ndk/grad/%s_entry.cuh\"\n",
              signature->count, signature->style->name);
}

/* The members of a struct that the source defines are taken by position. That also makes sure that
 * it has none which the host does not know. */
static void print_visit(ndi_text *out, const nd_type *type, int s, bool by_position) {
    ndi_print(out, "ND_FN void nd_visit(const nd_type_%d &nd_from, auto &nd_own, auto nd_f) {\n",
              s);
    for (int i = 0; i < type->member_count && by_position; i++)
        ndi_print(out, "%snd_m%d%s", i ? ", " : "    auto &[", i,
                  i == type->member_count - 1 ? "] = nd_own;\n" : "");
    for (int i = 0; i < type->member_count; i++) {
        ndi_print(out, "    nd::detail::grad::visit(nd_from.");
        ndi_print_member_name(out, type, i);
        ndi_print(out, by_position ? ", nd_m%d" : ", nd_own.", i);
        if (!by_position) ndi_print_member_name(out, type, i);
        ndi_print(out, ", nd_f);\n");
    }
    ndi_print(out, "}\n");
}

/* See kernels/ndk/grad/elements.cuh. */
static void print_liftings(ndi_text *out, const ndi_structs *structs, bool by_position) {
    for (int s = 0; s < structs->names.count; s++) {
        const nd_type *type = structs->types[s];
        const bool is_pure = ndi_is_all_one_float(type);
        ndi_print(out,
                  "template <> struct nd::detail::grad::lifting<nd_type_%d>\n"
                  "    : nd::detail::grad::lifting_struct<nd_type_%d_active, %s, %lld> {};\n",
                  s, s, is_pure ? ndi_float_for(ndi_makeup_of(type), false)->spelling : "void",
                  (long long)ndi_floats_in(type));
        if (ndi_floats_in(type) == 0) continue;
        ndi_print(out,
                  "template <> struct nd::detail::grad::lowering<nd_type_%d_active>\n"
                  "    : nd::detail::unqualified<nd_type_%d> {};\n",
                  s, s);
        print_visit(out, type, s, by_position);
    }
}

static void mark_subscripts(const ndi_structs *structs, ndi_text *source) {
    ndi_text matrices = {0}, out = {0};
    ndi_print(&matrices, " ");
    for (int s = 0; s < structs->names.count; s++)
        for (int i = 0; i < structs->types[s]->member_count; i++) {
            if (structs->types[s]->members[i].type->kind != NDI_MATRIX) continue;
            ndi_print_member_name(&matrices, structs->types[s], i);
            ndi_print(&matrices, " ");
        }
    out.failed = source->failed || matrices.failed;
    if (!out.failed) ndi_mark_subscripts(source->data, matrices.data, &out);
    ndi_text_free(&matrices);
    ndi_text_free(source);
    *source = out;
}

/* The structs have their names with active members, and others as the host has them. */
static void print_source(ndi_text *out, const ndi_program *program, const ndi_signature *signature,
                         ndi_structs *structs) {
    ndi_text source = {0}, named = {0};
    read_source(program, &source);
    if (!program->built_in) {
        pass_through(ndi_refuse_unordered_calls, &source);
        pass_through(ndi_refuse_misled_overloads, &source);
    }
    if (signature->style == &ndi_duals_style) {
        pass_through(ndi_branch_assignments, &source);
        pass_through(signature->device->backend->traits.unrolls_late ? ndi_unroll_loops
                                                                     : ndi_mark_loops,
                     &source);
        mark_subscripts(structs, &source);
    }
    (program->own_structs ? ndi_adopt_structs : ndi_define_structs)(&named, structs);
    ndi_print(&named, "\n");
    out->failed |= source.failed || named.failed;
    for (int s = 0; s < structs->names.count; s++) ndi_rename_struct(structs, s);
    ndi_print(out, "#include \"ndk/grad/library.cuh\"\n");
    ndi_define_structs(out, structs);
    for (int part = 0; part < 2 && !out->failed; part++) {
        const bool is_source = part != program->own_structs;
        ndi_make_active(is_source ? source.data : named.data, out);
        if (!is_source) print_liftings(out, structs, program->own_structs);
    }
    ndi_text_free(&source);
    ndi_text_free(&named);
}

static int end_of_arguments(const ndi_program *program, const ndi_signature *signature) {
    return signature->count - program->checked;
}

static void print_call(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    ndi_text call = {0};
    ndi_print(&call, "%s(nd_i", program->function);
    for (int i = NDI_OWN_SLOTS; i < end_of_arguments(program, signature); i++)
        ndi_print(&call, has_duals(signature) ? ", nd_c%d" : ", nd_b%d.passed", i);
    ndi_print(&call, ")");
    out->failed |= call.failed;
    if (!call.failed) ndi_make_active(call.data, out);
    ndi_text_free(&call);
}

static void print_duals_call(ndi_text *out, const ndi_program *program,
                             const ndi_signature *signature) {
    ndi_print(out, "struct nd_pointers { char *nd_at[2 * ND_SINKS]; };\n"
                   "#define ND_GRADIENTS const nd_pointers nd_gradients{{");
    for (int i = 0; i < signature->count; i++)
        ndi_print(out, "nd_job.sinks[%d].gradient, nd::detail::grad::origin_of(nd_job.sinks[%d]), ",
                  i, i);
    ndi_print(out, "}}\nND_CALL void nd_call(nd::detail::grad::thread &nd_thread, "
                   "const nd_pointers &nd_gradients, ");
    ndi_print_parameters(out, signature);
    ndi_print(out, ") {\n");
    for (int i = NDI_OWN_SLOTS; i < signature->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        ndi_print(out,
                  "    nd::detail::grad::argument<decltype(nd_a%d)> nd_b%d;\n    int nd_n%d = 0;\n",
                  i, i, i);
        ndi_print(out,
                  "    auto nd_c%d = nd_b%d.pass(nd_thread, nd_n%d, "
                  "{%d, %d, %d, %d, nd_gradients.nd_at[%d], nd_gradients.nd_at[%d]}, nd_a%d);\n",
                  i, i, i, i, is_active(signature, i), slot->is_alone,
                  slot->value < signature->rank, 2 * i, 2 * i + 1, i);
    }
    print_call(out, program, signature);
    ndi_print(out, ";\n");
    for (int i = NDI_OWN_SLOTS; i < signature->count; i++)
        ndi_print(out, "    nd_b%d.finish(nd_thread, nd_n%d);\n", i, i);
    ndi_print(out, "}\n");
}

static void print_trail_arguments(ndi_text *out, const ndi_program *program,
                                  const ndi_signature *signature, bool widens) {
    const int end = end_of_arguments(program, signature);
    for (int i = NDI_OWN_SLOTS; i < end; i++) {
        if (program->checked && !widens && signature->slots[i].kind == NDI_SLOT_VIEW)
            ndi_print(out, "    nd_a%d.mode.watch(nd_a%d, nd_i);\n", i, end);
        ndi_print(out,
                  "    nd::detail::grad::argument<%d, decltype(nd_a%d)> nd_b%d(nd_job, nd_a%d);\n",
                  i, i, i, i);
        if (widens)
            ndi_print(out, "    nd_b%d.widen(nd_job, nd_a%d, nd_worker, nd_workers);\n", i, i);
    }
}

static void print_trail_call(ndi_text *out, const ndi_program *program,
                             const ndi_signature *signature) {
    ndi_print(out, "ND_FN void nd_widen(const ndk_backward &nd_job, int64_t nd_worker, "
                   "int64_t nd_workers, ");
    ndi_print_parameters(out, signature);
    ndi_print(out, ") {\n");
    print_trail_arguments(out, program, signature, true);
    ndi_print(out, "}\nND_FN void nd_call(const ndk_backward &nd_job, ");
    ndi_print_parameters(out, signature);
    ndi_print(out, ") {\n");
    print_trail_arguments(out, program, signature, false);
    if (program->checked)
        ndi_print(out, "nd::detail::watch_divisions(nd_a%d, nd_i, [&] { ", signature->count - 1);
    print_call(out, program, signature);
    ndi_print(out, "%s;\n}\n", program->checked ? "; })" : "");
}

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    (has_duals(signature) ? print_duals_call : print_trail_call)(out, program, signature);
    ndi_print_macros(out, program, signature);
    ndi_print(out, "#undef ND_ENTRY\n#define ND_ENTRY %s\n#define ND_MERGE_ENTRY %s\n",
              ndi_entry_name(program, signature->style->name).text,
              ndi_entry_name(program, "merge").text);
    ndi_print(out, "#define ND_WIDEN_ENTRY %s\n#include \"ndk/grad/entry.cuh\"\n",
              ndi_entry_name(program, "widen").text);
}

static nd_status find_entries(const ndi_program *program, ndi_variant *variant) {
    nd_status status =
        ndi_find_entry(program, variant, NDI_MAIN_ENTRY, variant->signature.style->name);
    if (!status) status = ndi_find_entry(program, variant, NDI_MERGE_ENTRY, "merge");
    return status || has_duals(&variant->signature)
               ? status
               : ndi_find_entry(program, variant, NDI_WIDEN_ENTRY, "widen");
}

static _Thread_local bool was_rejected;

bool ndi_was_rejected(void) {
    const bool answer = was_rejected;
    was_rejected = false;
    return answer;
}

static nd_status explain(const ndi_program *program, const char *log) {
    was_rejected = true;
    return ndi_fail_with_log(program, "does not compile with numbers that carry derivatives", log);
}

#define STYLE(name_)                                                                               \
    {                                                                                              \
        .name = (name_), .own_slots = NDI_OWN_SLOTS, .describe = describe,                         \
        .print_head = print_head, .print_source = print_source, .print_entry = print_entry,        \
        .find_entries = find_entries, .explain = explain                                           \
    }

static void describe(ndi_text *out, const ndi_signature *signature) {
    ndi_print(out, "backwards over index<%d>", signature->rank);
}

const ndi_style ndi_duals_style = STYLE("duals"), ndi_count_style = STYLE("count"),
                ndi_trail_style = STYLE("trail");
