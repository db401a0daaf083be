#include "grad/source/hold.h"

#include "core/tokens.h"
#include "grad/source/rewrite.h"

/* These use the addresses that they are given, and do not keep them. */
#define TAKERS " atomicAdd sincos sincosf modf modff" NDI_ATOMICS

static bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

static ndi_hold hold_of_ampersand(ndi_token last, ndi_token at, ndi_token callee) {
    const ndi_token next = ndi_next_token(at), after = ndi_next_token(next);
    if (is(last, " [ ") || (is(last, " , ") && is(callee, " [ "))) return NDI_HOLDS_NOTHING;
    const bool is_unary =
        is(last, " return ") || (last.kind == NDI_SYMBOL && !is(last, " ) ] > >> * ++ -- \\ "));
    if (is_unary)
        return is(callee, TAKERS) && is(last, " ( , ") ? NDI_HOLDS_NOTHING : NDI_HOLDS_POINTERS;
    /* What is left is a declarator or a binary operator. A parameter outlives no argument. */
    const bool is_harmless =
        last.kind == NDI_LITERAL || is(last, " ] ") || next.kind == NDI_LITERAL ||
        is(next, " ! ~ ... ") ||
        (next.kind == NDI_NAME && !is(after, " = ; ( : { :: ") && !is(next, " operator "));
    return is_harmless ? NDI_HOLDS_NOTHING : NDI_HOLDS_REFERENCES;
}

ndi_hold ndi_hold_of(const char *text) {
    ndi_hold hold = NDI_HOLDS_NOTHING;
    ndi_token last = {.text = ""}, callees[16] = {last}; /* What stands before each open bracket. */
    int depth = 0;
    for (ndi_token at = ndi_first_token(text); at.kind; last = at, at = ndi_next_token(at)) {
        ndi_hold own = NDI_HOLDS_NOTHING;
        if (is(at, " ( [ ")) callees[++depth % 16] = is(at, " [ ") ? at : last;
        if (is(at, " ) ] ") && depth > 0) depth--;
        if (is(at, " & && ")) own = hold_of_ampersand(last, at, callees[depth % 16]);
        if (is(at, " decltype ")) own = NDI_HOLDS_REFERENCES;
        if (is(last, " . ") && is(at, " data reinterpret_as ")) own = NDI_HOLDS_POINTERS;
        if (own > hold) hold = own;
    }
    return hold;
}
