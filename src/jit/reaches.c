/* The text is cut into its outermost definitions, and those that the function names are followed.
 */
#include "jit/reaches.h"

#include "core/includes.h"
#include "core/tokens.h"
#include "jit/headers.h"

typedef struct definition {
    ndi_token name, first;
    const char *end;
    bool is_reached;
} definition;

/* Its name is the last word before a bracket or a value. A namespace's head stands alone. */
static definition take_definition(ndi_token first) {
    definition own = {.first = first, .name = first};
    if (*first.text == '#') {
        own.name = ndi_next_token(ndi_next_token(first));
        own.end = ndi_end_of_directive(first);
        return own;
    }
    const bool opens = ndi_token_in(first, " namespace ");
    bool is_named = false;
    int depth = 0, angles = 0;
    for (ndi_token at = first; at.kind; at = ndi_next_token(at)) {
        own.end = at.text + at.length;
        const int symbol = at.kind == NDI_SYMBOL ? *at.text : '\0';
        if (!is_named) angles += (symbol == '<') - (symbol == '>');
        is_named |= angles <= 0 && symbol && strchr("({[=", symbol);
        if (!is_named && angles <= 0 && at.kind == NDI_NAME) own.name = at;
        depth += (symbol == '{') - (symbol == '}');
        if ((depth <= 0 && (symbol == ';' || symbol == '}')) || (opens && depth > 0)) break;
    }
    return own;
}

static bool follow(const ndi_text *all, ndi_token name, const char *method) {
    bool calls = false;
    NDI_FOR_ALL(definition, each, *all) {
        if (calls || each->is_reached || !ndi_same_token(each->name, name)) continue;
        each->is_reached = true;
        for (ndi_token at = each->first, last = at; at.kind && at.text < each->end && !calls;
             last = at, at = ndi_next_token(at))
            calls = at.kind == NDI_NAME &&
                    ((ndi_token_in(at, method) && ndi_token_in(last, " . -> ")) ||
                     follow(all, at, method));
    }
    return calls;
}

/* `method` has a space on each side. */
static bool reaches(const char *text, const char *function, const char *method) {
    ndi_text all = {0};
    for (ndi_token at = ndi_first_token(text); at.kind;) {
        const definition own = take_definition(at);
        ndi_append(&all, &own, sizeof own);
        at = ndi_first_token(own.end);
    }
    bool calls = false;
    for (ndi_token at = ndi_first_token(function); at.kind && !calls; at = ndi_next_token(at))
        calls = follow(&all, at, method);
    ndi_text_free(&all);
    return calls;
}

bool ndi_may_call_at(const ndi_program *program) {
    return !program->built_in && (strstr(program->source, "include \"") ||
                                  reaches(program->source, program->function, " at "));
}

bool ndi_calls_contains(const ndi_program *program) {
    return !program->built_in && strstr(program->source, "contains") &&
           reaches(program->source, program->function, " contains ");
}

bool ndi_calls_at(const ndi_program *program) {
    ndi_depends read = {0};
    ndi_text all = {0};
    ndi_trace_includes(&(ndi_source){.text = program->source, .headers = ndi_headers},
                       &(ndi_search){.directories = &program->include_dirs}, &read);
    ndi_print(&all, "%s", program->source);
    ndi_dependency record;
    size_t at = 0;
    for (const char *path; (path = ndi_next_dependency(&read.records, &at, &record));) {
        ndi_text text = {0};
        if (record.presence == NDI_FILE && !ndi_read_file(path, &text))
            ndi_print(&all, "\n%s", text.data);
        ndi_text_free(&text);
    }
    const bool calls = !all.failed && reaches(all.data, program->function, " at ");
    ndi_text_free(&read.records);
    ndi_text_free(&all);
    return calls;
}
