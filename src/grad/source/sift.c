#include "grad/source/sift.h"

#include "core/tokens.h"

typedef struct definition {
    ndi_token first;
    const char *body, *end; /* Only a function has a body. */
    bool is_kept;
} definition;

static ndi_token past(ndi_token at) {
    return *at.text == '#' ? ndi_first_token(ndi_end_of_directive(at)) : ndi_next_token(at);
}

/* Anything that may be more than a plain function counts as none. A namespace's head stands alone.
 */
static definition take_definition(ndi_token first) {
    definition own = {first, NULL, ndi_end_of_directive(first), false};
    if (*first.text == '#') return own;
    bool has_parameters = false, is_other = false, opens = false;
    int depth = 0, angles = 0;
    for (ndi_token at = first; at.kind; at = past(at)) {
        const int symbol = at.kind == NDI_SYMBOL && at.length == 1 ? *at.text : '\0';
        own.end = at.text + at.length;
        if (depth == 0) {
            angles += (symbol == '<') - (symbol == '>') - 2 * ndi_token_in(at, " >> ");
            opens |= ndi_token_in(at, " namespace ") || *at.text == '"';
            has_parameters |= symbol == '(';
            is_other |= ndi_token_in(at, " operator ") ||
                        (symbol == '(' && at.text == ndi_next_token(first).text) ||
                        (angles <= 0 && ndi_token_in(at, " struct class union enum = : "));
            if (symbol == '{' && has_parameters && !is_other) own.body = at.text;
            if (symbol == '{' && opens && !has_parameters) break;
        }
        depth += (symbol && strchr("({[", symbol)) - (symbol && strchr(")}]", symbol));
        if (depth <= 0 && (symbol == ';' || symbol == '}')) break;
    }
    if (own.body && (depth != 0 || ndi_token_in(ndi_first_token(own.end), " { && || ")))
        own.body = NULL;
    return own;
}

static bool may_be_named(const definition *own, ndi_token name) {
    int depth = 0;
    for (ndi_token at = own->first; at.text < own->body; at = past(at)) {
        depth += (*at.text == '(') - (*at.text == ')');
        if (depth == 0 && ndi_same_token(at, name) && ndi_token_in(ndi_next_token(at), " ( < "))
            return true;
    }
    return false;
}

static void keep_named_in(const ndi_text *all, ndi_token at, const char *end);

static void keep(const ndi_text *all, definition *own) {
    own->is_kept = true;
    keep_named_in(all, own->first, own->end);
}

static void keep_named_in(const ndi_text *all, ndi_token at, const char *end) {
    for (; at.kind && at.text < end; at = ndi_next_token(at)) {
        /* These come before a bracket in many heads, and name no function of the user's. */
        if (at.kind != NDI_NAME ||
            ndi_token_in(at, " template decltype __attribute__ __launch_bounds__ "))
            continue;
        NDI_FOR_ALL(definition, each, *all)
            if (each->body && !each->is_kept && may_be_named(each, at)) keep(all, each);
    }
}

static void blank(char *text, const definition *own) {
    for (ndi_token at = own->first; at.kind && at.text < own->end;) {
        const ndi_token next = past(at);
        for (size_t i = 0; i < at.length && *at.text != '#'; i++)
            if (at.text[i] != '\n') text[at.text - text + (ptrdiff_t)i] = ' ';
        at = next;
    }
}

void ndi_blank_unreached(ndi_text *text, const char *function) {
    if (text->failed || strstr(text->data, "##")) return;
    ndi_text all = {0};
    for (ndi_token at = ndi_first_token(text->data); at.kind;) {
        const definition own = take_definition(at);
        ndi_append(&all, &own, sizeof own);
        at = ndi_first_token(own.end);
    }
    text->failed |= all.failed;
    NDI_FOR_ALL(definition, each, all)
        if (!each->body) keep(&all, each);
    keep_named_in(&all, ndi_first_token(function), function + strlen(function));
    NDI_FOR_ALL(const definition, each, all)
        if (!each->is_kept) blank(text->data, each);
    ndi_text_free(&all);
}

int ndi_straight_length(const char *text) {
    int length = 0;
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at), length++)
        if (ndi_token_in(at, " for while goto template sample load_components store_components "))
            return INT32_MAX;
    return length;
}
