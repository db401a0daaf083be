#include "grad/source/guard.h"

#include "core/rare_math.h"
#include "grad/source/words.h"

/* What a float and a class answer differently. */
#define TRAITS                                                                                     \
    " numeric_limits floating_point is_floating_point is_arithmetic is_scalar is_fundamental "     \
    "is_compound is_class is_signed is_pod is_trivial is_trivially_copyable is_standard_layout "   \
    "alignment_of "

typedef struct guard {
    const char *text, *printed;
    ndi_text *out;
    const char *in_std;    /* The latest name that follows `std::`. */
    const char *trait_end; /* The `>` of the trait that is open. */
    bool opens_std;
    bool is_namespace; /* The next brace is one's. */
    int depth;         /* In other braces and in brackets. */
} guard;

static bool is_trait(const guard *own, ndi_token name) {
    if (name.length > 2 && ndi_starts(name.text + name.length - 2, "_v")) name.length -= 2;
    return (name.text == own->in_std || own->opens_std) && is(name, TRAITS);
}

/* The `>` that closes a `<`, which may be half of a token; or NULL. */
static const char *end_of_angle(ndi_token at) {
    for (int depth = 0; at.kind && !is(at, " ; ) ] } "); at = ndi_past_brackets(at)) {
        depth += is(at, " < ");
        for (size_t k = 0; at.kind == NDI_SYMBOL && at.text[k] == '>' && k < at.length; k++)
            if (--depth == 0) return at.text + k;
    }
    return NULL;
}

static bool is_named_again(const char *text, ndi_token name) {
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at))
        if (at.text != name.text && ndi_same_token(at, name)) return true;
    return false;
}

/* Whether a declaration starts here, of a variable that is used and can be changed. */
static bool starts_variable(const char *text, ndi_token at) {
    const ndi_token third = ndi_next_token(ndi_next_token(at));
    if (is(at, " struct ") && third.kind == NDI_NAME && is(ndi_next_token(third), " ; = [ "))
        at = ndi_next_token(at);
    const ndi_token first = at;
    ndi_token name = at;
    for (int angles = 0; at.kind && (angles > 0 || !is(at, " ( = ; { [ , } # "));
         name = at, at = ndi_next_token(at)) {
        if (is(at, " const constexpr typedef using struct class enum union template namespace "
                   "operator concept __launch_bounds__ __align__ alignas "))
            return false;
        angles += is(at, " < ") - is(at, " > ") - 2 * is(at, " >> ");
    }
    if (name.kind != NDI_NAME || first.kind != NDI_NAME || name.text == first.text ||
        is(at, " } # ") || (is(at, " ( ") && ndi_next_token(at).kind != NDI_LITERAL))
        return false;
    return is(at, " , ") || is_named_again(text, name);
}

/* Whether the text defines a function that has the name of one on active numbers. Those of nd's
 * that are called norm take no numbers. */
static bool is_taken_over(const char *text, ndi_token name) {
    ndi_token stem = name, last = {.text = ""};
    stem.length -= name.text[name.length - 1] == 'f';
    if (!(is(name, NDI_RARE_MATH) || is(stem, NDI_RARE_MATH)) || is(name, " norm ")) return false;
    for (ndi_token at = ndi_first_token(text); at.kind; last = at, at = ndi_next_token(at))
        if (ndi_same_token(at, name) && last.kind == NDI_NAME && is(ndi_next_token(at), " ( ") &&
            !is(last, " return else do define not and or "))
            return true;
    return false;
}

static void insert(guard *own, const char *at, const char *words) {
    ndi_append(own->out, own->printed, (size_t)(at - own->printed));
    ndi_print(own->out, "%s", words);
    own->printed = at;
}

static void guard_trait(guard *own, ndi_token at) {
    const ndi_token next = ndi_next_token(at);
    if (is(at, " std ") && is(next, " :: ")) own->in_std = ndi_next_token(next).text;
    own->opens_std |= is(at, " std ") && is(next, " ; ");
    if (own->trait_end && own->trait_end < at.text + at.length) {
        insert(own, own->trait_end, "> ");
        own->trait_end = NULL;
    }
    if (!is_trait(own, at)) return;
    const char *end = is(next, " < ") && !own->trait_end ? end_of_angle(next) : NULL;
    insert(own, end ? next.text + 1 : at.text, end ? "nd_stood_for<" : "no_gradient_through_");
    if (end) own->trait_end = end;
}

static void guard_variable(guard *own, ndi_token last, ndi_token at) {
    const bool may_start = own->depth == 0
                               ? !last.kind || is(last, " ; { } ")
                               : is(at, " static thread_local ") && is(last, " ; { } : ");
    if (may_start && !own->trait_end && starts_variable(own->text, at))
        insert(own, at.text, "const ");
    own->is_namespace |= own->depth == 0 && (is(at, " namespace ") || *at.text == '"');
    if (is(at, " ( [ ") || (is(at, " { ") && !own->is_namespace)) own->depth++;
    if (is(at, " ) ] } ") && own->depth > 0) own->depth--;
    own->is_namespace &= !is(at, " ; { ( ");
}

void ndi_guard(const char *text, ndi_text *out) {
    guard own = {.text = text, .printed = text, .out = out};
    const char *directive_end = text;
    ndi_token last = {.text = ""};
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at)) {
        if (*at.text == '#' && at.text >= directive_end) directive_end = ndi_end_of_directive(at);
        guard_trait(&own, at);
        if (at.text >= directive_end) guard_variable(&own, last, at), last = at;
        if (is_taken_over(text, at)) insert(&own, at.text, "nd_own_");
    }
    ndi_print(out, "%s", own.printed);
}
