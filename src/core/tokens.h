/* The tokens of C++ text. */
#ifndef NDI_TOKENS_H
#define NDI_TOKENS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum ndi_token_kind { NDI_END, NDI_NAME, NDI_LITERAL, NDI_SYMBOL } ndi_token_kind;

typedef struct ndi_token {
    ndi_token_kind kind;
    const char *before; /* The spaces and comments that lead up to it. */
    const char *text;
    size_t length;
} ndi_token;

ndi_token ndi_first_token(const char *text);
static inline ndi_token ndi_next_token(ndi_token token) {
    return ndi_first_token(token.text + token.length);
}

/* Whether it is one of `words`, which each have a space on both sides. */
bool ndi_token_in(ndi_token token, const char *words);

bool ndi_same_token(ndi_token a, ndi_token b);

/* The token after the bracket that closes `at`, or after `at` if it opens none. */
ndi_token ndi_past_brackets(ndi_token at);

/* The end of the line that starts with the `#`, which goes on after a backslash. */
const char *ndi_end_of_directive(ndi_token hash);

#endif
