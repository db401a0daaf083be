#include "ops/rewrite.h"

#include <ctype.h>

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool is_comment(const char *at) { return at[0] == '/' && (at[1] == '/' || at[1] == '*'); }

static size_t token_length(const char *at) {
    const char *end = at + 1;
    if (is_comment(at)) {
        end = at[1] == '/' ? strchr(at, '\n') : strstr(at + 2, "*/");
        return end ? (size_t)(end - at) + (at[1] == '/' ? 0 : 2) : strlen(at);
    }
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at) end += end[0] == '\\' && end[1] ? 2 : 1;
        end += *end != '\0';
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        const char *exponent = strncasecmp(at, "0x", 2) == 0 ? "pP" : "eE";
        while (in_word(*end) || *end == '.' || *end == '\'' ||
               ((*end == '+' || *end == '-') && strchr(exponent, end[-1])))
            end++;
    } else if (in_word(*at)) {
        while (in_word(*end)) end++;
    } else if (strchr("+-*/%", *at)) {
        end += *end == '=' || (strchr("+-", *at) && *end == *at) || (*at == '-' && *end == '>');
    }
    return (size_t)(end - at);
}

/* Types and keywords: a sign or star after one of these, or after a cast to one, is not binary. */
static bool is_keyword(const char *token, size_t length) {
    char word[24];
    snprintf(word, sizeof word, " %.*s ", (int)length, token);
    return (length > 2 && strncmp(token + length - 2, "_t", 2) == 0) ||
           strstr(" auto bool char short int long signed unsigned float double f16 bf16 const "
                  "return else and or not ",
                  word);
}

void ndi_rewrite_expression(const char *expression, ndi_text *out) {
    bool after_value = false, after_type = false;
    uint64_t calls =
        0; /* A bit for each open parenthesis: whether it follows a name, as in sizeof(int). */
    for (const char *at = expression; *at;) {
        size_t length = token_length(at);
        ndi_append(out, at, length);
        if (length == 1 && after_value && strchr("+-*/%", *at)) ndi_print(out, " nd_ %c ", *at);
        if (!isspace((unsigned char)*at) && !is_comment(at)) {
            bool keyword = in_word(*at) && is_keyword(at, length),
                 ends_cast = *at == ')' && after_type && !(calls & 1);
            if (*at == '(') calls = calls << 1 | after_value;
            if (*at == ')') calls >>= 1;
            after_value = !keyword && !ends_cast &&
                          (in_word(*at) || strchr(")]}'", *at) || (*at == '.' && length > 1));
            after_type = keyword || *at == '>';
        }
        at += length;
    }
}
