#include "bundle/draft.h"

#include "core/error.h"

#include <dirent.h>
#include <limits.h>
#include <stdarg.h>

nd_status ndi_warn(ndi_draft *draft, const char *format, ...) {
    char *message = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&message, format, values);
    va_end(values);
    if (length < 0) return ndi_out_of_memory();
    if (draft->options->warn && !ndi_has_string(&draft->warnings, message)) {
        ndi_add_string(&draft->warnings, "%s", message);
        NDI_CALL_BACK();
        draft->options->warn(draft->options->context, message);
    }
    free(message);
    return ND_OK;
}

/* ---- Sources and calls */

static bool same_folders(const ndi_strings *a, const ndi_strings *b) {
    bool same = a->count == b->count;
    for (int i = 0; i < a->count && same; i++) same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

static bool same_place(const ndi_recipe *a, const ndi_recipe *b) {
    return strcmp(a->path, b->path) == 0 && same_folders(&a->folders, &b->folders);
}

/* Finds the source that agrees with a recipe, or adds one, and gives it the recipe's headers. */
static nd_status add_source(ndi_draft *draft, const ndi_recipe *recipe, bool is_live, int *number) {
    *number = 0;
    NDI_FOR_ALL(ndi_draft_source, each, draft->sources) {
        if (same_place(&each->recipe, recipe) &&
            ndi_same_bytes(each->recipe.essence, recipe->essence) &&
            !ndi_headers_clash(&each->recipe, recipe))
            return ndi_share_headers(&each->recipe, recipe) ? ND_OK : ndi_out_of_memory();
        ++*number;
    }
    ndi_draft_source source = {{recipe->path, recipe->source, .essence = recipe->essence},
                               .is_live = is_live,
                               .earlier = NDI_NO_RECIPE};
    ndi_strings *folders = &source.recipe.folders;
    for (int i = 0; i < recipe->folders.count; i++)
        ndi_add_string(folders, "%s", recipe->folders.items[i]);
    if (!folders->failed) ndi_append(&draft->sources, &source, sizeof source);
    if (!folders->failed && !draft->sources.failed)
        return add_source(draft, recipe, is_live, number);
    ndi_strings_free(folders);
    return ndi_out_of_memory();
}

static nd_status add_call(ndi_draft *draft, int source, ndi_wire bytes, bool is_optional) {
    const ndi_draft_call call = {source, bytes, is_optional, false};
    ndi_append(&draft->calls, &call, sizeof call);
    return draft->calls.failed ? ndi_out_of_memory() : ND_OK;
}

static int compare_calls(const void *first, const void *second) {
    const ndi_draft_call *a = first, *b = second;
    if (a->source != b->source) return b->source - a->source;
    const int order = memcmp(a->bytes.data, b->bytes.data,
                             a->bytes.size < b->bytes.size ? a->bytes.size : b->bytes.size);
    if (order || a->bytes.size != b->bytes.size)
        return order ? order : a->bytes.size < b->bytes.size ? -1 : 1;
    return a->is_optional - b->is_optional;
}

/* Of equal calls, one that is needed comes first. */
static void drop_repeats(ndi_text *calls) {
    ndi_draft_call *all = (void *)calls->data;
    size_t count = 0;
    if (all) qsort(all, NDI_COUNT_IN(*calls, *all), sizeof *all, compare_calls);
    NDI_FOR_ALL(const ndi_draft_call, call, *calls)
        if (count == 0 || all[count - 1].source != call->source ||
            !ndi_same_bytes(all[count - 1].bytes, call->bytes))
            all[count++] = *call;
    calls->size = count * sizeof *all;
}

/* ---- Notes */

static nd_status add_note(ndi_draft *draft, ndi_wire record) {
    const ndi_hash ours = ndi_build_id();
    const ndi_wire build = ndi_get_bytes(&record);
    ndi_wire source = ndi_get_bytes(&record);
    const ndi_wire call = ndi_get_bytes(&record);
    ndi_recipe recipe = {0};
    int number = NDI_NO_RECIPE;
    nd_status status =
        !source.size || ndi_get_recipe(&source, &recipe) ? ND_OK : ndi_out_of_memory();
    if (!status && (record.failed || source.failed))
        status = ndi_fail(ND_ERR_IO, "the notes of the run are damaged");
    if (!status && recipe.path) status = add_source(draft, &recipe, true, &number);
    ndi_recipe_free(&recipe);
    if (!status && !ndi_same_bytes(build, (ndi_wire){(const char *)&ours, sizeof ours, false}))
        status = ndi_warn(draft, "the program has another build of ndcuda, which cannot use the "
                                 "bundle's code (use the ndcuda that came with its library)");
    return status ? status : add_call(draft, number, call, false);
}

static nd_status add_notes(ndi_draft *draft, const char *folder, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    ndi_text text = {0};
    ndi_wire in;
    const int error = ndi_read_file(path, &text);
    nd_status status = ndi_keep(&draft->kept, &text, &in);
    if (error) status = ndi_fail_io(error, "cannot read %s: %s", path, strerror(error));
    while (!status && in.size > 0) status = add_note(draft, ndi_get_bytes(&in));
    return status;
}

static int is_file(const struct dirent *entry) { return *entry->d_name != '.'; }

nd_status ndi_gather_notes(ndi_draft *draft, const char *folder) {
    struct dirent **files = NULL;
    const int count = scandir(folder, &files, is_file, alphasort);
    if (count < 0) return ndi_fail_io(errno, "cannot read %s: %s", folder, strerror(errno));
    nd_status status = ND_OK;
    for (int i = 0; i < count; i++) {
        if (!status) status = add_notes(draft, folder, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    if (status || count > 0) return status;
    return ndi_warn(draft, "the run made no call that needs compiled code (its environment must "
                           "reach the program)");
}

/* ---- The earlier bundle */

/* What the run found in a recipe's place, or NULL if it did not use that. */
static const ndi_recipe *find_current(const ndi_draft *draft, const ndi_recipe *kept,
                                      bool *has_changed) {
    const ndi_recipe *found = NULL;
    NDI_FOR_ALL(const ndi_draft_source, each, draft->sources) {
        const ndi_recipe *live = &each->recipe;
        const bool same_text = strcmp(live->source, kept->source) == 0;
        if (!each->is_live || strcmp(live->path, kept->path) != 0 ||
            (*kept->path == '<' && !same_text))
            continue;
        found = live;
        *has_changed = !same_text || (same_place(live, kept) && ndi_headers_clash(live, kept)) ||
                       ndi_is_outdated(kept, &kept->folders);
        if (!*has_changed) break;
    }
    return found;
}

static nd_status replace_text(ndi_draft *draft, ndi_recipe *recipe, const char *text) {
    ndi_wire options = recipe->essence;
    ndi_text essence = {0};
    (void)ndi_get_string(&options);
    ndi_put_string(&essence, text);
    ndi_append(&essence, options.data, options.size);
    recipe->source = text;
    return ndi_keep(&draft->kept, &essence, &recipe->essence);
}

/* A file that the run read takes the place of its older text, with each set of options. */
static nd_status add_earlier(ndi_draft *draft, int earlier) {
    const ndi_recipe *kept = ndi_recipe_at(&draft->earlier, earlier);
    bool has_changed = false;
    const ndi_recipe *current = find_current(draft, kept, &has_changed);
    ndi_recipe recipe = *kept;
    int number = 0;
    if (has_changed) recipe.headers = same_place(current, kept) ? current->headers : (ndi_text){0};
    nd_status status = has_changed ? replace_text(draft, &recipe, current->source) : ND_OK;
    if (!status) status = add_source(draft, &recipe, current != NULL, &number);
    /* One more header may hide another. */
    if (!status && !has_changed &&
        ndi_source_at(draft, number)->recipe.headers.size == kept->headers.size)
        ndi_source_at(draft, number)->earlier = earlier;
    NDI_FOR_ALL(const ndi_kept_call, call, draft->earlier.calls)
        if (call->recipe == earlier && !status)
            status = add_call(draft, number, call->call, has_changed);
    return status;
}

nd_status ndi_gather_earlier(ndi_draft *draft) {
    nd_status status = ND_OK;
    for (int i = 0; i < (int)NDI_COUNT_IN(draft->earlier.recipes, ndi_recipe) && !status; i++)
        status = add_earlier(draft, i);
    NDI_FOR_ALL(const ndi_kept_call, call, draft->earlier.calls)
        if (call->recipe == NDI_NO_RECIPE && !status)
            status = add_call(draft, NDI_NO_RECIPE, call->call, false);
    drop_repeats(&draft->calls);
    NDI_FOR_ALL(ndi_draft_source, source, draft->sources) {
        const ndi_strings *real = &source->recipe.folders;
        if (!source->is_live || ndi_is_outdated(&source->recipe, real)) real = NULL;
        if (!status) status = ndi_lay_out_headers(&source->recipe, real, &source->tree);
        /* With no headers to lay out, nothing is read from them. */
        for (int i = source->tree.folders.count; i < source->recipe.folders.count; i++)
            ndi_add_string(&source->tree.folders, "%s", source->recipe.folders.items[i]);
        if (!status && source->tree.folders.failed) status = ndi_out_of_memory();
    }
    return status;
}

void ndi_draft_free(ndi_draft *draft) {
    NDI_FOR_ALL(ndi_draft_source, source, draft->sources) {
        ndi_remove_headers(&source->tree);
        ndi_recipe_free(&source->recipe);
    }
    ndi_text_free(&draft->sources);
    ndi_text_free(&draft->calls);
    ndi_free_kept(&draft->kept);
    ndi_strings_free(&draft->warnings);
    ndi_bundle_free(&draft->earlier);
}
