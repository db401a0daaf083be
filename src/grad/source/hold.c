#include "grad/source/hold.h"

#include "grad/source/binding.h"
#include "grad/source/words.h"

/* These use the addresses that they are given, and do not keep them. */
#define TAKERS                                                                                     \
    " atomicAdd sincos sincosf modf modff __sincosf sincospi sincospif frexp frexpf remquo "       \
    "remquof" NDI_ATOMICS

/* For an ampersand. */
static bool keeps_address(ndi_token last, ndi_token callee) {
    if (is(last, " [ ") || (is(last, " , ") && is(callee, " [ "))) return false;
    const bool is_unary =
        is(last, " return ") || (last.kind == NDI_SYMBOL && !is(last, " ) ] > >> * ++ -- \\ "));
    return is_unary && !(is(callee, TAKERS) && is(last, " ( , "));
}

ndi_hold ndi_hold_of(const char *text) {
    ndi_token last = {.text = ""}, callees[16] = {last}; /* What stands before each open bracket. */
    int depth = 0;
    for (ndi_token at = ndi_first_token(text); at.kind; last = at, at = ndi_next_token(at)) {
        if (is(at, " ( [ ")) callees[++depth % 16] = is(at, " [ ") ? at : last;
        if (is(at, " ) ] ") && depth > 0) depth--;
        if ((is(at, " & && bitand ") && keeps_address(last, callees[depth % 16])) ||
            (is(last, " . ") && is(at, " data reinterpret_as ")) ||
            is(at, " addressof __builtin_addressof "))
            return NDI_HOLDS_POINTERS;
    }
    return ndi_binder_for(text).outlasts_expressions ? NDI_HOLDS_REFERENCES : NDI_HOLDS_NOTHING;
}
