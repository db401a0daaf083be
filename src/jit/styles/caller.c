#include "jit/styles/caller.h"

#include "jit/generate.h"
#include "jit/job.h"
#include "jit/styles/hints.h"
#include "jit/variant.h"

#include <ndk/shared/raw.h>

typedef struct caller {
    const ndi_program *program;
    const ndi_signature *signature;
    const ndi_lead *lead;
} caller;

/* Whether the function's parameter could be too narrow for this slot. */
static bool may_not_fit(const ndi_program *program, const ndi_slot *slot) {
    return !program->built_in && slot->kind == NDI_SLOT_VALUE && slot->type->kind <= NDI_FLOAT &&
           slot->type->size > 1;
}

/* Whether the generated code has the table `nd_ranges`. */
static bool has_ranges(const ndi_program *program, const ndi_signature *signature) {
    for (int i = 0; i < signature->count && signature->style->checks_numbers; i++)
        if (may_not_fit(program, &signature->slots[i])) return true;
    return false;
}

void ndi_describe_index(ndi_text *out, const ndi_signature *signature) {
    ndi_print(out, "index<%d>", signature->rank);
}

void ndi_print_walk_settings(ndi_text *out, const ndi_program *program,
                             const ndi_signature *signature) {
    bool overlaps = false;
    for (int i = 0; i < signature->count && !program->built_in; i++)
        overlaps |= signature->slots[i].kind == NDI_SLOT_VIEW && !signature->slots[i].is_alone;
    if (overlaps) ndi_print(out, "#define ND_OVERLAPPING 1\n");
    if (ndi_uses_vicinity(program, signature)) ndi_print(out, "#define ND_VICINITY 1\n");
}

void ndi_print_caller_head(ndi_text *out, const ndi_program *program,
                           const ndi_signature *signature) {
    ndi_print_walk_settings(out, program, signature);
    ndi_print(out, "#define ND_SPECIALISED 1\n#include \"ndk/entry/entry.cuh\"\n");
    if (has_ranges(program, signature)) ndi_print(out, "#include \"ndk/entry/parameter.cuh\"\n");
}

static void define_job(ndi_text *out, const ndi_signature *signature) {
    ndi_print(out, "struct nd_job {\n");
    for (int i = 0; i < signature->job->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        const char *name = signature->job->fields[i].name;
        if (slot->kind == NDI_SLOT_CONSTANT)
            ndi_print(out, "    static constexpr int %s = %d;\n", name, slot->value);
        else if (slot->kind == NDI_SLOT_VIEW)
            ndi_print(out, "    nd::view<nd_t%d, %d> %s;\n", i, slot->value, name);
        else
            ndi_print(out, "    const nd_t%d &%s;\n", i, name);
    }
    ndi_print(out, "};\n");
}

static void print_job(ndi_text *out, const ndi_job_form *job) {
    ndi_print(out, ", nd_job{");
    for (int i = 0; i < job->count; i++)
        if (job->fields[i].kind != NDI_SLOT_CONSTANT) ndi_print(out, "nd_a%d, ", i);
    ndi_print(out, "}");
}

/* Prints the call, with `probe` in place of argument `probed`. */
static void print_call(ndi_text *out, const caller *c, int probed, const char *probe) {
    ndi_print(out, "%s(nd_i", c->program->function);
    if (c->lead) ndi_print(out, ", %s", c->lead->name);
    const ndi_job_form *job = c->signature->job;
    if (job) print_job(out, job);
    for (int i = job ? job->count : c->signature->style->own_slots;
         i < c->signature->count - c->program->checked; i++) {
        if (i == probed)
            ndi_print(out, ", %s", probe);
        else
            ndi_print(out, ", nd_a%d", i);
    }
    ndi_print(out, ")");
}

/* C++ would truncate a float passed for an integer without a word. */
static void print_float_checks(ndi_text *out, const caller *c) {
    const ndi_program *program = c->program;
    const ndi_signature *signature = c->signature;
    for (int i = 0; i < signature->count && !program->built_in; i++) {
        const ndi_slot *slot = &signature->slots[i];
        if (!slot->type || slot->kind != NDI_SLOT_VALUE || slot->type->kind != NDI_FLOAT) continue;
        ndi_print(out, "    static_assert(!requires { ");
        print_call(out, c, i, "{nd_integer{}}");
        ndi_print(out, "; } || requires { ");
        print_call(out, c, i, "{nd_float{}}");
        ndi_print(out,
                  "; },\n        \"argument %d is floating, but its parameter is an integer\");\n",
                  i + 1 - signature->style->own_slots);
    }
}

void ndi_print_parameters(ndi_text *out, const ndi_signature *signature) {
    ndi_print(out, "nd::index<%d> nd_i", signature->rank);
    for (int i = 0; i < signature->count; i++) {
        if (signature->slots[i].kind == NDI_SLOT_VIEW)
            ndi_print(out, ", nd::view<nd_t%d, %d> nd_a%d", i, signature->slots[i].value, i);
        else
            ndi_print(out, ", nd_t%d nd_a%d", i, i);
    }
}

/* The `Call` of ndk/entry/parameter.cuh for one argument. */
static void print_trials(ndi_text *out, const caller *c, int probed) {
    ndi_print(out, "struct nd_trials%d {\n", probed);
    for (int bare = 0; bare < 2; bare++) {
        ndi_print(out, "    template <class nd_probe> static constexpr bool nd_takes%s = requires(",
                  bare ? "_bare" : "");
        ndi_print_parameters(out, c->signature);
        if (c->lead) ndi_print(out, ", %s %s", c->lead->type, c->lead->name);
        ndi_print(out, ") { ");
        print_call(out, c, probed, bare ? "nd_probe{}" : "{nd_probe{}}");
        ndi_print(out, "; };\n");
    }
    ndi_print(out, "};\n");
}

/* It would also wrap a number that is too large, so the host is told each parameter's range. */
static void print_ranges(ndi_text *out, const caller *c) {
    const ndi_program *program = c->program;
    const ndi_signature *signature = c->signature;
    for (int i = 0; i < signature->count; i++)
        if (may_not_fit(program, &signature->slots[i])) print_trials(out, c, i);
    ndi_print(out, "extern \"C\" { ND_FOR_HOST_ unsigned char nd_ranges[] = {");
    for (int i = 0; i < signature->count; i++) {
        if (may_not_fit(program, &signature->slots[i]))
            ndi_print(out, "nd::detail::range_for<nd_trials%d, nd_t%d>, ", i, i);
        else
            ndi_print(out, "NDK_AS_PASSED, ");
    }
    ndi_print(out, "}; }\n");
}

static void print_function(ndi_text *out, const caller *c) {
    const ndi_program *program = c->program;
    const ndi_signature *signature = c->signature;
    ndi_print(out, "template <class nd_integer = nd::detail::some_integer, class nd_float = "
                   "nd::detail::some_float>\nND_FN void nd_call(");
    ndi_print_parameters(out, signature);
    ndi_print(out, ") {\n    ");
    for (int i = 0; i < signature->count && program->checked; i++)
        if (signature->slots[i].kind == NDI_SLOT_VIEW)
            ndi_print(out, "nd_a%d.mode.watch(nd_a%d, nd_i);\n    ", i, signature->count - 1);
    if (c->lead) ndi_print(out, "%s\n    ", c->lead->statements);
    if (program->checked)
        ndi_print(out, "nd::detail::watch_divisions(nd_a%d, nd_i, [&] { ", signature->count - 1);
    print_call(out, c, -1, NULL);
    ndi_print(out, program->checked ? "; });\n" : ";\n");
    print_float_checks(out, c);
    ndi_print(out, "}\n");
}

static void print_lists(ndi_text *out, const ndi_signature *signature) {
    ndi_text parameters = {0}, unpacked = {0}, arguments = {0};
    for (int i = 0, arg = 1; i < signature->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        if (slot->kind == NDI_SLOT_VIEW) {
            ndi_print(&parameters, ", nd_t%d *%s nd_p%d, const nd::detail::shape<%d> nd_s%d", i,
                      slot->is_alone ? "__restrict__" : "", i, slot->value, i);
            ndi_print(&unpacked, ", *(nd_t%d **)nd_args[%d], *(nd::detail::shape<%d> *)nd_args[%d]",
                      i, arg, slot->value, arg + 1);
            ndi_print(
                &arguments,
                ", %s(nd::detail::bind<%d, %d, %d, %d, %d, ND_NARROW>((nd_t%d *)nd_p%d, nd_s%d%s))",
                ndi_is_flat(signature, slot) ? "nd_place" : "", slot->unit_axis, slot->zero_axes,
                slot->alignment, slot->components, slot->is_interleaved, i,
                slot->twin ? slot->twin - 1 : i, i, slot->covers ? ", nd_i, nd_clear_axis" : "");
            arg += 2;
        } else if (slot->kind != NDI_SLOT_CONSTANT) {
            ndi_print(&parameters, ", const nd_t%d nd_p%d", i, i);
            ndi_print(&unpacked, ", *(nd_t%d *)nd_args[%d]", i, arg++);
            ndi_print(&arguments, ", nd_p%d", i);
        } else {
            ndi_print(&arguments, ", nd_t%d{}", i);
        }
    }
    ndi_text *lists[] = {&parameters, &unpacked, &arguments};
    static const char *const names[] = {"ND_PARAMETERS", "ND_UNPACKED", "ND_ARGUMENTS"};
    for (int i = 0; i < 3; i++) {
        ndi_print(out, "#define %s %s\n", names[i], lists[i]->data ? lists[i]->data : "");
        out->failed |= lists[i]->failed;
        ndi_text_free(lists[i]);
    }
}

/* Stores to members of a wide struct cannot be vectors, and a CPU loop is slower for trying. */
static bool suits_vectors(const ndi_signature *signature) {
    for (int i = 0; i < signature->count; i++) {
        const ndi_slot *slot = &signature->slots[i];
        if (slot->type && slot->type->kind == NDI_STRUCT && slot->type->size > 16 &&
            slot->kind == NDI_SLOT_VIEW && !slot->is_const)
            return false;
    }
    return true;
}

void ndi_print_caller(ndi_text *out, const ndi_program *program, const ndi_signature *signature,
                      const ndi_lead *lead) {
    const caller c = {program, signature, lead};
    if (signature->job) define_job(out, signature);
    print_function(out, &c);
    if (has_ranges(program, signature)) print_ranges(out, &c);
    ndi_print_macros(out, program, signature);
}

void ndi_print_macros(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    print_lists(out, signature);
    ndi_print(out, "#define ND_INDEX_MASK %d\n",
              signature->has_int_index ? NDI_SMALL_INDEX - 1 : -1);
    ndi_print(out, "#define ND_IN_VECTORS %s\n", suits_vectors(signature) ? "true" : "false");
    ndi_print(
        out,
        "#define ND_RANK %d\n#define ND_FAST_AXIS %d\n#define ND_NARROW %s\n#define ND_ENTRY %s\n",
        signature->rank, signature->fast_axis, signature->narrow ? "true" : "false",
        ndi_entry_name(program, "kernel").text);
}

nd_status ndi_find_caller(const ndi_program *program, ndi_variant *variant) {
    const int count = variant->signature.count;
    nd_status status = ndi_find_entry(program, variant, NDI_MAIN_ENTRY, "kernel");
    if (status || !has_ranges(program, &variant->signature)) return status;
    status = ndi_read_parameters(variant, "nd_ranges", count);
    for (int i = 0; i < count; i++) variant->narrows |= variant->parameters[i] >= NDK_AS_BOOL;
    return status;
}
