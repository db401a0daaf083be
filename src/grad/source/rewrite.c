#include "grad/source/rewrite.h"

#include "grad/source/passing.h"
#include "grad/source/words.h"

#include <ctype.h>
#include <stdio.h>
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

/* As in kernels/ndk/grad/arms.cuh. A place may be assigned to, or have a reference bound to it. */
typedef enum use { AS_VALUE, AS_PLACE, FOR_MEMBER } use;

/* The inside of a pair of brackets. */
typedef struct level {
    size_t start;      /* In the output: where an assignment may be put before a `?:`, or 0. */
    bool is_list;      /* Its commas part expressions. */
    bool is_routed;    /* That assignment is there. */
    use use;           /* Of what starts there. */
    ndi_callee callee; /* Has a name if that is an argument. */
    bool is_constant;  /* Until the next semicolon, no assignment may stand. */
    int angles, asked; /* Each `<` that is open, and each `?` that lacks its `:`. */
} level;

typedef struct rewriter {
    ndi_text *out;
    ndi_binder binder;
    ndi_token before; /* The token before the last. */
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

static void start_arm(const rewriter *r, const level *own) {
    if (own->is_routed) ndi_print(r->out, " nd_to_arm<%d>{} = ", (int)own->use);
}

/* For the expression that follows `at`. */
static use use_after(const rewriter *r, ndi_token last, ndi_token at) {
    if (ndi_may_bind_after(&r->binder, last, at)) return AS_PLACE;
    if (!is(at, " ( ") || (last.kind == NDI_NAME && !is(last, " else do return "))) return AS_VALUE;
    ndi_token after = ndi_past_brackets(at);
    const bool is_whole = is(after, NDI_OPERATORS "; , ");
    while (is(after, " . [ ( "))
        after = is(after, " . ") ? ndi_next_token(ndi_next_token(after)) : ndi_past_brackets(after);
    if (is(last, " ++ -- & ") || is(after, NDI_ASSIGNMENTS "++ -- ")) return AS_PLACE;
    return is_whole ? AS_VALUE : FOR_MEMBER;
}

static void open_level(rewriter *r, ndi_token last, ndi_token at) {
    const bool is_constant = r->levels[r->depth].is_constant;
    const bool is_list =
        is(at, " ( ") || (is(at, " { ") && !is(last, " else do const mutable noexcept ") &&
                          (last.kind == NDI_NAME || is(last, " > >> = ( , { ] ")));
    r->levels[++r->depth] = (level){.start = is_list && !is_constant ? r->out->size : 0,
                                    .is_list = is_list,
                                    .use = use_after(r, last, at),
                                    .callee = {r->before, is(at, " ( ") ? last : at},
                                    .is_constant = is_constant};
}

static void start_conditional(rewriter *r, level *own) {
    if (own->start && !own->is_routed) {
        if (own->use == AS_PLACE && own->callee.name.kind &&
            ndi_passing_to(&r->binder, own->callee, -1) == NDI_PASSES_VALUE)
            own->use = AS_VALUE;
        char words[32];
        snprintf(words, sizeof words, " nd_from_arm<%d>{} = ", (int)own->use);
        insert(r->out, own->start, words);
    }
    own->is_routed = own->start, own->asked++;
    start_arm(r, own);
}

/* Follows a token that has just been printed. */
static void route_arms(rewriter *r, ndi_token last, ndi_token at) {
    level *own = &r->levels[r->depth];
    own->angles += is(at, " < ") - (own->angles > 0 && is(at, " > >> "));
    if (is(at, " ( [ { ") && r->depth < DEEPEST - 1) {
        open_level(r, last, at);
    } else if (is(at, " ) ] } ") && r->depth > 0) {
        r->depth--;
    } else if (is(at, " ; using enum case ")) {
        *own = (level){.is_constant = is(at, " using enum ")};
    } else if (is(at, NDI_ASSIGNMENTS "return ") ||
               (is(at, " , ") && own->is_list && !own->angles)) {
        if (own->asked == 0 && !own->is_constant)
            *own =
                (level){.start = r->out->size,
                        .is_list = own->is_list,
                        .use = use_after(r, last, at),
                        .callee = is(at, " , ") ? own->callee : (ndi_callee){.name.kind = NDI_END}};
    } else if (is(at, " ? ") && !is(ndi_next_token(at), " : ")) {
        start_conditional(r, own);
    } else if (is(at, " : ") && own->asked > 0) {
        own->asked--;
        start_arm(r, own);
    }
    r->before = last;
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
