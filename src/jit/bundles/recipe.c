#include "jit/bundles/recipe.h"

#include "core/error.h"

#include <limits.h>
#include <unistd.h>

enum { OWN_STRUCTS = 1, FAST_MATH = 2, CHECKED = 4, DEBUG = 8 };

void ndi_put_essence(ndi_text *out, const ndi_program *program) {
    ndi_put_string(out, program->source);
    ndi_put_number(out, OWN_STRUCTS * program->own_structs + FAST_MATH * program->fast_math +
                            CHECKED * program->checked + DEBUG * program->debug);
    ndi_put_strings(out, &program->defines);
    ndi_put_strings(out, &program->gpu_flags);
    int count = 0;
    while (program->types && program->types[count]) count++;
    ndi_put_number(out, count);
    for (int i = 0; i < count; i++) ndi_put_type(out, program->types[i]);
}

nd_status ndi_take_recipe(const ndi_recipe *recipe, ndi_program *program) {
    ndi_wire in = recipe->essence;
    program->path = recipe->path;
    program->source = ndi_get_string(&in);
    const int64_t flags = ndi_get_number(&in);
    program->own_structs = flags & OWN_STRUCTS;
    program->fast_math = flags & FAST_MATH;
    program->checked = flags & CHECKED;
    program->debug = flags & DEBUG;
    ndi_get_strings(&in, &program->defines);
    ndi_get_strings(&in, &program->gpu_flags);
    const int count = ndi_get_count(&in);
    program->types = calloc((size_t)count + 1, sizeof(const nd_type *));
    if (!program->types || program->defines.failed || program->gpu_flags.failed)
        return ndi_out_of_memory();
    for (int i = 0; i < count; i++) program->types[i] = ndi_get_type(&in);
    return in.failed ? ndi_fail(ND_ERR_IO, "the options of %s are damaged", recipe->path) : ND_OK;
}

void ndi_put_recipe(ndi_text *out, const ndi_recipe *recipe) {
    ndi_put_string(out, recipe->path);
    ndi_put_strings(out, &recipe->folders);
    ndi_put_bytes(out, recipe->essence.data, recipe->essence.size);
    ndi_put_number(out, (int64_t)NDI_COUNT_IN(recipe->headers, ndi_kept_header));
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers) {
        ndi_put_number(out, header->folder);
        ndi_put_string(out, header->name);
        ndi_put_bytes(out, header->contents.data, header->contents.size);
    }
}

void ndi_put_recipe_of(ndi_text *out, const ndi_program *program) {
    ndi_text essence = {0};
    ndi_put_essence(&essence, program);
    ndi_put_recipe(out, &(ndi_recipe){.path = program->path,
                                      .folders = program->include_dirs,
                                      .essence = ndi_wire_of(&essence)});
    out->failed |= essence.failed;
    ndi_text_free(&essence);
}

bool ndi_get_recipe(ndi_wire *in, ndi_recipe *recipe) {
    *recipe = (ndi_recipe){.path = ndi_get_string(in)};
    ndi_get_strings(in, &recipe->folders);
    if (recipe->folders.failed) return false;
    ndi_wire essence = recipe->essence = ndi_get_bytes(in);
    recipe->source = ndi_get_string(&essence);
    in->failed |= essence.failed;
    for (int left = ndi_get_count(in); left > 0 && !in->failed; left--) {
        ndi_kept_header header = {.folder = ndi_get_within(in, 0, recipe->folders.count - 1)};
        header.name = ndi_get_string(in);
        header.contents = ndi_get_bytes(in);
        ndi_append(&recipe->headers, &header, sizeof header);
    }
    return !recipe->headers.failed;
}

void ndi_recipe_free(ndi_recipe *recipe) {
    ndi_strings_free(&recipe->folders);
    ndi_text_free(&recipe->headers);
}

/* False if there is no such file. */
static bool read_real(const ndi_kept_header *header, const ndi_strings *folders, ndi_text *text) {
    char path[PATH_MAX];
    if (!folders || header->folder >= folders->count) return false;
    snprintf(path, sizeof path, "%s/%s", folders->items[header->folder], header->name);
    if (text) (void)ndi_read_file(path, text);
    return access(path, F_OK) == 0;
}

bool ndi_is_outdated(const ndi_recipe *recipe, const ndi_strings *folders) {
    bool differs = false;
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers) {
        ndi_text text = {0};
        differs |= read_real(header, folders, &text) &&
                   !ndi_same_bytes(ndi_wire_of(&text), header->contents);
        ndi_text_free(&text);
    }
    return differs;
}

/* The tree repeats each directory's own path, so that a name which goes up finds what it did. This
 * is how many levels a header's path may still go above the first of them. */
static int levels_above(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int depth = 0, least = 0;
    for (char *rest = NULL, *part = strtok_r(path, "/", &rest); part;
         part = strtok_r(NULL, "/", &rest)) {
        depth += strcmp(part, "..") == 0 ? -1 : strcmp(part, ".") != 0;
        least = depth < least ? depth : least;
    }
    return -least;
}

static nd_status write_header(const ndi_kept_header *header, const ndi_strings *real,
                              const ndi_header_tree *tree) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", tree->folders.items[header->folder], header->name);
    ndi_text own = {0};
    const ndi_wire text = read_real(header, real, &own) ? ndi_wire_of(&own) : header->contents;
    ndi_make_parents(path);
    const int error = own.failed ? ENOMEM : ndi_write_file(path, text.data, text.size);
    ndi_text_free(&own);
    return error ? ndi_fail_io(error, "cannot write %s: %s", path, strerror(error)) : ND_OK;
}

nd_status ndi_lay_out_headers(const ndi_recipe *recipe, const ndi_strings *real,
                              ndi_header_tree *tree) {
    *tree = (ndi_header_tree){0};
    bool is_needed = false;
    int64_t above = 0;
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers) {
        is_needed |= !read_real(header, real, NULL);
        above = ndi_max(above, levels_above(recipe->folders.items[header->folder], header->name));
    }
    char root[PATH_MAX];
    nd_status status = is_needed ? ndi_make_temporary_directory(root) : ND_OK;
    if (status) return status;
    if (is_needed && !(tree->root = strdup(root))) rmdir(root);
    ndi_text levels = {0};
    do ndi_print(&levels, "/up");
    while (--above > 0);
    for (int i = 0; i < recipe->folders.count && tree->root && !levels.failed; i++)
        ndi_add_string(&tree->folders, "%s%s/%s", root, levels.data, recipe->folders.items[i]);
    for (int i = 0; real && i < real->count; i++)
        ndi_add_string(&tree->folders, "%s", real->items[i]);
    if (tree->folders.failed || levels.failed || is_needed != (tree->root != NULL))
        status = ndi_out_of_memory();
    ndi_text_free(&levels);
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers)
        if (is_needed && !status) status = write_header(header, real, tree);
    return status;
}

void ndi_remove_headers(ndi_header_tree *tree) {
    if (tree->root) ndi_remove_tree(tree->root);
    free(tree->root);
    ndi_strings_free(&tree->folders);
    tree->root = NULL;
}
