#include "grad/source/subscripts.h"

#include "grad/source/binding.h"
#include "grad/source/words.h"

#define ASSIGNMENTS " = += -= *= /= "
#define OPERATORS " + - * / < <= > >= == != "

typedef struct marker {
    ndi_text *out;
    ndi_binder binder;
    bool follows_angle; /* A `>` may end a type. */
} marker;

/* A name with the members, calls and subscripts that follow it. */
typedef struct chain {
    ndi_token link, after; /* The first token of its last part, and the one past it. */
    bool has_call;
} chain;

static chain chain_from(ndi_token name) {
    chain own = {name, ndi_next_token(name), false};
    while (is(own.after, " ( [ . -> :: ")) {
        own.link = own.after, own.has_call |= is(own.link, " ( ");
        own.after = is(own.link, " ( [ ") ? ndi_past_brackets(own.link)
                                          : ndi_next_token(ndi_next_token(own.link));
    }
    return own;
}

static bool may_declare(const marker *m, ndi_token last, ndi_token after) {
    if (last.kind == NDI_NAME) return !is(last, " return else do ");
    if (is(last, " > >> ")) return m->follows_angle && is(after, " ; , ) = { ");
    if (is(after, " = ")) return is(ndi_next_token(after), " { ") && is(last, " , * ");
    return is(last, " , ") && is(after, " ; , { ") && is(ndi_end_of_statement(after), " ; ");
}

/* The function that marks the chain's last subscript, or NULL. */
static const char *mark_for(const marker *m, ndi_token last, ndi_token name, chain own) {
    const ndi_token inside = ndi_next_token(own.link);
    if (!is(own.link, " [ ") || is(inside, " [ ] ") ||
        (inside.kind == NDI_LITERAL && is(ndi_next_token(inside), " ] ")) ||
        is(name, " auto return else do if for while switch delete operator float double ") ||
        is(last, " . -> :: & ++ -- ") || is(own.after, " ++ -- ") ||
        may_declare(m, last, own.after))
        return NULL;
    /* A loop over a range binds a reference of its own. */
    const bool may_be_bound = ndi_may_bind_after(&m->binder, (ndi_token){.text = ""}, last) ||
                              (is(last, " : ") && own.has_call);
    if (is(own.after, ASSIGNMENTS))
        return !may_be_bound || is(last, " ; { } ) else ") ? "nd_writing" : NULL;
    const bool is_operand = is(last, OPERATORS) || is(own.after, OPERATORS);
    return !may_be_bound || (is_operand && !ndi_may_bind_operands(&m->binder)) ? "nd_reading"
                                                                               : NULL;
}

/* Prints what follows `last`, up to `end`. */
static void print_marked(marker *m, ndi_token last, const char *end) {
    const char *printed = last.text + last.length;
    for (ndi_token at = ndi_next_token(last); at.kind && at.text < end;
         last = at, at = ndi_next_token(at)) {
        ndi_follow_bindings(&m->binder, last, at);
        if (*at.text == '#') at.length = (size_t)(ndi_end_of_directive(at) - at.text);
        if (is(at, " < ; { && || if ")) m->follows_angle = is(at, " < ");
        if (at.kind != NDI_NAME) continue;
        const chain own = chain_from(at);
        const char *mark = own.link.text < end ? mark_for(m, last, at, own) : NULL;
        if (!mark) continue;
        ndi_append(m->out, printed, (size_t)(at.text - printed));
        ndi_print(m->out, "%s(%.*s", mark, (int)at.length, at.text);
        print_marked(m, at, own.link.text);
        ndi_print(m->out, ")");
        at = own.link, printed = at.text;
    }
    if (printed < end) ndi_append(m->out, printed, (size_t)(end - printed));
}

void ndi_mark_subscripts(const char *text, ndi_text *out) {
    const ndi_token start = {.text = text};
    marker own = {.out = out, .binder = ndi_binder_for(text)};
    /* A macro may assign to its argument. */
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at)) {
        const ndi_token name = ndi_next_token(at);
        if (is(at, " define ") && name.text[name.length] == '(' &&
            own.binder.references < NDI_REFERENCE_PARAMETERS)
            own.binder.references = NDI_REFERENCE_PARAMETERS;
    }
    print_marked(&own, start, text + strlen(text));
}
