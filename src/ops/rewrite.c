/* This is no parser of C++. It finds where each operand starts and ends, which tells a binary
 * operator from a unary one, and a comparison from a template's bracket. */
#include "ops/rewrite.h"

#include "core/tokens.h"

#include <string.h>

#define INTEGERS                                                                                   \
    " char short int long signed unsigned int8_t int16_t int32_t int64_t uint8_t uint16_t "        \
    "uint32_t uint64_t size_t ptrdiff_t intptr_t uintptr_t "
#define TYPES INTEGERS "auto bool const double float void f16 bf16 "
#define TEMPLATES " vec mat complex index constant cast identity static_cast reinterpret_cast "
#define NOT_OPERANDS " return else do case constexpr and or bitand bitor xor not_eq mutable "
#define HOOKED " + - * / % << >> & | ^ < > <= >= == != += -= *= /= %= <<= >>= "

/* Brackets that are nested deeper than compilers take are copied as they are. */
enum { DEEPEST = 256 };

typedef struct rewriter {
    ndi_token at;
    ndi_text *out;
    int depth;
} rewriter;

static bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

/* Moves on, and keeps the blanks before the token. */
static void drop(rewriter *r) {
    ndi_append(r->out, r->at.before, (size_t)(r->at.text - r->at.before));
    r->at = ndi_next_token(r->at);
}

static void copy(rewriter *r) {
    const ndi_token token = r->at;
    drop(r);
    ndi_append(r->out, token.text, token.length);
}

static void copy_up_to(rewriter *r, ndi_token end) {
    while (r->at.text < end.text) copy(r);
}

/* ---- Looking ahead */

static ndi_token past_namespaces(ndi_token at) {
    for (;;) {
        if (is(at, " :: ")) at = ndi_next_token(at);
        if (!is(at, " nd std ") || !is(ndi_next_token(at), " :: ")) return at;
        at = ndi_next_token(at);
    }
}

/* What follows the template arguments of `name`, or just what follows it if it has none. */
static ndi_token past_arguments(ndi_token name, bool is_member) {
    const ndi_token open = ndi_next_token(name);
    if (!is(open, " < ")) return open;
    const ndi_token first = past_namespaces(ndi_next_token(open));
    const bool takes_type = is(first, TYPES "decltype ") &&
                            (is(first, " decltype ") || !is(ndi_next_token(first), " ( { "));
    if (!takes_type && (is_member || !is(name, TEMPLATES))) return open;
    int angles = 1, brackets = 0;
    ndi_token at = ndi_next_token(open);
    for (; at.kind != NDI_END && angles > 0 && brackets >= 0; at = ndi_next_token(at)) {
        brackets += is(at, " ( [ { ") - is(at, " ) ] } ");
        if (brackets == 0 && is(at, " ; && || ? ")) return open;
        if (brackets == 0) angles += is(at, " < ") - is(at, " > ") - 2 * is(at, " >> ");
    }
    return angles == 0 ? at : open;
}

typedef struct type_name {
    ndi_token end;   /* The same as its start if there is none. */
    bool is_integer; /* Or may be one. */
} type_name;

static type_name find_type(ndi_token start) {
    if (is(start, " decltype ")) return (type_name){ndi_past_brackets(ndi_next_token(start)), true};
    type_name type = {start, false};
    for (bool is_other = false;;) {
        const ndi_token name = past_namespaces(type.end), next = ndi_next_token(name),
                        past = past_arguments(name, false);
        const bool is_class = is(name, " vec mat complex index ") && past.text != next.text;
        if (!is_class && !is(name, TYPES)) return type;
        is_other |= !is(name, INTEGERS "const ");
        type = (type_name){is_class ? past : next, !is_other};
    }
}

/* ---- Rewriting */

static void rewrite_sequence(rewriter *r);
static void rewrite_operand(rewriter *r);

static void rewrite_brackets(rewriter *r) {
    copy(r);
    rewrite_sequence(r);
    if (r->at.kind != NDI_END) copy(r);
}

static void call_on_operand(rewriter *r) {
    ndi_print(r->out, "(");
    rewrite_operand(r);
    ndi_print(r->out, ")");
}

static void start_cast(rewriter *r, ndi_token end) {
    ndi_print(r->out, " nd_cast<");
    copy_up_to(r, end);
    ndi_print(r->out, ">");
}

/* Takes `(type) operand`, if that is what follows. */
static bool rewrite_cast(rewriter *r) {
    const ndi_token first = ndi_next_token(r->at);
    const type_name type = find_type(first);
    ndi_token close = type.end;
    while (is(close, " * & const ")) close = ndi_next_token(close);
    if (type.end.text == first.text || !is(close, " ) ")) return false;
    if (!type.is_integer || close.text != type.end.text) {
        copy_up_to(r, ndi_next_token(close));
        rewrite_operand(r);
        return true;
    }
    drop(r);
    start_cast(r, close);
    drop(r);
    call_on_operand(r);
    return true;
}

/* Takes a name, or the type of `type(x)` or `static_cast<type>(x)`. False if it starts a
 * declaration. */
static bool rewrite_name(rewriter *r) {
    const type_name type = find_type(r->at);
    if (type.end.text != r->at.text) {
        if (type.is_integer && is(type.end, " ( "))
            start_cast(r, type.end);
        else
            copy_up_to(r, type.end);
        if (is(r->at, " ( { :: ")) return true;
        if (r->at.kind == NDI_NAME) copy(r); /* What is declared, or a struct after `const`. */
        return false;
    }
    const ndi_token name = past_namespaces(r->at), next = ndi_next_token(name);
    if (is(name, " static_cast ")) {
        const type_name target = find_type(ndi_next_token(next));
        if (target.is_integer && is(target.end, " > ")) {
            drop(r);
            ndi_print(r->out, "nd_cast");
        }
    }
    copy_up_to(r, past_arguments(name, false));
    if (is(name, " if while for switch ") && is(r->at, " ( ")) {
        rewrite_brackets(r);
        return false;
    }
    const bool ends_as_type = name.length > 2 && strncmp(name.text + name.length - 2, "_t", 2) == 0;
    /* A user's struct, in `Body &b = a` or `body_t *p`. */
    const bool declares = is(r->at, " * & ") && is(ndi_next_token(ndi_next_token(r->at)), " = ");
    return !is(name, NOT_OPERANDS) && !declares && !(ends_as_type && is(r->at, " * "));
}

/* Takes prefixes, a value and its suffixes. False if that was not a value. */
static bool rewrite_value(rewriter *r) {
    if (is(r->at, " - ~ compl ")) {
        const bool negates = is(r->at, " - ");
        drop(r);
        ndi_print(r->out, negates ? " nd_negate" : " nd_invert");
        call_on_operand(r);
        return true;
    }
    if (is(r->at, " + ! * & not ++ -- ")) {
        copy(r);
        rewrite_operand(r);
        return true;
    }
    if (is(r->at, " ( ") && rewrite_cast(r)) return true;
    if (is(r->at, " { ")) {
        rewrite_brackets(r);
        return false;
    }
    if (r->at.kind == NDI_LITERAL) {
        copy(r);
    } else if (r->at.kind == NDI_NAME || is(r->at, " :: ")) {
        if (!rewrite_name(r)) return false;
    } else if (is(r->at, " [ ")) { /* A lambda, whose parameters are declarations. */
        rewrite_brackets(r);
        if (is(r->at, " ( ")) copy_up_to(r, ndi_past_brackets(r->at));
    } else if (!is(r->at, " ( ")) {
        return false;
    }
    for (;;) {
        if (is(r->at, " ( [ { ")) {
            rewrite_brackets(r);
        } else if (is(r->at, " . -> :: ")) {
            copy(r);
            if (is(r->at, " template ")) copy(r);
            if (r->at.kind == NDI_NAME) copy_up_to(r, past_arguments(r->at, true));
        } else if (is(r->at, " ++ -- ")) {
            copy(r);
        } else {
            return true;
        }
    }
}

static bool rewrite_within_depth(rewriter *r) {
    bool is_value = false;
    if (r->depth++ < DEEPEST)
        is_value = rewrite_value(r);
    else
        while (r->at.kind != NDI_END) copy(r);
    r->depth--;
    return is_value;
}

static void rewrite_operand(rewriter *r) { (void)rewrite_within_depth(r); }

/* Takes everything up to a closing bracket, or the end. */
static void rewrite_sequence(rewriter *r) {
    while (r->at.kind != NDI_END && !is(r->at, " ) ] } ")) {
        const char *start = r->at.text;
        if (rewrite_within_depth(r) && is(r->at, HOOKED)) {
            const ndi_token symbol = r->at;
            copy(r);
            ndi_print(r->out, " nd_ %.*s ", (int)symbol.length, symbol.text);
        } else if (r->at.text == start) {
            copy(r);
        }
    }
}

void ndi_rewrite_expression(const char *expression, ndi_text *out) {
    rewriter r = {ndi_first_token(expression), out, 0};
    for (rewrite_sequence(&r); r.at.kind != NDI_END; rewrite_sequence(&r)) copy(&r);
    drop(&r);
}
