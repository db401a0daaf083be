#include "grad/source/rewrite.h"

#include "grad/source/binding.h"
#include "grad/source/words.h"

#include <ctype.h>
#include <strings.h>

#define PREFIXED                                                                                   \
    " float double float2 float3 float4 double2 double3 double4 make_float2 make_float3 "          \
    "make_float4 make_double2 make_double3 make_double4 printf" NDI_ATOMICS
#define FLOATS " INFINITY NAN HUGE_VALF FLT_MAX FLT_MIN FLT_EPSILON "
#define DOUBLES                                                                                    \
    " HUGE_VAL DBL_MAX DBL_MIN DBL_EPSILON M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 "  \
    "M_1_PI M_2_PI M_SQRT2 M_SQRT1_2 "
#define REFUSED                                                                                    \
    " reinterpret_cast union memcpy memmove memset __builtin_memcpy __builtin_memset bit_cast "    \
    "__builtin_bit_cast asm __asm __asm__ threadIdx blockIdx gridDim clock clock64 __shared__ "    \
    "typeid "

enum { DEEPEST = 256 }; /* As deep as compilers let brackets nest. */

/* The inside of a pair of brackets. */
typedef struct level {
    size_t start;      /* In the output: where an assignment may be put before a `?:`, or 0. */
    bool is_list;      /* Its commas part expressions. */
    bool is_routed;    /* That assignment is there. */
    bool is_place;     /* What starts there may be assigned to, or have a reference bound to it. */
    bool is_constant;  /* Until the next semicolon, no assignment may stand. */
    int angles, asked; /* Each `<` that is open, and each `?` that lacks its `:`. */
} level;

typedef struct rewriter {
    ndi_text *out;
    ndi_binder binder;
    int depth;
    level levels[DEEPEST];
} rewriter;

static bool is_floating(ndi_token token) {
    if (token.kind != NDI_LITERAL || !(isdigit((unsigned char)*token.text) || *token.text == '.'))
        return false;
    return strcspn(token.text, strncasecmp(token.text, "0x", 2) ? ".eE" : "pP") < token.length;
}

/* The size of an integer, of a pack, and of an array over that of an element are as they were. */
static bool is_safe_size(ndi_token last, ndi_token size) {
    const ndi_token open = ndi_next_token(size), after = ndi_past_brackets(open);
    return is(open, " ... ") || is(ndi_next_token(open), NDI_INTEGERS) ||
           (is(after, " / ") && is(ndi_next_token(after), " sizeof ")) ||
           (is(last, " / ") && !is(ndi_next_token(open), " float double "));
}

/* `at` follows an opening bracket. */
static bool is_pointer_cast(ndi_token at) {
    while (at.kind == NDI_NAME || at.kind == NDI_LITERAL || is(at, " :: < > >> , "))
        at = ndi_next_token(at);
    if (!is(at, " * & ") || !is(ndi_next_token(at), " ) ")) return false;
    at = ndi_next_token(ndi_next_token(at));
    return is(at, " & ( ") || (at.kind == NDI_NAME && !is(at, " const noexcept requires "));
}

/* What about the token has no derivative, or NULL. "" stands for the token itself. */
static const char *obstacle_in(ndi_token last, ndi_token at) {
    const ndi_token next = ndi_next_token(at);
    if (is(at, " ( ") && is_pointer_cast(next)) return "a_pointer_cast";
    const bool is_cudas_atomic = at.length > 6 && ndi_starts(at.text, "atomic") &&
                                 isupper((unsigned char)at.text[6]) && !is(at, " atomicAdd ");
    const bool asks_of_a_type = ndi_starts(at.text, "__is_") && !is(at, " __is_same __is_same_as ");
    return is(at, REFUSED) || is_cudas_atomic || asks_of_a_type ||
                   (is(at, " sizeof alignof __alignof__ ") && !is_safe_size(last, at)) ||
                   (is(at, " stride ") && is(last, " . ") && is(next, " ( "))
               ? ""
               : NULL;
}

static bool is_small(ndi_token number) {
    return isdigit((unsigned char)*number.text) && strtol(number.text, NULL, 0) <= 8;
}

/* Whether the text defines or assigns the name, and only ever as a small number. */
static bool names_a_small(const char *text, ndi_token name) {
    bool is_set = false;
    ndi_token last = {.text = ""};
    for (ndi_token at = ndi_first_token(text); at.kind; last = at, at = ndi_next_token(at)) {
        if (at.length != name.length || memcmp(at.text, name.text, at.length) != 0) continue;
        const ndi_token next = ndi_next_token(at);
        if (!is(last, " define ") && !is(next, " = ")) continue;
        const ndi_token value = is(next, " = ") ? ndi_next_token(next) : next;
        if (!is_small(value) || is(ndi_next_token(value), " * + << ")) return false;
        is_set = true;
    }
    return is_set;
}

/* Whether a `for` has no pragma, and counts up to at most 8. */
static bool is_short_loop(const char *text, ndi_token last, ndi_token at) {
    if (!is(at, " for ") || !is(last, " ; { } ) else ")) return false;
    const ndi_token end = ndi_past_brackets(ndi_next_token(at));
    while (at.text < end.text && !is(at, " ; ")) at = ndi_next_token(at);
    const ndi_token sign = ndi_next_token(ndi_next_token(at)), bound = ndi_next_token(sign);
    return bound.text < end.text && is(sign, " < <= ") && is(ndi_next_token(bound), " ; && ") &&
           (bound.kind == NDI_NAME ? names_a_small(text, bound) : is_small(bound));
}

static void print_token(ndi_text *out, ndi_token last, ndi_token at) {
    const int length = (int)at.length;
    const char *obstacle = obstacle_in(last, at);
    const bool is_pasted = is(last, " # ") || is(ndi_next_token(at), " # ");
    const bool is_float = is_floating(at) && (at.text[length - 1] | 32) == 'f';
    if (obstacle)
        ndi_print(out,
                  *obstacle ? " no_gradient_through_%s + %.*s" : " no_gradient_through_%s%.*s ",
                  obstacle, length, at.text);
    else if (is(at, PREFIXED))
        ndi_print(out, "nd_%.*s", length, at.text);
    else if (is(at, " atomicAdd "))
        ndi_print(out, "nd_atomic_add");
    else if (ndi_starts(at.text, "nd_type_") || ndi_starts(at.text, "nd_struct_"))
        ndi_print(out, "%.*s_active", length, at.text);
    else if ((is_floating(at) && !(is_pasted && at.before == at.text)) || is(at, FLOATS DOUBLES))
        ndi_print(out, " nd_%s(%.*s)", is_float || is(at, FLOATS) ? "float" : "double", length,
                  at.text);
    else
        ndi_append(out, at.text, at.length);
}

static void insert(ndi_text *out, size_t at, const char *words) {
    const size_t length = strlen(words);
    ndi_append(out, words, length);
    if (out->failed) return;
    memmove(out->data + at + length, out->data + at, out->size - length - at);
    memcpy(out->data + at, words, length); // NOLINT(bugprone-not-null-terminated-result)
}

static void start_expression(const rewriter *r, level *own, bool is_place) {
    if (own->asked == 0 && !own->is_constant)
        *own = (level){.start = r->out->size, .is_list = own->is_list, .is_place = is_place};
}

static void start_arm(const rewriter *r, const level *own) {
    if (own->is_routed) ndi_print(r->out, " nd_to_arm<%d>{} = ", own->is_place);
}

static bool is_assigned(ndi_token last, ndi_token open) {
    return is(open, " ( ") && (last.kind != NDI_NAME || is(last, " else do return ")) &&
           (is(last, " ++ -- & ") || is(ndi_past_brackets(open), " = += -= *= /= ++ -- "));
}

/* Follows a token that has just been printed. */
static void route_arms(rewriter *r, ndi_token last, ndi_token at) {
    level *own = &r->levels[r->depth];
    const bool is_place = ndi_may_bind_after(&r->binder, last, at) || is_assigned(last, at);
    own->angles += is(at, " < ") - (own->angles > 0 && is(at, " > >> "));
    if (is(at, " ( [ { ") && r->depth < DEEPEST - 1) {
        const bool is_list =
            is(at, " ( ") || (is(at, " { ") && !is(last, " else do const mutable noexcept ") &&
                              (last.kind == NDI_NAME || is(last, " > >> = ( , { ] ")));
        r->levels[++r->depth] = (level){.start = is_list && !own->is_constant ? r->out->size : 0,
                                        .is_list = is_list,
                                        .is_place = is_place,
                                        .is_constant = own->is_constant};
    } else if (is(at, " ) ] } ") && r->depth > 0) {
        r->depth--;
    } else if (is(at, " ; using enum case ")) {
        *own = (level){.is_constant = is(at, " using enum ")};
    } else if (is(at, " = += -= *= /= return ") ||
               (is(at, " , ") && own->is_list && !own->angles)) {
        start_expression(r, own, is_place);
    } else if (is(at, " ? ") && !is(ndi_next_token(at), " : ")) {
        if (own->start && !own->is_routed)
            insert(r->out, own->start,
                   own->is_place ? " nd_from_arm<1>{} = " : " nd_from_arm<0>{} = ");
        own->is_routed = own->start, own->asked++;
        start_arm(r, own);
    } else if (is(at, " : ") && own->asked > 0) {
        own->asked--;
        start_arm(r, own);
    }
}

static const char *rewrite(rewriter *r, const char *from, const char *end);

/* A macro's name and parameters stay, and other directives stay whole. */
static const char *rewrite_directive(rewriter *r, ndi_token hash) {
    const char *end = ndi_end_of_directive(hash), *kept = end;
    const ndi_token word = ndi_next_token(hash), name = ndi_next_token(word);
    if (is(word, " define ") && name.text < end) {
        kept = name.text + name.length;
        if (*kept == '(') kept += strcspn(kept, ")\n") + 1;
    }
    if (kept > end) kept = end;
    ndi_append(r->out, hash.text, (size_t)(kept - hash.text));
    if (kept == end || r->depth >= DEEPEST - 1) return kept;
    const int depth = r->depth++;
    r->levels[r->depth] = (level){0};
    kept = rewrite(r, kept, end);
    r->depth = depth;
    return kept;
}

/* Returns where it has stopped. Only a macro has an `end`. */
static const char *rewrite(rewriter *r, const char *from, const char *end) {
    ndi_token last = {.text = ""};
    for (ndi_token at = ndi_first_token(from); at.kind && (!end || at.text < end);
         last = at, at = ndi_first_token(from)) {
        ndi_append(r->out, at.before, (size_t)(at.text - at.before));
        from = at.text + at.length;
        ndi_follow_bindings(&r->binder, last, at);
        if (!end && *at.text == '#') {
            from = rewrite_directive(r, at);
            r->levels[r->depth].start *= r->levels[r->depth].is_routed;
            continue;
        }
        if (is_short_loop(r->binder.text, last, at)) ndi_print(r->out, "ND_SHORT_LOOP ");
        print_token(r->out, last, at);
        route_arms(r, last, at);
    }
    return from;
}

void ndi_make_active(const char *text, ndi_text *out) {
    rewriter *r = calloc(1, sizeof *r);
    out->failed |= !r;
    if (!r) return;
    r->out = out, r->binder = ndi_binder_for(text);
    ndi_print(out, "%s", rewrite(r, text, NULL));
    free(r);
}
