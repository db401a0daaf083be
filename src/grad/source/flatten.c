#include "grad/source/flatten.h"

#include "core/tokens.h"
#include "jit/declare.h"
#include "jit/generate.h"
#include "jit/headers.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

/* Guards are left to the compiler too, so headers that include each other are printed often. */
enum { MOST_BYTES = 8 << 20 };

typedef struct file {
    const struct file *includer;
    const char *path, *text; /* The source has a NULL path. */
    const char *first_line;
} file;

static bool is_embedded(const char *name, int length) {
    for (const ndi_header *header = ndi_headers; header->name; header++)
        if (strncmp(header->name, name, (size_t)length) == 0 && !header->name[length]) return true;
    return false;
}

/* Gives a path to be freed, or NULL. */
static char *find_in(const char *folder, int folder_length, const char *name, int length) {
    char *path = NULL;
    if (asprintf(&path, "%.*s/%.*s", *name == '/' ? 0 : folder_length, folder, length, name) < 0)
        return NULL;
    char *real = realpath(path, NULL);
    free(path);
    return real;
}

static char *find(const ndi_program *program, const file *from, const char *quote) {
    const char *name = quote + 1;
    const int length = (int)strcspn(name, *quote == '"' ? "\"\n" : ">\n");
    char *path = NULL;
    if (*quote == '"' && from->path)
        path = find_in(from->path, (int)(strrchr(from->path, '/') - from->path), name, length);
    if (!path && is_embedded(name, length)) return NULL;
    for (int i = 0; i < program->include_dirs.count && !path; i++)
        path = find_in(program->include_dirs.items[i], PATH_MAX, name, length);
    return path ? path : *name == '/' ? find_in("", 0, name, length) : NULL;
}

static void print_line(ndi_text *out, const ndi_program *program, const file *own, const char *at) {
    int line = 1;
    for (const char *c = own->first_line; c < at; c++) line += *c == '\n';
    ndi_print(out, "\n#line %d ", line);
    ndi_print_quoted(out, own->path ? own->path : program->path);
}

static void print_file(const ndi_program *program, const file *own, ndi_text *out);

/* False if it cannot be read. */
static bool print_header(const ndi_program *program, const file *from, const char *path,
                         ndi_text *out) {
    for (const file *open = from; open; open = open->includer)
        if (open->path && strcmp(open->path, path) == 0) return true;
    ndi_text text = {0};
    const int error = ndi_read_file(path, &text);
    out->failed |= error == ENOMEM;
    if (!error) {
        const file own = {from, path, ndi_skip_mark(text.data), text.data};
        const uint64_t name = (uint64_t)ndi_hash_text(NDI_HASH_START, path);
        ndi_print(out, "\n#ifndef ND_ONCE_%" PRIx64, name);
        print_line(out, program, &own, own.first_line);
        ndi_print(out, "\n");
        print_file(program, &own, out);
        ndi_print(out, "\n\n#endif");
    }
    ndi_text_free(&text);
    return !error;
}

static void print_file(const ndi_program *program, const file *own, ndi_text *out) {
    const char *printed = own->text;
    for (ndi_token at = ndi_first_token(printed); at.kind;) {
        if (*at.text != '#') {
            at = ndi_next_token(at);
            continue;
        }
        const ndi_token word = ndi_next_token(at), subject = ndi_next_token(word);
        const char *end = ndi_end_of_directive(at);
        ndi_append(out, printed, (size_t)(at.text - printed));
        printed = at.text;
        if (own->path && ndi_token_in(word, " pragma ") && ndi_token_in(subject, " once ")) {
            ndi_print(out, "#define ND_ONCE_%" PRIx64,
                      (uint64_t)ndi_hash_text(NDI_HASH_START, own->path));
            printed = subject.text + subject.length;
        }
        if (ndi_token_in(word, " include ") && subject.kind && strchr("\"<", *subject.text) &&
            out->size < MOST_BYTES) {
            errno = 0;
            char *path = find(program, own, subject.text);
            out->failed |= errno == ENOMEM;
            if (path && print_header(program, own, path, out)) {
                printed = subject.text + strcspn(subject.text + 1, "\">\n") + 2;
                print_line(out, program, own, at.text);
                ndi_print(out, "\n");
                end = printed;
            }
            free(path);
        }
        at = ndi_first_token(end);
    }
    ndi_print(out, "%s", printed);
}

void ndi_flatten(const ndi_program *program, ndi_text *out) {
    ndi_text text = {0};
    ndi_print_source(&text, program);
    out->failed |= text.failed;
    const char *source = text.failed ? NULL : strstr(text.data, program->source);
    if (source) print_file(program, &(file){.text = text.data, .first_line = source}, out);
    ndi_text_free(&text);
}
