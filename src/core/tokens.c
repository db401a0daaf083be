#include "core/tokens.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool in_word(char c) {
    return is_digit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z') || (c & 0x80);
}

static const char *past_blanks(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n\v\f");
        if (at[0] != '/' || (at[1] != '/' && at[1] != '*')) return at;
        const char *end = at[1] == '/' ? strchr(at, '\n') : strstr(at + 2, "*/");
        at = end ? end + (at[1] == '/' ? 0 : 2) : at + strlen(at);
    }
}

static const char *past_quotes(const char *at) {
    const char *end = at + 1;
    while (*end && *end != *at) end += end[0] == '\\' && end[1] ? 2 : 1;
    return end + (*end != '\0');
}

/* `quote` follows a prefix that ends in R. */
static const char *past_raw_string(const char *quote) {
    char closing[20];
    snprintf(closing, sizeof closing, ")%.*s\"", (int)strcspn(quote + 1, "("), quote + 1);
    const char *end = strstr(quote, closing);
    return end ? end + strlen(closing) : past_quotes(quote);
}

static const char *past_number(const char *at) {
    const char *exponent = strncasecmp(at, "0x", 2) == 0 ? "pP" : "eE", *end = at + 1;
    while (in_word(*end) || *end == '.' || *end == '\'' ||
           ((*end == '+' || *end == '-') && strchr(exponent, end[-1])))
        end++;
    return end;
}

bool ndi_token_in(ndi_token token, const char *words) {
    for (const char *at = words; token.length > 0 && (at = strchr(at, ' ')); at++)
        if (strncmp(at + 1, token.text, token.length) == 0 && at[1 + token.length] == ' ')
            return true;
    return false;
}

ndi_token ndi_first_token(const char *text) {
    const char *at = past_blanks(text), *end = at;
    ndi_token token = {NDI_LITERAL, text, at, 0};
    if (*at == '"' || *at == '\'') {
        end = past_quotes(at);
    } else if (is_digit(at[*at == '.'])) {
        end = past_number(at);
    } else if (*at == '\0' || in_word(*at)) {
        token.kind = *at ? NDI_NAME : NDI_END;
        while (in_word(*end)) end++;
        token.length = (size_t)(end - at);
        if (*end == '"' && ndi_token_in(token, " R LR uR UR u8R "))
            token.kind = NDI_LITERAL, end = past_raw_string(end);
    } else {
        token.kind = NDI_SYMBOL;
        for (token.length = strnlen(at, 3); token.length > 1; token.length--)
            if (ndi_token_in(token, " <<= >>= ... <=> :: -> ++ -- << >> <= >= == != && || += -= *= "
                                    "/= %= &= |= ^= "))
                break;
        return token;
    }
    token.length = (size_t)(end - at);
    return token;
}

bool ndi_same_token(ndi_token a, ndi_token b) {
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

ndi_token ndi_past_brackets(ndi_token at) {
    for (int depth = 0; at.kind; at = ndi_next_token(at)) {
        depth += ndi_token_in(at, " ( [ { ") - ndi_token_in(at, " ) ] } ");
        if (depth == 0) return ndi_next_token(at);
    }
    return at;
}

const char *ndi_end_of_directive(ndi_token hash) {
    const char *at = hash.text + strcspn(hash.text, "\n");
    while (*at && (at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\')))
        at += 1 + strcspn(at + 1, "\n");
    return at;
}
