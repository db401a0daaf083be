#include "bundle/stored_call.h"

#include "core/grid_type.h"
#include "core/view.h"

#include <ctype.h>

enum {
    GROUP_BITS = 52
}; /* Each group of views has so much address space, and starts in its middle. */

static uintptr_t start_of_group(uintptr_t group) {
    return group << GROUP_BITS | (uintptr_t)1 << (GROUP_BITS - 1);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is ever read there.
static char *made_up(uintptr_t address) { return (char *)address; }

static void get_numbers(ndi_wire *in, int *rank, int64_t *numbers) {
    *rank = ndi_get_within(in, 0, ND_MAX_RANK);
    for (int axis = 0; axis < *rank; axis++) numbers[axis] = ndi_get_number(in);
}

static bool is_sound(const nd_view *view) {
    const ndi_layout layout = ndi_layout_of(view);
    return !ndi_check_extent(&view->extent, layout.size) && ndi_count(&layout) > 0 &&
           ndi_span_of(&layout, &(ndi_span){0});
}

static void get_view(ndi_wire *in, const nd_type *type, nd_view *view) {
    const int group = ndi_get_within(in, 0, NDI_MAX_NOTED - 1);
    view->type = type;
    view->data_ = made_up(start_of_group((uintptr_t)group + 1) + (uintptr_t)ndi_get_number(in));
    view->flags_ = ndi_get_within(in, 0, 1) ? NDI_CONST : 0;
    get_numbers(in, &view->extent.rank, view->extent.dim);
    for (int axis = view->extent.rank - 1; axis >= 0; axis--)
        view->stride[axis] = ndi_get_number(in);
    in->failed = in->failed || !type || !is_sound(view);
}

static void get_arg(ndi_wire *in, nd_arg *arg) {
    static _Alignas(64) char zeros[16384]; /* The most that a call takes in values. */
    memset(arg, 0, sizeof *arg);
    arg->kind = (nd_arg_kind)ndi_get_within(in, ND_ARG_VIEW, ND_ARG_POINTER);
    arg->type = ndi_get_type(in);
    if (arg->kind == ND_ARG_VIEW) get_view(in, arg->type, &arg->as.view);
    if (arg->kind == ND_ARG_VALUE) arg->as.element = zeros, in->failed |= !arg->type;
    if (arg->kind == ND_ARG_INDEX) get_numbers(in, &arg->as.index.rank, arg->as.index.at);
    if (arg->kind == ND_ARG_EXTENT) get_numbers(in, &arg->as.extent.rank, arg->as.extent.dim);
    if (arg->kind != ND_ARG_SCALAR) return;
    const ndi_wire bytes = ndi_get_bytes(in);
    in->failed |= !arg->type || bytes.size > sizeof arg->as.bytes;
    if (!in->failed) memcpy(arg->as.bytes, bytes.data, bytes.size);
}

bool ndi_decode_call(ndi_wire bytes, ndi_stored_call *call) {
    call->name = ndi_get_string(&bytes);
    call->text = ndi_get_string(&bytes);
    call->count = ndi_get_within(&bytes, 0, NDI_MAX_NOTED);
    for (int i = 0; i < call->count && !bytes.failed; i++) get_arg(&bytes, &call->args[i]);
    return !bytes.failed && bytes.size == 0;
}

/* ---- Enlarging */

enum { SHORT_AXIS = 16, LARGE = 1 << 24, FARTHEST_BITS = GROUP_BITS - 6 };

static nd_extent *extent_of(nd_arg *arg) {
    static nd_extent none;
    return arg->kind == ND_ARG_VIEW     ? &arg->as.view.extent
           : arg->kind == ND_ARG_EXTENT ? &arg->as.extent
                                        : &none;
}

/* Axes from `least` up are long. */
static double most_items(ndi_stored_call *call, int64_t least, int64_t factor) {
    double most = 0;
    for (int i = 0; i < call->count; i++) {
        const nd_extent *extent = extent_of(&call->args[i]);
        double items = 1;
        for (int axis = 0; axis < extent->rank; axis++)
            items *= (double)extent->dim[axis] * (extent->dim[axis] >= least ? (double)factor : 1);
        most = items > most ? items : most;
    }
    return most;
}

/* A stride grows with each long axis inside it, and so does the distance between two views. */
static bool spread(nd_view *view, int64_t least, int64_t factor) {
    const nd_view seen = *view;
    bool fits = true;
    for (int axis = 0; axis < seen.extent.rank; axis++)
        for (int inner = 0; inner < seen.extent.rank && fits; inner++)
            if (seen.extent.dim[inner] >= least && seen.stride[inner] != 0 &&
                ndi_abs(seen.stride[inner]) < ndi_abs(seen.stride[axis]))
                fits = !__builtin_mul_overflow(view->stride[axis], factor, &view->stride[axis]);
    const uintptr_t start = start_of_group((uintptr_t)seen.data_ >> GROUP_BITS),
                    offset = (uintptr_t)seen.data_ - start;
    if (offset > (uintptr_t)(SHORT_AXIS * seen.type->size) &&
        offset < ((uintptr_t)1 << FARTHEST_BITS) / (uintptr_t)factor)
        view->data_ = made_up(start + offset * (uintptr_t)factor);
    return fits;
}

bool ndi_enlarge_call(ndi_stored_call *call) {
    int64_t longest = 1, factor = 1;
    for (int i = 0; i < call->count; i++) {
        const nd_extent *extent = extent_of(&call->args[i]);
        for (int axis = 0; axis < extent->rank; axis++)
            longest = ndi_max(longest, extent->dim[axis]);
    }
    const int64_t least = ndi_min(longest, SHORT_AXIS + 1);
    if (longest == 1 || most_items(call, least, 1) >= LARGE) return false;
    /* An odd factor keeps each alignment. */
    while (most_items(call, least, factor) < LARGE) factor = (factor + factor / 4 + 2) | 1;
    bool fits = true;
    for (nd_arg *arg = call->args; arg < call->args + call->count && fits; arg++) {
        nd_extent *extent = extent_of(arg);
        if (arg->kind == ND_ARG_VIEW) fits = spread(&arg->as.view, least, factor);
        for (int axis = 0; axis < extent->rank; axis++)
            if (extent->dim[axis] >= least) extent->dim[axis] *= factor;
        if (arg->kind == ND_ARG_VIEW && fits) fits = is_sound(&arg->as.view);
    }
    return fits;
}

/* ---- Text */

static void print_arg(const nd_arg *arg, ndi_text *out) {
    if (arg->kind == ND_ARG_VIEW && !ndi_is_grid(arg->type))
        ndi_print(out, "view<%s, %d>", arg->type->name, arg->as.view.extent.rank);
    else if (arg->kind == ND_ARG_INDEX || arg->kind == ND_ARG_EXTENT)
        ndi_print(out, "index<%d>",
                  arg->kind == ND_ARG_INDEX ? arg->as.index.rank : arg->as.extent.rank);
    else
        ndi_print(out, "%s%s", arg->type ? arg->type->name : "void",
                  arg->kind == ND_ARG_POINTER ? " *" : "");
}

/* The second argument of some operations says what they do. */
static const char *choice_of(const ndi_stored_call *call) {
    static const char *const ops[] = {"ND_SUM",    "ND_PRODUCT",  "ND_MIN",    "ND_MAX",
                                      "ND_ARGMIN", "ND_ARGMAX",   "ND_ANY",    "ND_ALL",
                                      "ND_MEAN",   "ND_VARIANCE", "ND_L2_NORM"},
                             *const draws[] = {"ND_UNIFORM", "ND_NORMAL", "ND_INTEGERS", "ND_BITS"};
    _Static_assert(sizeof ops / sizeof *ops == ND_L2_NORM + 1, "a name for each");
    unsigned number = 0;
    memcpy(&number, call->args[1].as.bytes, sizeof number);
    if (strstr(call->name, "reduce") || strstr(call->name, "scan"))
        return number <= ND_L2_NORM ? ops[number] : NULL;
    return strstr(call->name, "random") && number <= ND_BITS ? draws[number] : NULL;
}

void ndi_print_call(const ndi_stored_call *call, bool has_kernel, ndi_text *out) {
    enum { MOST_SHOWN = 60 };
    const size_t start = out->size;
    size_t shown = strnlen(call->text, MOST_SHOWN);
    while ((call->text[shown] & 0xc0) == 0x80 && shown > 0) shown--; /* Whole letters of UTF-8. */
    if (has_kernel)
        ndi_print(out, "%s%s", strcmp(call->name, "variable") == 0 ? "variable " : "", call->text);
    else
        ndi_print(out, "nd_%s", call->name);
    if (!has_kernel && shown)
        ndi_print(out, " \"%.*s%s\"", (int)shown, call->text, call->text[shown] ? "..." : "");
    ndi_print(out, "(");
    for (int i = 0; i < call->count; i++) {
        ndi_print(out, "%s", i ? ", " : "");
        if (i == 1 && choice_of(call))
            ndi_print(out, "%s", choice_of(call));
        else
            print_arg(&call->args[i], out);
    }
    ndi_print(out, ")");
    for (size_t i = start; i < out->size; i++)
        if (iscntrl((unsigned char)out->data[i])) out->data[i] = ' ';
}
