#include "grad/source/subscripts.h"

#include "grad/source/functions.h"
#include "grad/source/passing.h"
#include "grad/source/words.h"

#define STATEMENT_STARTS " ; { } ) else "

typedef enum use { UNKNOWN, READING, WRITING, LENDING } use;

enum { MOST_COUNTERS = 8 };

typedef struct marker {
    ndi_text *out;
    const char *printed, *matrices;
    const char *scope; /* The start of the outermost declaration. */
    ndi_binder binder;
    bool follows_angle; /* A `>` may end a type. */
    int counter_count;  /* Of the unrolled loops around. */
    ndi_token counters[MOST_COUNTERS];
} marker;

/* The inside of a pair of brackets. */
typedef struct list {
    ndi_callee callee;
    int position;      /* Of the argument; negative once a comma may be a template's. */
    bool is_statement; /* The call is a whole one. */
} list;

/* A name with its links: the members, calls and subscripts that follow it. */
typedef struct chain {
    ndi_token last, name, after;
    bool has_call;
} chain;

static chain chain_from(ndi_token last, ndi_token name) {
    chain own = {last, name, ndi_next_token(name), false};
    for (; ndi_is_link(own.after); own.after = ndi_past_link(own.after))
        own.has_call |= is(own.after, " ( ");
    return own;
}

/* ---- What is done with a chain */

static bool may_declare(const marker *m, chain own) {
    if (own.last.kind == NDI_NAME) return !is(own.last, " return else do ");
    if (is(own.last, " > >> ")) return m->follows_angle && is(own.after, " ; , ) = { ");
    if (is(own.after, " = ")) return is(ndi_next_token(own.after), " { ") && is(own.last, " , * ");
    /* A constructor's list ends in a brace. */
    ndi_token end = own.after;
    while (is(end, " , ") && ndi_next_token(end).kind == NDI_NAME)
        end = chain_from(end, ndi_next_token(end)).after;
    if (is(own.last, " : , ") && is(end, " { ")) return true;
    return is(own.last, " , ") && is(own.after, " ; , ") &&
           is(ndi_end_of_statement(own.after), " ; ");
}

/* A loan ends with its statement, so nothing may follow the change. */
static bool ends_statement(ndi_token at) { return is(ndi_end_of_expression(at), " ; "); }

static use use_as_argument(const marker *m, const list *around, chain own) {
    if (!is(own.last, " ( , ? : ")) return UNKNOWN;
    const ndi_passing passing = ndi_passing_to(&m->binder, around->callee, around->position);
    if (passing == NDI_PASSES_VALUE) return READING;
    return passing == NDI_PASSES_LOAN && around->is_statement && is(own.last, " ( , ") &&
                   is(own.after, " , ) ")
               ? LENDING
               : UNKNOWN;
}

static use use_of(const marker *m, const list *around, chain own) {
    if (is(own.last, " & ") && around->is_statement && around->position == 0 &&
        is(around->callee.name, " atomicAdd" NDI_ATOMICS))
        return LENDING;
    if (is(around->callee.name, " nd_change ")) return LENDING;
    if (is(own.name, NDI_KEYWORDS NDI_INTEGERS "auto delete operator decltype float double ") ||
        is(own.last, " . -> :: & ++ -- ") || may_declare(m, own))
        return UNKNOWN;
    const bool is_statement = is(own.last, STATEMENT_STARTS);
    if (is_statement && is(own.after, NDI_ASSIGNMENTS "++ -- ") && ends_statement(own.after))
        return LENDING;
    if (is(own.after, " ++ -- ")) return UNKNOWN;
    /* A loop over a range binds a reference of its own. */
    const bool may_be_bound = ndi_may_bind_after(&m->binder, (ndi_token){.text = ""}, own.last) ||
                              (is(own.last, " : ") && own.has_call);
    if (is(own.after, NDI_ASSIGNMENTS)) return !may_be_bound || is_statement ? WRITING : UNKNOWN;
    const bool is_operand = is(own.last, NDI_OPERATORS) || is(own.after, NDI_OPERATORS);
    return !may_be_bound || (is_operand && !ndi_may_bind_operands(&m->binder))
               ? READING
               : use_as_argument(m, around, own);
}

/* ---- Which links may be chosen at run time */

static bool is_known(const marker *m, ndi_token at) {
    for (int k = 0; k < m->counter_count; k++)
        if (ndi_same_token(m->counters[k], at)) return true;
    return at.kind == NDI_LITERAL || is(at, " , + - * / % [ ");
}

/* The number of expressions between the brackets, or 0 if the compiler will know them all. */
static int count_unknowns(const marker *m, ndi_token open) {
    int count = 1;
    bool are_known = true;
    for (ndi_token at = ndi_next_token(open); at.kind && !is(at, " ) ] ");
         at = ndi_past_brackets(at)) {
        count += is(at, " , ");
        are_known &= is_known(m, at);
    }
    return are_known ? 0 : count;
}

/* A function's name cannot be marked, so this goes by the declarations before the call. */
static bool is_variable(const marker *m, ndi_token name) {
    ndi_token before = {.text = ""}, last = before;
    for (ndi_token at = ndi_first_token(m->scope); at.text < name.text;
         before = last, last = at, at = ndi_next_token(at)) {
        if (!ndi_same_token(at, name) || is(last, " using class struct typename ")) continue;
        const ndi_token next = ndi_next_token(at);
        if (is(last, " , ")
                ? is(next, " ; = ")
                : (ndi_follows_type(last) || is(last, " & ")) && is(next, " = ; , ) { : "))
            return true;
        if (before.kind == NDI_LITERAL && is(last, " > ") && is(next, " ( ")) return true;
    }
    return false;
}

/* `previous` is the link before it, or the chain's name. */
static bool may_choose(const marker *m, ndi_token previous, ndi_token link) {
    if (is(link, " [ ")) return count_unknowns(m, link) == 1;
    if (is(link, " . "))
        return is(ndi_next_token(link), " column ") && is(ndi_past_link(link), " ( ") &&
               count_unknowns(m, ndi_past_link(link)) == 1;
    if (!is(link, " ( ") || count_unknowns(m, link) != 2) return false;
    if (previous.kind == NDI_NAME) return is_variable(m, previous);
    return is(previous, " ( [ ") || is(ndi_next_token(previous), m->matrices);
}

static const char *mark_for(const marker *m, use kind, ndi_token previous, ndi_token link) {
    const ndi_token next = ndi_past_link(link);
    if (!kind || (kind == WRITING && ndi_is_link(next)) || !may_choose(m, previous, link))
        return NULL;
    if (kind == WRITING) return "nd_writing(";
    if (is(link, " [ ") && is(next, " [ "))
        return kind == READING ? "nd_reading_rows(" : "nd_lending_rows(";
    return kind == READING ? "nd_reading(" : "nd_lending(";
}

/* ---- Printing */

static void insert(marker *m, const char *at, const char *words) {
    ndi_append(m->out, m->printed, (size_t)(at - m->printed));
    ndi_print(m->out, "%s", words);
    m->printed = at;
}

/* The last link's mark is the outermost. */
static void open_marks(marker *m, chain own, use kind, ndi_token previous, ndi_token link) {
    if (!ndi_is_link(link)) return;
    open_marks(m, own, kind, link, ndi_past_link(link));
    const char *mark = mark_for(m, kind, previous, link);
    if (mark) insert(m, own.name.text, mark);
}

static ndi_token mark_list(marker *m, list own, ndi_token last, bool is_outermost);

/* Returns the chain's last token. */
static ndi_token mark_chain(marker *m, const list *around, chain own) {
    ndi_token previous = own.name, link = ndi_next_token(own.name);
    bool is_wanted = false;
    for (; ndi_is_link(link) && !is_wanted; previous = link, link = ndi_past_link(link))
        is_wanted = may_choose(m, previous, link);
    const use kind = is_wanted ? use_of(m, around, own) : UNKNOWN;
    open_marks(m, own, kind, own.name, ndi_next_token(own.name));
    ndi_callee latest = {own.last, own.name};
    for (previous = own.name; ndi_is_link(link = ndi_next_token(latest.name)); previous = link) {
        if (mark_for(m, kind, previous, link)) insert(m, link.text, ")");
        const bool is_call = is(link, " ( ");
        const list inside = {.callee = is_call ? latest : (ndi_callee){link, link},
                             .is_statement = is_call && is(own.last, STATEMENT_STARTS) &&
                                             is(ndi_past_link(link), " ; ")};
        latest = (ndi_callee){link, is(link, " ( [ ") ? mark_list(m, inside, link, false)
                                                      : ndi_next_token(link)};
    }
    return latest.name;
}

/* Returns the bracket that closes `last`. */
static ndi_token mark_list(marker *m, list own, ndi_token last, bool is_outermost) {
    bool has_angle = false;
    const int counter_count = m->counter_count;
    for (ndi_token at = ndi_next_token(last);; last = at, at = ndi_next_token(at)) {
        if (!at.kind || (is(at, " ) ] } ") && !is_outermost)) {
            m->counter_count = counter_count;
            return at;
        }
        if (is(at, " nd_unrolled ") && m->counter_count < MOST_COUNTERS)
            m->counters[m->counter_count++] = ndi_next_token(ndi_next_token(at));
        ndi_follow_bindings(&m->binder, last, at);
        if (is_outermost && is(last, " ; } ")) m->scope = at.text;
        if (*at.text == '#') at.length = (size_t)(ndi_end_of_directive(at) - at.text);
        if (is(at, " < ; { && || if ")) m->follows_angle = is(at, " < ");
        has_angle |= is(at, " < ");
        if (is(at, " , ")) own.position = has_angle ? -1 : own.position + 1;
        if (is(at, " ( [ { ")) at = mark_list(m, (list){.callee = {at, at}}, at, false);
        if (at.kind == NDI_NAME && !is(at, " return else do "))
            at = mark_chain(m, &own, chain_from(last, at));
    }
}

void ndi_mark_subscripts(const char *text, const char *matrices, ndi_text *out) {
    const ndi_token start = {.text = text};
    marker own = {out, text, matrices, text, .binder = ndi_binder_for(text)};
    /* A macro may assign to its argument. */
    for (ndi_token at = ndi_first_token(text); at.kind; at = ndi_next_token(at)) {
        const ndi_token name = ndi_next_token(at);
        if (is(at, " define ") && name.text[name.length] == '(' &&
            own.binder.references < NDI_REFERENCE_PARAMETERS)
            own.binder.references = NDI_REFERENCE_PARAMETERS;
    }
    mark_list(&own, (list){.callee = {start, start}}, start, true);
    ndi_print(out, "%s", own.printed);
}
