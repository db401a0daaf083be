#include "grad/source/calls.h"

#include "grad/source/words.h"

#define DRAWS " uniform normal bits integer "
#define CHANGES " = += -= *= /= %= ^= |= &= <<= >>= ++ -- "
#define KEYWORDS " return else do if for while switch constexpr "

/* A function or a named lambda, from its name to the end of its body. */
typedef struct function {
    ndi_token name; /* Of an operator, its symbol. */
    ndi_token parameters, body;
    const char *end;
    const char *result; /* What starts an overload of it, or NULL if none can follow it. */
    bool constructs, has_effects;
} function;

static bool follows_type(ndi_token last) {
    return (last.kind == NDI_NAME && !is(last, KEYWORDS "define explicit ")) || is(last, " > >> ");
}

/* From the end of the parameters to the body, if one follows. */
static ndi_token past_head(ndi_token at) {
    while (at.kind == NDI_NAME || is(at, " -> :: ")) at = ndi_next_token(at);
    if (!is(at, " : ")) return at;
    while (is(at, " : , ") && ndi_next_token(at).kind == NDI_NAME) /* A constructor's list. */
        at = ndi_past_brackets(ndi_next_token(ndi_next_token(at)));
    return at;
}

static void list_functions(const char *text, ndi_text *all) {
    ndi_token last = {.text = ""}, latest_class = last;
    bool is_friend = false;
    for (ndi_token name = ndi_first_token(text); name.kind;
         last = name, name = ndi_next_token(name)) {
        if (is(name, " friend ; { ")) is_friend = is(name, " friend ");
        if (name.kind != NDI_NAME || is(name, KEYWORDS)) continue;
        ndi_token at = ndi_next_token(name);
        if (is(last, " struct class ") && is(at, " { : final ")) latest_class = name;
        const bool is_lambda = is(at, " = ") && is(ndi_next_token(at), " [ ");
        const bool is_operator = is(name, " operator ") && at.kind == NDI_SYMBOL;
        const ndi_token symbol = at;
        if (is_operator) at = ndi_past_brackets(at);
        if (is_lambda) at = ndi_past_brackets(ndi_next_token(at));
        if (!is_lambda && !is(at, " ( ")) continue;
        const ndi_token parameters = at;
        at = past_head(is(at, " ( ") ? ndi_past_brackets(at) : at);
        if (!is(at, " { ")) continue;
        function own = {.name = is_operator ? symbol : name,
                        .parameters = parameters,
                        .body = at,
                        .end = ndi_past_brackets(at).before,
                        .constructs = ndi_same_token(name, latest_class)};
        if (!is_lambda && (follows_type(last) || (is_operator && is(last, " & "))))
            own.result = is_friend ? "friend void" : "void";
        if (own.constructs) own.result = is(last, " :: ~ ") ? NULL : "";
        ndi_append(all, &own, sizeof own);
    }
}

/* By the first place at which the function has the name. A constructor's members are its own. */
static bool is_local(const function *own, ndi_token name) {
    ndi_token before = own->name, last = before, at = ndi_next_token(last);
    while (at.text < name.text && !ndi_same_token(at, name))
        before = last, last = at, at = ndi_next_token(at);
    if (at.text > own->body.text &&
        (own->constructs || is(last, " [ ") || (is(last, " * ") && follows_type(before))))
        return true;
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
    for (ndi_token at = own->parameters; at.text < own->body.text; at = ndi_next_token(at))
        if (is(at, NDI_INTEGERS "bool ")) return true;
    return false;
}

/* 0 for what may have any number of parameters. */
static int count_operands(const function *own) {
    int count = 1, angles = 0;
    if (own->name.kind == NDI_NAME || is(own->name, " ( ")) return 0;
    for (ndi_token at = ndi_next_token(own->parameters); at.kind && !is(at, " ) ");
         at = ndi_past_brackets(at)) {
        angles += is(at, " < ") - is(at, " > ") - 2 * is(at, " >> ");
        count += angles == 0 && is(at, " , ");
    }
    return count;
}

/* Only the first of them counts. */
static bool is_overloaded_for_integers(const ndi_text *all, const function *own) {
    int count = 0, with_integers = 0;
    NDI_FOR_ALL(const function, each, *all) {
        if (!each->result || !ndi_same_token(each->name, own->name) ||
            count_operands(each) != count_operands(own))
            continue;
        if (each < own) return false;
        count++, with_integers += takes_integers(each);
    }
    return own->result && count > 1 && with_integers > 0;
}

static void print_deleted_overload(ndi_text *out, const function *own) {
    static const struct {
        const char *declared, *used;
    } types[] = {{"class... nd_A", "nd_A..."},
                 {"class nd_A", "nd_A"},
                 {"class nd_A, class nd_B", "nd_A, nd_B"}};
    const int count = count_operands(own) % 3;
    const char *closer = is(own->name, " ( ") ? ")" : is(own->name, " [ ") ? "]" : "";
    ndi_print(out, " template <%s> requires nd_any_plain<%s> %s %s%.*s%s(%s) = delete;",
              types[count].declared, types[count].used, own->result,
              own->name.kind == NDI_NAME ? "" : "operator", (int)own->name.length, own->name.text,
              closer, types[count].used);
}

void ndi_refuse_misled_overloads(const char *text, ndi_text *out) {
    ndi_text all = {0};
    list_functions(text, &all);
    NDI_FOR_ALL(const function, each, all) {
        if (each->end < text || !is_overloaded_for_integers(&all, each)) continue;
        ndi_append(out, text, (size_t)(each->end - text));
        text = each->end;
        print_deleted_overload(out, each);
    }
    out->failed |= all.failed;
    ndi_text_free(&all);
    ndi_print(out, "%s", text);
}
