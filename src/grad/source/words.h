/* What the passes of this folder test tokens with. Spaces surround the words of a list. */
#ifndef NDI_GRAD_WORDS_H
#define NDI_GRAD_WORDS_H

#include "core/tokens.h"

#define NDI_ATOMICS                                                                                \
    " atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor "                \
    "atomic_exchange atomic_compare_exchange "
#define NDI_OPERATORS " + - * / < <= > >= == != "
#define NDI_INTEGERS                                                                               \
    " char short int long unsigned size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "        \
    "uint32_t uint64_t "

static inline bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

#endif
