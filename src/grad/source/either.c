#include "grad/source/either.h"

#include "grad/source/words.h"

static int from_to(ndi_token first, ndi_token after) { return (int)(after.before - first.text); }

/* Stops at whatever binds more loosely than `?`. */
static ndi_token past_test(ndi_token at) {
    while (at.kind && !is(at, " ? : , ; ) ] } throw" NDI_CHANGES_TO)) at = ndi_past_brackets(at);
    return at;
}

/* Returns false if the brackets do not hold tests and arms that are each a name with its links. */
static bool print_branches(ndi_token open, ndi_text *out) {
    const ndi_token links = ndi_past_brackets(open), assignment = ndi_past_links(links);
    const int linked = (int)(assignment.before - links.before);
    for (ndi_token test = ndi_next_token(open);;) {
        const ndi_token mark = past_test(test);
        const bool is_first = test.before == open.text + 1, is_last = !is(mark, " ? ");
        const ndi_token arm = is_last ? test : ndi_next_token(mark),
                        after = ndi_past_links(ndi_next_token(arm));
        if (arm.kind != NDI_NAME || (is_first && is_last) || !is(after, is_last ? " ) " : " : "))
            return false;
        const int length = from_to(arm, after);
        if (is_first)
            ndi_print(out, " nd_either((%.*s%.*s),", length, arm.text, linked, links.before);
        if (!is_last) ndi_print(out, " if (%.*s)", from_to(test, mark), test.text);
        ndi_print(out, " nd_change(%.*s%.*s);%s", length, arm.text, linked, links.before,
                  is_last ? ")" : " else");
        if (is_last) return true;
        test = ndi_next_token(after);
    }
}

void ndi_branch_assignments(const char *text, ndi_text *out) {
    const char *printed = text, *body = NULL; /* That of the latest `if` or loop. */
    for (ndi_token last = {.text = ""}, at = ndi_first_token(text); at.kind;
         last = at, at = ndi_next_token(at)) {
        if (!is(at, " ( ") || at.text < printed) continue;
        const bool starts_statement = is(last, " ; { } else ") || at.text == body;
        if (is(last, " if for while ")) body = ndi_past_brackets(at).text;
        if (!starts_statement) continue;
        const ndi_token assignment = ndi_past_links(ndi_past_brackets(at));
        if (!is(assignment, NDI_ASSIGNMENTS) || is(ndi_next_token(assignment), " { ") ||
            ndi_has_any(at, assignment.text, " # "))
            continue;
        ndi_text branches = {0};
        if (print_branches(at, &branches) && !branches.failed) {
            ndi_print(out, "%.*s%s", (int)(at.text - printed), printed, branches.data);
            printed = assignment.before;
        }
        out->failed |= branches.failed;
        ndi_text_free(&branches);
    }
    ndi_print(out, "%s", printed);
}
