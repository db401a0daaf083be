#include "grad/source/functions.h"

#include "grad/source/words.h"

bool ndi_follows_type(ndi_token last) {
    return (last.kind == NDI_NAME && !is(last, NDI_KEYWORDS "define explicit ")) ||
           is(last, " > >> ");
}

ndi_token ndi_past_head(ndi_token at) {
    while (at.kind == NDI_NAME || is(at, " -> :: ")) at = ndi_next_token(at);
    if (!is(at, " : ")) return at;
    while (is(at, " : , ") && ndi_next_token(at).kind == NDI_NAME) /* A constructor's list. */
        at = ndi_past_brackets(ndi_next_token(ndi_next_token(at)));
    return at;
}

void ndi_list_functions(const char *text, ndi_text *all) {
    ndi_token last = {.text = ""}, latest_class = last;
    bool is_friend = false;
    for (ndi_token name = ndi_first_token(text); name.kind;
         last = name, name = ndi_next_token(name)) {
        if (is(name, " friend ; { ")) is_friend = is(name, " friend ");
        if (name.kind != NDI_NAME || is(name, NDI_KEYWORDS)) continue;
        ndi_token at = ndi_next_token(name);
        if (is(last, " struct class ") && is(at, " { : final ")) latest_class = name;
        const bool is_lambda = is(at, " = ") && is(ndi_next_token(at), " [ ");
        const bool is_operator = is(name, " operator ") && at.kind == NDI_SYMBOL;
        const ndi_token symbol = at;
        if (is_operator) at = ndi_past_brackets(at);
        if (is_lambda) at = ndi_past_brackets(ndi_next_token(at));
        if (!is_lambda && !is(at, " ( ")) continue;
        const ndi_token parameters = at;
        at = ndi_past_head(is(at, " ( ") ? ndi_past_brackets(at) : at);
        if (!is(at, " { ")) continue;
        ndi_function_text own = {.name = is_operator ? symbol : name,
                                 .parameters = parameters,
                                 .body = at,
                                 .end = ndi_past_brackets(at).before,
                                 .constructs = ndi_same_token(name, latest_class)};
        if (!is_lambda && (ndi_follows_type(last) || (is_operator && is(last, " & "))))
            own.result = is_friend ? "friend void" : "void";
        if (own.constructs) own.result = is(last, " :: ~ ") ? NULL : "";
        ndi_append(all, &own, sizeof own);
    }
}

/* Whether the token can stand in the declaration of a parameter that holds only numbers. */
static bool spells_numbers(ndi_token last, ndi_token at) {
    if (at.kind != NDI_NAME) return at.kind == NDI_LITERAL || is(at, " & :: < , = ");
    return is(at, NDI_INTEGERS "bool float double const nd vec mat complex index ") ||
           (!is(last, " ( , :: const ") && is(ndi_next_token(at), " , ) = "));
}

ndi_parameters ndi_parameters_in(ndi_token open) {
    ndi_parameters own = {.count = 1, .are_numbers = true};
    bool is_const = false;
    int angles = 0;
    for (ndi_token last = open, at = ndi_next_token(open); at.kind && !is(at, " ) ");
         last = at, at = ndi_past_brackets(at)) {
        const uint32_t bit = ndi_parameter_bit(own.count - 1);
        const ndi_token inside = is(at, " ( ") ? ndi_next_token(at) : at; /* Of `(&name)[2]`. */
        if (angles == 0) {
            own.are_numbers &= spells_numbers(last, at);
            is_const = is(at, " const ") || (is_const && !is(at, " , "));
            own.count += is(at, " , ");
            if (is(inside, " & && bitand and ")) own.references |= bit;
            if (is(inside, " & && bitand and * [ ") && !is_const) own.changeable |= bit;
        }
        angles += is(at, " < ") - is(at, " > ") - 2 * is(at, " >> ");
    }
    return own;
}
