#include "grad/source/calls.h"

#include "grad/source/functions.h"
#include "grad/source/words.h"

#define DRAWS " uniform normal bits integer "
#define CHANGES NDI_CHANGES_TO "++ -- "

typedef ndi_function_text function;

/* ---- Two operands with effects */

/* By the first place at which the function has the name. A constructor's members are its own. */
static bool is_local(const function *own, ndi_token name) {
    ndi_token before = own->name, last = before, at = ndi_next_token(last);
    while (at.text < name.text && !ndi_same_token(at, name))
        before = last, last = at, at = ndi_next_token(at);
    if (at.text > own->body.text &&
        (own->constructs || is(last, " [ ") || (is(last, " * ") && ndi_follows_type(before))))
        return true;
    return ndi_follows_type(last) || is(last, " , ");
}

static bool is_draw(ndi_token name) {
    const ndi_token dot = ndi_next_token(name), member = ndi_next_token(dot);
    return is(dot, " . -> ") &&
           is(is(member, " template ") ? ndi_next_token(member) : member, DRAWS) &&
           is(ndi_next_token(member), " ( < " DRAWS);
}

static bool is_changed(ndi_token last, ndi_token name) {
    ndi_token at = ndi_next_token(name);
    while (is(at, " . -> [ "))
        at = is(at, " [ ") ? ndi_past_brackets(at) : ndi_next_token(ndi_next_token(at));
    return is(at, CHANGES) || is(last, " ++ -- ") || is_draw(name);
}

static bool calls_for_effects(const ndi_text *all, ndi_token name) {
    NDI_FOR_ALL(const function, each, *all)
        if (each->has_effects && ndi_same_token(each->name, name))
            return is(ndi_next_token(name), " ( < ");
    return false;
}

/* Then the call is taken to change only that, as it would a generator of the function's own. */
static bool takes_local(const function *own, ndi_token last, ndi_token callee) {
    const ndi_token open = ndi_next_token(callee), first = ndi_next_token(open);
    return is(last, " . ") || (first.kind == NDI_NAME && is_local(own, first));
}

static bool find_effects(const ndi_text *all, const function *own) {
    for (ndi_token last = own->body, at = ndi_next_token(last); at.text < own->end;
         last = at, at = ndi_next_token(at)) {
        if (at.kind != NDI_NAME || is(at, NDI_KEYWORDS " auto ")) continue;
        if (calls_for_effects(all, at) && !takes_local(own, last, at) && !is_local(own, at))
            return true;
        if (!is(last, " . -> & ") && is_changed(last, at) && !is_local(own, at)) return true;
    }
    return false;
}

/* A call's template argument is no comparison. */
static ndi_token past_types(ndi_token at) {
    const ndi_token close = ndi_next_token(ndi_next_token(at));
    return is(at, " < ") && is(close, " > ") ? ndi_next_token(close) : at;
}

/* Goes past the bracket that closes this level. Returns whether anything in it has an effect. */
static bool search(const ndi_text *all, ndi_token *at, const char **found) {
    bool has_any = false, has_left = false;
    const char *right = NULL; /* The operand after an operator that has an effect on its left. */
    while (at->kind) {
        const ndi_token own = *at;
        *at = ndi_next_token(own);
        if (is(own, " ) ] } ")) break;
        bool has_effect = own.kind == NDI_NAME && (is_draw(own) || calls_for_effects(all, own));
        if (own.kind == NDI_NAME) *at = past_types(*at);
        if (is(own, " ( [ { ")) has_effect = search(all, at, found);
        if (has_effect && right && !*found) *found = right;
        has_any |= has_effect, has_left |= has_effect;
        if (has_left && is(own, NDI_OPERATORS)) right = at->text;
        if (is(own, " ; , ? : && || { # return" CHANGES)) has_left = false, right = NULL;
    }
    return has_any;
}

/* ---- An operand that reads what another changes */

/* A name or a bracket, with its links and increments. */
typedef struct operand {
    ndi_token first, after;
    int argument; /* The number of the call's argument that it is in. */
} operand;

static operand operand_from(ndi_token first) {
    const ndi_token head = is(first, " ++ -- ") ? ndi_next_token(first) : first;
    ndi_token at = ndi_past_brackets(head);
    if (head.kind == NDI_NAME) at = past_types(at);
    if (is(head, " if for while ") && is(at, " ( ")) at = ndi_past_brackets(at);
    if (is(head, NDI_KEYWORDS "{ ")) return (operand){.first = first, .after = at};
    at = ndi_past_links(at);
    const bool is_postfix = is(at, " ++ -- ") && ndi_next_token(at).kind != NDI_NAME;
    return (operand){.first = first, .after = is_postfix ? ndi_next_token(at) : at};
}

static bool is_variable(ndi_token last, ndi_token at, ndi_token name) {
    return ndi_same_token(at, name) && !is(last, " . -> :: ");
}

/* A lambda may have captured the variable. */
static bool changes_outside(const function *own, ndi_token name) {
    bool is_first = true;
    for (ndi_token last = own->name, at = own->parameters; at.text < own->end;
         last = at, at = ndi_next_token(at)) {
        if (!is_variable(last, at, name)) continue;
        if (is_first && (at.text < own->body.text || is_local(own, at))) return false;
        if (is_changed(last, at)) return true;
        is_first = false;
    }
    return false;
}

static bool changes_argument(const function *own, ndi_token open, ndi_token name) {
    const uint32_t changeable = ndi_parameters_in(own->parameters).changeable;
    int position = 0;
    for (ndi_token last = open, at = ndi_next_token(open); at.kind && !is(at, " ) ");
         last = at, at = ndi_past_brackets(at)) {
        position += is(at, " , ");
        if (is(last, " ( , & ") && ndi_same_token(at, name) &&
            changeable & ndi_parameter_bit(position))
            return true;
    }
    return false;
}

static bool call_changes(const ndi_text *all, ndi_token last, ndi_token callee, ndi_token name) {
    const ndi_token open = past_types(ndi_next_token(callee));
    NDI_FOR_ALL(const function, each, *all)
        if (each->has_effects && ndi_same_token(each->name, callee) && is(open, " ( ") &&
            (changes_argument(each, open, name) ||
             (!is(last, " . -> ") && changes_outside(each, name))))
            return true;
    return false;
}

/* A lambda's body is no part of the expression that it stands in. */
static ndi_token next_in_expression(ndi_token last, ndi_token at) {
    return is(at, " { ") && is(last, " ) ] mutable ") ? ndi_past_brackets(at) : ndi_next_token(at);
}

static bool changes(const ndi_text *all, operand own, ndi_token name) {
    for (ndi_token last = {.text = ""}, at = own.first, next; at.text < own.after.text;
         last = at, at = next) {
        const ndi_token dot = ndi_next_token(at);
        if (is_variable(last, at, name) &&
            ((is_changed(last, at) && (at.text != own.first.text || !is(own.after, CHANGES))) ||
             (is(dot, " . -> ") && calls_for_effects(all, ndi_next_token(dot)))))
            return true;
        if (at.kind == NDI_NAME && call_changes(all, last, at, name)) return true;
        next = next_in_expression(last, at);
    }
    return false;
}

/* Arguments that both change a variable keep their order, since a call stays a call. */
static bool reads_what_changes(const ndi_text *all, operand reader, operand writer) {
    for (ndi_token last = {.text = ""}, at = reader.first, next; at.text < reader.after.text;
         last = at, at = next) {
        if (at.kind == NDI_NAME && is_variable(last, at, at) && changes(all, writer, at) &&
            (reader.argument == writer.argument || !changes(all, reader, at)))
            return true;
        next = next_in_expression(last, at);
    }
    return false;
}

static bool may_change(const ndi_text *all, operand own) {
    for (ndi_token at = own.first; at.text < own.after.text; at = ndi_next_token(at))
        if (is(at, CHANGES) || (at.kind == NDI_NAME && calls_for_effects(all, at))) return true;
    return false;
}

/* Operands that only operators part, or a call's commas, are evaluated in no certain order. */
static const char *race_among(const ndi_text *all, const ndi_text *operands) {
    NDI_FOR_ALL(const operand, writer, *operands) {
        if (!may_change(all, *writer)) continue;
        NDI_FOR_ALL(const operand, reader, *operands)
            if (reader != writer && reads_what_changes(all, *reader, *writer))
                return reader->first.text;
    }
    return NULL;
}

/* A float to the right of `=` is read before the left side runs, and a class after it. GCC also
 * computes the whole right side of a float's `+=` late, against the standard. */
static bool changes_what_it_is_given(const ndi_text *all, operand left) {
    if (!is(left.after, NDI_ASSIGNMENTS) || !may_change(all, left)) return false;
    const operand right = {ndi_next_token(left.after), ndi_end_of_expression(left.after),
                           left.argument};
    if (!is(left.after, " = ")) return reads_what_changes(all, right, left);
    for (ndi_token last = left.after, at = right.first, next; at.text < right.after.text;
         last = at, at = next) {
        next = at.kind == NDI_NAME ? operand_from(at).after : ndi_next_token(at);
        if (at.kind == NDI_NAME && is(last, " ( , ? :" NDI_ASSIGNMENTS) &&
            is(next, " ; , ) :" NDI_ASSIGNMENTS) && changes(all, left, at))
            return true;
    }
    return false;
}

/* Looks from `at` to the end of its level of brackets, and not into others. */
static const char *race_from(ndi_text *all, ndi_token at, bool is_call) {
    ndi_text operands = {0};
    const char *found = NULL;
    int argument = 0;
    for (bool is_joined = false, has_ended = false; !found && !has_ended;) {
        const bool is_operand =
            at.kind == NDI_NAME || at.kind == NDI_LITERAL || is(at, " ( [ { ++ -- ");
        const bool joins = is(at, NDI_OPERATORS "! & ") || (is_call && is(at, " , "));
        has_ended = !at.kind || is(at, " ) ] } ");
        if (is_operand ? !is_joined : !joins) {
            if (NDI_COUNT_IN(operands, operand) > 1) found = race_among(all, &operands);
            operands.size = 0;
        }
        operand own = is_operand ? operand_from(at) : (operand){.after = ndi_next_token(at)};
        own.argument = argument += is(at, " , ");
        if (is_operand && !is(at, NDI_KEYWORDS "{ ")) ndi_append(&operands, &own, sizeof own);
        if (is_operand && !found && changes_what_it_is_given(all, own)) found = at.text;
        is_joined = joins, at = own.after;
    }
    all->failed |= operands.failed;
    ndi_text_free(&operands);
    return found;
}

static const char *find_race(ndi_text *all, const char *text) {
    const char *found = NULL;
    for (ndi_token last = {.text = ""}, at = ndi_first_token(text); at.kind && !found;
         last = at, at = ndi_next_token(at))
        if (is(at, " ( [ { "))
            found = race_from(all, ndi_next_token(at), is(at, " ( ") && ndi_follows_type(last));
    return found;
}

void ndi_refuse_unordered_calls(const char *text, ndi_text *out) {
    ndi_text all = {0};
    ndi_list_functions(text, &all);
    /* A function is mostly defined before those that call it. */
    NDI_FOR_ALL(function, each, all) each->has_effects = find_effects(&all, each);
    const char *found = NULL;
    for (ndi_token at = ndi_first_token(text); at.kind;) search(&all, &at, &found);
    const char *cause = found ? "two_calls_with_effects_in_one_expression"
                              : "reading_what_the_same_expression_changes";
    if (!found) found = find_race(&all, text);
    out->failed |= all.failed;
    ndi_text_free(&all);
    if (found) ndi_append(out, text, (size_t)(found - text));
    if (found) ndi_print(out, " no_gradient_through_%s + ", cause);
    ndi_print(out, "%s", found ? found : text);
}
