#include "jit/bundles/kept_headers.h"

#include "core/error.h"

#include <limits.h>
#include <unistd.h>

static const ndi_kept_header *find_header(const ndi_recipe *recipe, const ndi_kept_header *like) {
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers)
        if (header->folder == like->folder && strcmp(header->name, like->name) == 0) return header;
    return NULL;
}

static nd_status keep_header(ndi_recipe *recipe, ndi_kept_header header, const char *path,
                             ndi_text *kept) {
    if (find_header(recipe, &header)) return ND_OK;
    ndi_text contents = {0}, name = {0};
    ndi_wire kept_name = {0};
    const int error = ndi_read_file(path, &contents);
    nd_status status = ndi_keep(kept, &contents, &header.contents);
    if (error) return ndi_fail_io(error, "cannot read \"%s\": %s", path, strerror(error));
    if (!status) ndi_print(&name, "%s", header.name);
    if (!status) status = ndi_keep(kept, &name, &kept_name);
    header.name = kept_name.data;
    if (!status) ndi_append(&recipe->headers, &header, sizeof header);
    return !status && recipe->headers.failed ? ndi_out_of_memory() : status;
}

nd_status ndi_keep_headers(ndi_recipe *recipe, const ndi_strings *folders, const ndi_depends *read,
                           ndi_text *kept) {
    nd_status status = read->records.failed ? ndi_out_of_memory() : ND_OK;
    ndi_dependency record;
    size_t at = 0;
    for (const char *path; !status && (path = ndi_next_dependency(&read->records, &at, &record));)
        for (int i = 0; i < folders->count && !status; i++) {
            const size_t length = strlen(folders->items[i]);
            if (record.presence != NDI_FILE || record.is_toolkits ||
                !ndi_starts(path, folders->items[i]) || path[length] != '/')
                continue;
            const ndi_kept_header header = {.folder = i % recipe->folders.count,
                                            .name = path + length + 1};
            status = keep_header(recipe, header, path, kept);
        }
    return status;
}

bool ndi_share_headers(ndi_recipe *recipe, const ndi_recipe *other) {
    NDI_FOR_ALL(const ndi_kept_header, header, other->headers)
        if (!find_header(recipe, header)) ndi_append(&recipe->headers, header, sizeof *header);
    return !recipe->headers.failed;
}

bool ndi_headers_clash(const ndi_recipe *a, const ndi_recipe *b) {
    NDI_FOR_ALL(const ndi_kept_header, header, a->headers) {
        const ndi_kept_header *other = find_header(b, header);
        if (other && !ndi_same_bytes(header->contents, other->contents)) return true;
    }
    return false;
}

bool ndi_same_headers(const ndi_recipe *a, const ndi_recipe *b) {
    NDI_FOR_ALL(const ndi_kept_header, header, a->headers)
        if (!find_header(b, header)) return false;
    return a->headers.size == b->headers.size && !ndi_headers_clash(a, b);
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
