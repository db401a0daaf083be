#include "grad/source/loops.h"

#include "core/layout.h"
#include "grad/source/words.h"

#include <ctype.h>

#define CONTROLS " for while do if else switch case goto "

enum { MOST_TRIPS = 8, MOST_TOKENS = 3000, LARGEST = 1000 };

/* The values that something may have. */
typedef struct range {
    long least, most;
    bool is_known;
} range;

typedef struct counter {
    const struct counter *outer;
    ndi_token name;
    range values;
} counter;

typedef struct unroller {
    const char *text;
    bool repeats, sees_statements;
} unroller;

/* ---- A loop's length */

static range range_of_literal(ndi_token at) {
    const long value = isdigit((unsigned char)*at.text) ? strtol(at.text, NULL, 0) : LARGEST;
    return (range){value, value, value < LARGEST};
}

/* By the numbers that the text defines it as, or assigns to it. */
static range range_of_name(const char *text, ndi_token name) {
    range found = {LARGEST, 0, false};
    for (ndi_token last = {.text = ""}, at = ndi_first_token(text); at.kind;
         last = at, at = ndi_next_token(at)) {
        if (!ndi_same_token(at, name)) continue;
        const ndi_token next = ndi_next_token(at);
        if (is(last, " ++ -- ") || is(next, " ++ -- += -= *= /= ")) return (range){0};
        if (!is(last, " define ") && !is(next, " = ")) continue;
        const ndi_token value = is(next, " = ") ? ndi_next_token(next) : next;
        const range own = range_of_literal(value);
        if (!own.is_known || is(ndi_next_token(value), " * + << ")) return (range){0};
        found = (range){ndi_min(found.least, own.least), ndi_max(found.most, own.most), true};
    }
    return found;
}

static range range_of_term(const char *text, const counter *counters, ndi_token at) {
    if (at.kind != NDI_NAME) return range_of_literal(at);
    for (; counters; counters = counters->outer)
        if (ndi_same_token(counters->name, at)) return counters->values;
    return range_of_name(text, at);
}

/* Goes past a sum of terms. */
static range take_sum(const char *text, const counter *counters, ndi_token *at) {
    range sum = {.is_known = true};
    do {
        const bool is_negative = is(*at, " - ");
        if (is(*at, " + - ")) *at = ndi_next_token(*at);
        const range own = range_of_term(text, counters, *at);
        if (!own.is_known) return own;
        sum.least += is_negative ? -own.most : own.least;
        sum.most += is_negative ? -own.least : own.most;
        *at = ndi_next_token(*at);
    } while (is(*at, " + - "));
    return sum;
}

static ndi_token next_semicolon(ndi_token at) {
    while (at.kind && !is(at, " ; ) ] } ")) at = ndi_past_brackets(at);
    return at;
}

/* Gives the counter the values that it has in the loop whose head starts at `at`. */
static void follow_head(const char *text, counter *own, ndi_token at) {
    for (; at.kind == NDI_NAME; at = ndi_next_token(at)) own->name = at;
    if (!own->name.kind || !is(at, " = ")) return;
    at = ndi_next_token(at);
    const range start = take_sum(text, own->outer, &at);
    const ndi_token tested = ndi_next_token(next_semicolon(at)), sign = ndi_next_token(tested);
    if (!start.is_known || !is(at, " ; , ") || !ndi_same_token(tested, own->name) ||
        !is(sign, " < <= > >= "))
        return;
    at = ndi_next_token(sign);
    const range bound = take_sum(text, own->outer, &at);
    own->values = is(sign, " < <= ") ? (range){start.least, bound.most - is(sign, " < "), true}
                                     : (range){bound.least + is(sign, " > "), start.most, true};
    own->values.is_known = bound.is_known && is(at, " ; && ") &&
                           own->values.most >= own->values.least &&
                           own->values.most - own->values.least < MOST_TRIPS;
}

/* ---- Its body */

/* The last token of the statement, or an end if there is any doubt. */
static ndi_token end_of(ndi_token at) {
    const ndi_token doubt = {.text = ""};
    if (*at.text == '#')
        return is(ndi_next_token(at), " pragma ")
                   ? end_of(ndi_first_token(ndi_end_of_directive(at)))
                   : doubt;
    if (is(at, " { ")) {
        for (at = ndi_next_token(at); at.kind && !is(at, " ) ] } ");) at = ndi_past_brackets(at);
        return at;
    }
    if (is(at, " ND_UNROLL ")) return end_of(ndi_next_token(at));
    if (is(at, " for while if switch ") && is(ndi_next_token(at), " ( ")) {
        const ndi_token end = end_of(ndi_past_brackets(ndi_next_token(at)));
        const ndi_token next = ndi_next_token(end);
        return is(at, " if ") && is(next, " else ") ? end_of(ndi_next_token(next)) : end;
    }
    while (at.kind && !is(at, CONTROLS "; ) ] } # ")) at = ndi_past_brackets(at);
    return is(at, " ; ") ? at : doubt;
}

/* A macro could hide where a statement ends, or a jump. */
static bool hides_statements(const char *text) {
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at))
        if (is(at, " # ") && is(ndi_next_token(at), " define ") &&
            ndi_has_any(at, ndi_end_of_directive(at), CONTROLS "; { } break continue "))
            return true;
    return false;
}

static bool has_only_pragmas(ndi_token at, const char *end) {
    for (; at.kind && at.text <= end; at = ndi_next_token(at))
        if (is(at, " # ") && !is(ndi_next_token(at), " pragma ")) return false;
    return !is(at, " # ") || is(ndi_next_token(at), " pragma define include undef ");
}

static long count_tokens(const char *text) {
    long count = 0;
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at)) count++;
    return count;
}

/* ---- Printing */

static void print_part(const unroller *u, const counter *counters, const char *from,
                       const char *end, ndi_text *out);

static int between(ndi_token first, ndi_token last) { return (int)(last.text - first.text) - 1; }

/* Returns where it has printed up to, or NULL if the loop is left to the caller. */
static const char *print_loop(const unroller *u, const counter *outer, ndi_token last, ndi_token at,
                              ndi_text *out) {
    counter own = {.outer = outer};
    const ndi_token open = ndi_next_token(at), first = next_semicolon(ndi_next_token(open)),
                    second = next_semicolon(ndi_next_token(first)),
                    close = next_semicolon(ndi_next_token(second)), start = ndi_next_token(close);
    follow_head(u->text, &own, ndi_next_token(open));
    if (!own.values.is_known || !is(second, " ; ") || !is(close, " ) ")) return NULL;
    const long trips = own.values.most - own.values.least + 1;
    const ndi_token end = end_of(start);
    const bool has_body = u->sees_statements && is(end, " ; } ") &&
                          has_only_pragmas(at, end.text) &&
                          !ndi_has_any(start, end.text, " goto static ");
    const bool skips = has_body && ndi_has_any(start, end.text, " continue ");
    ndi_text body = {0};
    if (has_body) print_part(u, &own, start.before, end.text + 1, &body);
    out->failed |= body.failed;
    const bool repeats = u->repeats && body.data &&
                         trips * count_tokens(body.data) <= MOST_TOKENS &&
                         !(skips && ndi_has_any(start, end.text, " break "));
    const int name = (int)own.name.length;
    if (repeats) {
        ndi_print(out, "%.*s) { nd_unrolled(%.*s);", (int)(second.text + 1 - at.text), at.text,
                  name, own.name.text);
        for (long trip = 0; trip < trips; trip++)
            ndi_print(out, " %s{%s}%s %.*s; if (!(%.*s)) break;", skips ? "do " : "", body.data,
                      skips ? " while (0);" : "", between(second, close), second.text + 1,
                      between(first, second), first.text + 1);
        ndi_print(out, " }");
    } else {
        if (is(last, " ; { } ) else ")) ndi_print(out, "ND_SHORT_LOOP ");
        if (body.data)
            ndi_print(out, "%.*s { nd_unrolled(%.*s); %s }", (int)(start.before - at.text), at.text,
                      u->repeats ? 0 : name, own.name.text, body.data);
    }
    ndi_text_free(&body);
    return has_body ? end.text + 1 : NULL;
}

static void print_part(const unroller *u, const counter *counters, const char *from,
                       const char *end, ndi_text *out) {
    for (ndi_token last = {.kind = NDI_SYMBOL, .text = ";", .length = 1},
                   at = ndi_first_token(from);
         at.kind && at.text < end; last = at, at = ndi_next_token(at)) {
        if (!is(at, " for ") || !is(ndi_next_token(at), " ( ")) continue;
        ndi_append(out, from, (size_t)(at.text - from));
        const char *printed = print_loop(u, counters, last, at, out);
        from = printed ? printed : at.text;
        if (printed) at = (ndi_token){NDI_SYMBOL, printed - 1, printed - 1, 1};
    }
    ndi_append(out, from, (size_t)(end - from));
}

static void print_all(const char *text, bool repeats, ndi_text *out) {
    const char *end = text + strlen(text);
    repeats &= !ndi_has_any(ndi_first_token(text), end,
                            " __LINE__ __COUNTER__ __builtin_LINE source_location ");
    print_part(&(unroller){text, repeats, !hides_statements(text)}, NULL, text, end, out);
}

void ndi_mark_loops(const char *text, ndi_text *out) { print_all(text, false, out); }
void ndi_unroll_loops(const char *text, ndi_text *out) { print_all(text, true, out); }
