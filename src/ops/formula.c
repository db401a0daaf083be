#include "ops/formula.h"

#include "core/error.h"
#include "core/handle.h"
#include "core/hash.h"
#include "core/lock.h"
#include "core/number.h"
#include "core/tokens.h"
#include "jit/kernel.h"
#include "ops/rewrite.h"

#include <ndk/parts/position.cuh>

/* The widest kinds of number in the operands that are not plain numbers. */
typedef struct precision {
    bool has_single, has_double;
    const nd_type *integer;
} precision;

static void note_type(precision *seen, const nd_type *type) {
    type = ndi_innermost(type);
    for (int i = 0; i < type->member_count; i++) note_type(seen, type->members[i].type);
    if (type->kind == NDI_FLOAT || type->kind == NDI_COMPLEX)
        *(type->alignment == 8 ? &seen->has_double : &seen->has_single) = true;
    if (!ndi_is_integer(type)) return;
    if (type->size < 4) type = nd_i32;
    if (!seen->integer || type->size > seen->integer->size ||
        (type->size == seen->integer->size && type->kind == NDI_SIGNED))
        seen->integer = type;
}

static bool fits(long double value, const nd_type *integer) {
    return value >= ndi_least_of(integer) && value <= ndi_greatest_of(integer);
}

/* A number is weak, as in NumPy 2. An integer that the data's type cannot hold keeps 64 bits. */
static nd_status weaken(nd_arg *number, const precision *seen) {
    const ndi_number value = ndi_number_load(number->type, number->as.bytes);
    const bool single = seen->has_single && !seen->has_double;
    if (number->type->kind == NDI_FLOAT) number->type = single ? nd_f32 : nd_f64;
    if (number->type->kind == NDI_COMPLEX) number->type = single ? nd_c64 : nd_c128;
    if (ndi_is_integer(number->type))
        number->type = seen->integer && fits(value.real, seen->integer) ? seen->integer
                       : fits(value.real, nd_i64)                       ? nd_i64
                                                                        : nd_u64;
    if (number->type != nd_f32) return ndi_number_store(number->type, value, number->as.bytes);
    float rounded = (float)value.real; /* It may become infinite, as it would in the expression. */
    memcpy(number->as.bytes, &rounded, sizeof rounded);
    return ND_OK;
}

static nd_status make_formula(const char *text, const ndi_arguments *opened, ndi_formula *formula) {
    if (!text || !text[strspn(text, " \t\r\n")])
        return ndi_fail(ND_ERR_ARGUMENT, "the expression is %s", text ? "empty" : "NULL");
    if (opened->count > NDI_MAX_OPERANDS)
        return ndi_fail(ND_ERR_ARGUMENT, "there are %d operands (want at most %d, named a to z)",
                        opened->count, NDI_MAX_OPERANDS);
    formula->text = text;
    formula->count = opened->count;
    formula->view_count = formula->position_rank = 0;
    precision seen = {0};
    for (int i = 0; i < opened->count; i++) {
        const nd_arg *arg = &opened->args[i];
        formula->values[i] = *arg;
        if (arg->kind == ND_ARG_VIEW)
            formula->views[formula->view_count++] = ndi_reading(&opened->views[i]);
        if (arg->kind == ND_ARG_VIEW) note_type(&seen, arg->as.view.type);
        if (arg->kind == ND_ARG_VALUE) note_type(&seen, arg->type);
    }
    nd_status status = ND_OK;
    for (int i = 0; i < opened->count && !status; i++)
        if (formula->values[i].kind == ND_ARG_SCALAR) status = weaken(&formula->values[i], &seen);
    return status;
}

nd_status ndi_open_formula(const nd_view *to, const char *text, int count, const nd_arg *args,
                           ndi_arguments *opened, ndi_formula *formula) {
    const nd_status status = ndi_open_operands(to, count, args, opened);
    return status ? status : make_formula(text, opened, formula);
}

void ndi_formula_of(const ndi_operand *from, ndi_formula *formula) {
    formula->text = "a";
    formula->count = formula->view_count = 1;
    formula->position_rank = 0;
    formula->values[0].kind = ND_ARG_VIEW;
    formula->views[0] = ndi_reading(from);
}

/* A member of that name is another matter. */
static bool uses_position(const char *text) {
    if (!strstr(text, "position")) return false;
    bool is_member = false;
    for (ndi_token at = ndi_first_token(text); at.kind != NDI_END; at = ndi_next_token(at)) {
        if (!is_member && ndi_token_in(at, " position ")) return true;
        is_member = ndi_token_in(at, " . -> :: ");
    }
    return false;
}

/* No stride is the size of an element, so no plan takes such a view for a dense one. */
static nd_status add_position(ndi_formula *formula, int rank, const int64_t *dim) {
    static const nd_type coordinate = {.kind = NDI_SIGNED,
                                       .size = sizeof(int64_t),
                                       .alignment = 1,
                                       .name = "position",
                                       .spelling = "nd::ops::coordinate"};
    if (formula->count + rank > NDI_MAX_OPERANDS)
        return ndi_fail(ND_ERR_ARGUMENT,
                        "there are %d operands, and `position` counts as %d more (want at most %d)",
                        formula->count, rank, NDI_MAX_OPERANDS);
    for (int axis = 0; axis < rank; axis++) {
        ndi_operand *view = &formula->views[formula->view_count++];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only counted from.
        *view = (ndi_operand){{(char *)NDK_POSITION_ZERO, coordinate.size, rank, {0}, {0}},
                              .type = &coordinate};
        memcpy(view->layout.dim, dim, (size_t)rank * sizeof *dim);
        view->layout.stride[axis] = 1;
        formula->values[formula->count++].kind = ND_ARG_VIEW;
    }
    formula->position_rank = rank;
    return ND_OK;
}

nd_status ndi_stretch_formula(ndi_formula *formula, int rank, const int64_t *dim) {
    for (int i = 0, view = 0; i < formula->count; i++) {
        if (formula->values[i].kind != ND_ARG_VIEW) continue;
        ndi_layout *layout = &formula->views[view++].layout;
        if (!ndi_stretch(layout, rank, dim))
            return ndi_fail(ND_ERR_EXTENT,
                            "operand %c has extent %s, which does not broadcast to %s", 'a' + i,
                            NDI_SHOW(*layout), ndi_show(rank, dim).text);
    }
    return uses_position(formula->text) ? add_position(formula, rank, dim) : ND_OK;
}

static void print_parameters(const ndi_formula *formula, ndi_text *out) {
    const int named = formula->count - formula->position_rank;
    for (int i = 0; i < formula->count; i++)
        ndi_print(out, "%sconst auto &%s%c", i ? ", " : "", i < named ? "" : "nd_", 'a' + i);
    ndi_print(out, ") const {\n");
    if (!uses_position(formula->text)) return;
    ndi_print(out, "[[maybe_unused]] const index<%d> position{", formula->position_rank);
    for (int i = named; i < formula->count; i++)
        ndi_print(out, "%snd_%c.value", i > named ? ", " : "", 'a' + i);
    ndi_print(out, "};\n");
}

static nd_status create_program(const ndi_formula *formula, const char *header,
                                const char *function, uint64_t *handle) {
    ndi_text source = {0}, name = {0}, title = {0};
    ndi_print(&source,
              "#include \"ndk/%s\"\nnamespace nd::expression {\nstruct formula : names {\n"
              "static constexpr bool is_plain = %s;\nND_FN auto operator()(",
              header, ndi_is_plain(formula) ? "true" : "false");
    print_parameters(formula, &source);
    ndi_print(&source, "return (\n#line 1 \"<expression>\"\n");
    ndi_rewrite_expression(formula->text, &source);
    ndi_print(&source,
              "\n); }\n};\n}\n#line 1 \"<ndcuda>\"\n"
              "namespace nd_with_formula {\nND_FN void %s(const auto &...all) { "
              "nd::ops::%s(nd::expression::formula{}, all...); }\n}",
              function, function);
    ndi_print(&name, "nd_with_formula::%s", function);
    ndi_print(&title, "the expression \"%.200s\"", formula->text);
    nd_status status = source.failed || name.failed || title.failed
                           ? ndi_out_of_memory()
                           : ndi_create_built_in(source.data, title.data, name.data, handle);
    ndi_text_free(&source);
    ndi_text_free(&name);
    ndi_text_free(&title);
    return status;
}

/* The programs of recent formulas. There is a bound, because a program may build its texts. */
nd_status ndi_acquire_formula(const ndi_formula *formula, const char *header, const char *function,
                              uint64_t *handle, ndi_program **program) {
    enum { SETS = 127, WAYS = 8 };
    static struct entry {
        ndi_hash key;
        uint64_t handle;
    } table[SETS][WAYS]; /* Most recently used first. */
    const unsigned counts = (unsigned)(formula->count * (ND_MAX_RANK + 1) + formula->position_rank);
    ndi_hash key = ndi_hash_text(ndi_hash_text(NDI_HASH_START + counts, function), formula->text);
    struct entry *set = table[(uint64_t)key % SETS];
    uint64_t evicted = 0;
    int way = 0;

    ndi_lock(NDI_LOCK_PROGRAMS);
    while (way < WAYS - 1 && set[way].key != key) way++;
    *handle = set[way].handle;
    nd_status status =
        set[way].key == key ? ND_OK : create_program(formula, header, function, handle);
    if (!status) {
        if (set[way].key != key) evicted = set[way].handle;
        memmove(set + 1, set, (size_t)way * sizeof *set);
        set[0] = (struct entry){key, *handle};
        *program = ndi_handle_acquire(*handle);
    }
    ndi_unlock(NDI_LOCK_PROGRAMS);
    ndi_handle_retire(evicted);
    return status;
}

nd_status ndi_run_formula(const ndi_formula *formula, const char *header, const char *function,
                          ndi_job job, ndi_queue *queue, int rank, const int64_t *dim) {
    ndi_call call;
    nd_status status = ndi_start_job(&call, job);
    if (status) return status;
    for (int i = 0, view = 0; i < formula->count; i++)
        ndi_pass_argument(&call, &formula->values[i],
                          formula->values[i].kind == ND_ARG_VIEW ? &formula->views[view++] : NULL);
    uint64_t handle = 0;
    ndi_program *program = NULL;
    status = ndi_acquire_formula(formula, header, function, &handle, &program);
    if (status) return status;
    status = ndi_run(program, &call, queue, &(ndi_shape){.rank = rank, .dim = dim});
    ndi_handle_release(handle);
    return status;
}
