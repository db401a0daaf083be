#include "grad/source/subscripts.h"

#include "core/tokens.h"

#define ASSIGNMENTS " = += -= *= /= "
#define OPERATORS " + - * / < <= > >= == != "

typedef struct marker {
    ndi_text *out;
    bool has_references, has_operators; /* The text defines some. */
    const char *binding_end;            /* Of the latest statement that declares a reference. */
    bool follows_angle;                 /* A `>` may end a type. */
} marker;

static bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

/* A semicolon, or else the bracket around the token. */
static ndi_token end_of_statement(ndi_token at) {
    while (at.kind && !is(at, " ; ) ] } "))
        at = is(at, " ( [ { ") ? ndi_past_brackets(at) : ndi_next_token(at);
    return at;
}

static bool is_in_brackets(ndi_token at) { return is(end_of_statement(at), " ) ] } "); }

/* `auto &name = ...;` binds nothing outside its own statement. */
static bool starts_local_reference(ndi_token last, ndi_token at) {
    return is(last, " auto ") && is(at, " & && ") &&
           is(ndi_next_token(ndi_next_token(at)), " = ") && !is_in_brackets(at);
}

/* A macro's argument and what std::swap is given count as bound too. */
static bool may_bind(ndi_token last, ndi_token at) {
    const ndi_token next = ndi_next_token(at), after = ndi_next_token(next);
    if (starts_local_reference(last, at)) return false;
    if (is(at, " define ")) return next.text[next.length] == '(';
    if (is(at, " && "))
        return (last.kind == NDI_NAME || is(last, " > >> ")) &&
               (next.kind != NDI_NAME || is(after, " , ) = : ( { "));
    if (is(at, " & ")) /* But for a mask, a lambda's default capture and an element's address. */
        return next.kind != NDI_LITERAL && !(is(last, " [ ") && is(next, " ] , ")) &&
               !(is(last, " ( ") && next.kind == NDI_NAME && is(after, " [ ( "));
    return is(at, " decltype swap exchange tie ");
}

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
    return is(last, " , ") && is(after, " ; , { ") && !is_in_brackets(after);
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
    const bool may_be_bound =
        m->has_references || name.text < m->binding_end || (is(last, " : ") && own.has_call);
    if (is(own.after, ASSIGNMENTS))
        return !may_be_bound || is(last, " ; { } ) else ") ? "nd_writing" : NULL;
    const bool is_operand = is(last, OPERATORS "+= -= *= /= ") || is(own.after, OPERATORS);
    return !may_be_bound || (is_operand && !m->has_operators) ? "nd_reading" : NULL;
}

/* Prints what follows `last`, up to `end`. */
static void print_marked(marker *m, ndi_token last, const char *end) {
    const char *printed = last.text + last.length;
    for (ndi_token at = ndi_next_token(last); at.kind && at.text < end;
         last = at, at = ndi_next_token(at)) {
        if (*at.text == '#') at.length = (size_t)(ndi_end_of_directive(at) - at.text);
        if (is(at, " < ; { && || if ")) m->follows_angle = is(at, " < ");
        if (at.text > m->binding_end && starts_local_reference(last, at))
            m->binding_end = end_of_statement(at).text;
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
    marker own = {.out = out, .binding_end = text};
    for (ndi_token last = start, at = ndi_first_token(text); at.kind;
         last = at, at = ndi_next_token(at)) {
        own.has_references |= may_bind(last, at);
        own.has_operators |= is(at, " operator ");
    }
    print_marked(&own, start, text + strlen(text));
}
