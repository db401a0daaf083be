/* What the passes of this folder test tokens with. Spaces surround the words of a list. */
#ifndef NDI_GRAD_WORDS_H
#define NDI_GRAD_WORDS_H

#include "core/tokens.h"

#define NDI_ATOMICS                                                                                \
    " atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor "                \
    "atomic_exchange atomic_compare_exchange "
#define NDI_ASSIGNMENTS " = += -= *= /= " /* Those of floats. */
#define NDI_CHANGES_TO NDI_ASSIGNMENTS "%= ^= |= &= <<= >>= "
#define NDI_OPERATORS " + - * / < <= > >= == != "
#define NDI_INTEGERS                                                                               \
    " char short int long unsigned size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "        \
    "uint32_t uint64_t "

static inline bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

static inline bool ndi_has_any(ndi_token at, const char *end, const char *words) {
    while (at.kind && at.text < end && !is(at, words)) at = ndi_next_token(at);
    return at.kind && at.text < end;
}

/* A semicolon, a comma, or the bracket that closes around the token. */
static inline ndi_token ndi_end_of_expression(ndi_token at) {
    while (at.kind && !is(at, " ; , ) ] } ")) at = ndi_past_brackets(at);
    return at;
}

/* A *link* is a member, a call or a subscript. */
static inline bool ndi_is_link(ndi_token at) { return is(at, " ( [ . -> :: "); }

static inline ndi_token ndi_past_link(ndi_token link) {
    return is(link, " ( [ ") ? ndi_past_brackets(link) : ndi_next_token(ndi_next_token(link));
}

static inline ndi_token ndi_past_links(ndi_token at) {
    while (ndi_is_link(at)) at = ndi_past_link(at);
    return at;
}

#endif
