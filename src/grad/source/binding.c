#include "grad/source/binding.h"

#include "grad/source/words.h"

#define AMPERSANDS " & && bitand and "

ndi_token ndi_end_of_statement(ndi_token at) {
    while (at.kind && !is(at, " ; ) ] } "))
        at = is(at, " ( [ { ") ? ndi_past_brackets(at) : ndi_next_token(at);
    return at;
}

static bool is_type_parameter(const char *text, ndi_token name) {
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at))
        if (is(at, " class typename ") && ndi_same_token(ndi_next_token(at), name)) return true;
    return false;
}

static bool is_lambda(const char *text, ndi_token name) {
    for (ndi_token at = ndi_first_token(text); at.text < name.text; at = ndi_next_token(at))
        if (ndi_same_token(at, name) && is(ndi_next_token(ndi_next_token(at)), " [ ") &&
            is(ndi_next_token(at), " = "))
            return true;
    return false;
}

/* False only for what is surely an operator, or a lambda's default capture. */
static bool may_declare(ndi_token last, ndi_token at) {
    const ndi_token next = ndi_next_token(at), after = ndi_next_token(next);
    if (!is(at, AMPERSANDS) || last.kind == NDI_LITERAL || next.kind == NDI_LITERAL ||
        is(last, " ] ") || is(next, " ! ~ - not "))
        return false;
    if (is(next, " ( ")) return is(last, " auto float double const ");
    if (is(last, " [ ") && is(next, " ] , ")) return false;
    if (is(last, " ( ")) return is(after, " ) ");
    return next.kind != NDI_NAME || is(next, " operator ") ||
           (after.kind == NDI_NAME && !is(after, " and or ")) || is(after, " = ; ( : { :: , ) ");
}

/* A lambda that is returned may have captured a parameter. */
static bool returns_lambda(const char *text, ndi_token at) {
    const ndi_token first = ndi_next_token(at), end = ndi_end_of_statement(at);
    if (first.kind == NDI_NAME && ndi_next_token(first).text == end.text)
        return is_lambda(text, first);
    for (ndi_token last = at; at.text < end.text; last = at, at = ndi_next_token(at))
        if (is(at, " [ ") && is(last, " return ( { , ")) return true;
    return false;
}

static ndi_references references_at(const char *text, ndi_token last, ndi_token at) {
    if (is(at, " decltype tie minmax forward_as_tuple ")) return NDI_ANY_REFERENCES;
    if (is(at, " swap exchange ")) return NDI_REFERENCE_PARAMETERS;
    if (!may_declare(last, at)) return NDI_NO_REFERENCES;
    const ndi_token name = ndi_next_token(at), after = ndi_next_token(name);
    /* After `T &&`, T itself may be a reference. */
    if (name.kind != NDI_NAME || is(last, " ( ") ||
        (is(at, " && and ") && is_type_parameter(text, last)))
        return NDI_ANY_REFERENCES;
    if (is(after, " : ") ||
        (is(last, " auto ") && is(after, " = ") && is(ndi_end_of_statement(at), " ; ")))
        return NDI_LOCAL_REFERENCES;
    return is(after, " , ) ") && !is(ndi_end_of_statement(at), " ; ") ? NDI_REFERENCE_PARAMETERS
                                                                      : NDI_ANY_REFERENCES;
}

ndi_binder ndi_binder_for(const char *text) {
    ndi_binder own = {.text = text, .binding_end = text};
    const char *macro_end = text;
    bool has_parameters = false;
    for (ndi_token last = {.text = ""}, at = ndi_first_token(text); at.kind;
         last = at, at = ndi_next_token(at)) {
        if (*at.text == '#' && at.text >= macro_end) macro_end = ndi_end_of_directive(at);
        ndi_references found = references_at(text, last, at);
        /* What follows in a macro is known only where it is used. */
        const bool ends_macro = at.text < macro_end && ndi_next_token(at).text >= macro_end;
        if (at.text < macro_end && (found || (ends_macro && is(at, AMPERSANDS))))
            found = NDI_ANY_REFERENCES;
        has_parameters |= found == NDI_REFERENCE_PARAMETERS;
        if (has_parameters && is(at, " return ") && returns_lambda(text, at))
            found = NDI_ANY_REFERENCES;
        own.outlasts_expressions |= found == NDI_LOCAL_REFERENCES || found == NDI_ANY_REFERENCES;
        if (found > own.references) own.references = found;
        own.has_operators |= is(at, " operator ");
        own.has_assignment |= is(last, " operator ") && is(at, " = ");
    }
    return own;
}

void ndi_follow_bindings(ndi_binder *own, ndi_token last, ndi_token at) {
    if (!own->references || at.text < own->binding_end) return;
    if (*at.text == '#') own->binding_end = ndi_end_of_directive(at);
    if (references_at(own->text, last, at) == NDI_LOCAL_REFERENCES)
        own->binding_end = ndi_end_of_statement(at).text;
}

bool ndi_may_bind_operands(const ndi_binder *own) {
    return own->has_operators && own->references >= NDI_REFERENCE_PARAMETERS;
}

bool ndi_may_bind_after(const ndi_binder *own, ndi_token last, ndi_token at) {
    if (is(is(at, " ( ") ? last : at, " + - * / += -= *= /= ")) return ndi_may_bind_operands(own);
    if (at.text < own->binding_end || (own->has_assignment && ndi_may_bind_operands(own)))
        return true;
    return own->references >=
           (is(at, " = return ") ? NDI_ANY_REFERENCES : NDI_REFERENCE_PARAMETERS);
}
