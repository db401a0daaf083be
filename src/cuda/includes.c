#include "cuda/includes.h"

#include "core/error.h"

#include <libgen.h>
#include <limits.h>

typedef struct search {
    const ndi_strings *directories;
    ndi_strings *includes;
    bool any_marked;
} search;

static void scan(search *state, const char *text, const char *own_directory);

/* Follows one candidate for an included file. False if there is no such file. */
static bool visit(search *state, const char *directory, const char *name, int length) {
    char *path = NULL;
    ndi_text text = {0};
    if (asprintf(&path, "%s/%.*s", *name == '/' ? "" : directory, length, name) < 0)
        return state->includes->failed = true;
    char *real = realpath(path, NULL);
    bool found = real && ndi_read_file(real, &text) == 0;
    if (found && !ndi_has_string(state->includes, real)) {
        ndi_add_string(state->includes, "%s", real);
        /* A link may be pointed elsewhere later, so its own path is listed too. */
        if (strcmp(path, real) != 0) ndi_add_string(state->includes, "%s", path);
        state->any_marked |= ndi_skip_mark(text.data) != text.data;
        if (ndi_has_string(state->includes, real)) scan(state, text.data, dirname(path));
    }
    state->includes->failed |= text.failed;
    ndi_text_free(&text);
    free(real);
    free(path);
    return found;
}

static void scan(search *state, const char *text, const char *own_directory) {
    for (const char *at = strchr(text, '#'); at; at = strchr(at, '#')) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, "include", 7) != 0) continue;
        at += 7 + strspn(at + 7, " \t");
        if (*at != '"' && *at != '<') {
            state->includes->failed = true;
            continue;
        }
        int length = (int)strcspn(at + 1, *at == '"' ? "\"\n" : ">\n");
        bool found = *at == '"' && own_directory && visit(state, own_directory, at + 1, length);
        for (int i = 0; i < state->directories->count && !found; i++)
            found = visit(state, state->directories->items[i], at + 1, length);
    }
}

bool ndi_find_includes(const char *text, const ndi_strings *directories, ndi_strings *includes) {
    search state = {directories, includes, false};
    scan(&state, text, NULL);
    return state.any_marked;
}

nd_status ndi_mirror_includes(const ndi_strings *includes, const char *mirror) {
    for (int i = 0; i < includes->count; i++) {
        if (strstr(includes->items[i], "/../")) continue; /* It could climb out of the mirror. */
        char copy[2 * PATH_MAX];
        ndi_text text = {0};
        snprintf(copy, sizeof copy, "%s%s", mirror, includes->items[i]);
        ndi_make_parents(copy);
        int error = ndi_read_file(includes->items[i], &text);
        if (!error)
            error =
                ndi_write_file(copy, ndi_skip_mark(text.data), strlen(ndi_skip_mark(text.data)));
        ndi_text_free(&text);
        if (error)
            return ndi_fail_io(error, "cannot copy %s to %s: %s", includes->items[i], copy,
                               strerror(error));
    }
    return ND_OK;
}

void ndi_unmirror(char *text, const char *mirror) {
    size_t length = strlen(mirror);
    for (char *at = strstr(text, mirror); at; at = strstr(at, mirror))
        memmove(at, at + length, strlen(at + length) + 1);
}
