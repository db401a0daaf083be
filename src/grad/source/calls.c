#include "grad/source/calls.h"

#include "core/tokens.h"
#include "grad/source/rewrite.h"

#define DRAWS " uniform normal bits integer "
#define CHANGES " = += -= *= /= %= ^= |= &= <<= >>= ++ -- "
#define KEYWORDS " return else do if for while switch constexpr "

/* A function or a named lambda, from its name to the end of its body. */
typedef struct function {
    ndi_token name, body;
    const char *end;
    bool has_result_type, has_effects;
} function;

static bool is(ndi_token token, const char *words) { return ndi_token_in(token, words); }

static bool follows_type(ndi_token last) {
    return (last.kind == NDI_NAME && !is(last, KEYWORDS "define explicit ")) || is(last, " > >> ");
}

static void list_functions(const char *text, ndi_text *all) {
    for (ndi_token last = {.text = ""}, name = ndi_first_token(text); name.kind;
         last = name, name = ndi_next_token(name)) {
        ndi_token at = ndi_next_token(name);
        if (name.kind != NDI_NAME || is(name, KEYWORDS)) continue;
        if (is(at, " = ") && is(ndi_next_token(at), " [ "))
            at = ndi_past_brackets(ndi_next_token(at));
        else if (!is(at, " ( "))
            continue;
        if (is(at, " ( ")) at = ndi_past_brackets(at);
        while (at.kind == NDI_NAME || is(at, " -> :: ")) at = ndi_next_token(at);
        if (!is(at, " { ")) continue;
        const function own = {name, at, ndi_past_brackets(at).before,
                              is(ndi_next_token(name), " ( ") && follows_type(last), false};
        ndi_append(all, &own, sizeof own);
    }
}

/* By the first place at which the function has the name. */
static bool is_local(const function *own, ndi_token name) {
    ndi_token last = own->name, at = ndi_next_token(last);
    while (at.text < name.text && !ndi_same_token(at, name)) last = at, at = ndi_next_token(at);
    if (is(last, " [ ")) return at.text > own->body.text;
    return follows_type(last) || is(last, " , ");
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
        if (at.kind != NDI_NAME || is(at, KEYWORDS " auto ")) continue;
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
        if (has_left && is(own, " + - * / < <= > >= == != ")) right = at->text;
        if (is(own, " ; , ? : && || { # return" CHANGES)) has_left = false, right = NULL;
    }
    return has_any;
}

void ndi_refuse_unordered_calls(const char *text, ndi_text *out) {
    ndi_text all = {0};
    list_functions(text, &all);
    /* A function is mostly defined before those that call it. */
    NDI_FOR_ALL(function, each, all) each->has_effects = find_effects(&all, each);
    const char *found = NULL;
    for (ndi_token at = ndi_first_token(text); at.kind;) search(&all, &at, &found);
    out->failed |= all.failed;
    ndi_text_free(&all);
    if (found) ndi_append(out, text, (size_t)(found - text));
    if (found) ndi_print(out, " no_gradient_through_two_calls_with_effects_in_one_expression + ");
    ndi_print(out, "%s", found ? found : text);
}

static bool takes_integers(const function *own) {
    for (ndi_token at = own->name; at.text < own->body.text; at = ndi_next_token(at))
        if (is(at, NDI_INTEGERS "bool ")) return true;
    return false;
}

/* Only the first of its name counts. */
static bool is_overloaded_for_integers(const ndi_text *all, const function *own) {
    int count = 0, with_integers = 0;
    NDI_FOR_ALL(const function, each, *all) {
        if (!each->has_result_type || !ndi_same_token(each->name, own->name)) continue;
        if (each < own) return false;
        count++, with_integers += takes_integers(each);
    }
    return own->has_result_type && count > 1 && with_integers > 0;
}

void ndi_refuse_misled_overloads(const char *text, ndi_text *out) {
    ndi_text all = {0};
    list_functions(text, &all);
    NDI_FOR_ALL(const function, each, all) {
        if (each->end < text || !is_overloaded_for_integers(&all, each)) continue;
        ndi_append(out, text, (size_t)(each->end - text));
        text = each->end;
        ndi_print(
            out,
            " template <class... nd_A> requires nd_any_plain<nd_A...> void %.*s(nd_A...) = delete;",
            (int)each->name.length, each->name.text);
    }
    out->failed |= all.failed;
    ndi_text_free(&all);
    ndi_print(out, "%s", text);
}
