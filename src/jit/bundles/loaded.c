#include "jit/bundles/loaded.h"

#include "core/error.h"
#include "jit/bundles/format.h"

#include <stdatomic.h>

typedef struct loaded {
    struct loaded *earlier;
    int number; /* From 1. */
    bool has_our_code;
    ndi_bundle bundle;
} loaded;

static loaded *_Atomic latest;

/* Takes the bundle, or frees it. */
static nd_status add(ndi_bundle *bundle, nd_status status) {
    bool is_new = !status;
    for (const loaded *each = latest; each && is_new; each = each->earlier)
        is_new = !ndi_same_bytes(ndi_wire_of(&each->bundle.bytes), ndi_wire_of(&bundle->bytes));
    loaded *own = is_new ? malloc(sizeof *own) : NULL;
    if (!own) {
        ndi_bundle_free(bundle);
        return is_new ? ndi_out_of_memory() : status;
    }
    *own = (loaded){latest, 0, bundle->build == ndi_build_id(), *bundle};
    do own->number = own->earlier ? own->earlier->number + 1 : 1;
    while (!atomic_compare_exchange_weak(&latest, &own->earlier, own));
    return ND_OK;
}

static nd_status load(const char *path) {
    ndi_bundle bundle = {0};
    return add(&bundle, ndi_read_bundle(path, &bundle));
}

nd_status nd_bundle_load(const char *path) {
    NDI_ENTER(__func__);
    return path ? load(path) : ndi_fail(ND_ERR_ARGUMENT, "the path is NULL");
}

nd_status nd_bundle_load_memory(const void *bytes, size_t size) {
    NDI_ENTER(__func__);
    if (!bytes) return ndi_fail(ND_ERR_ARGUMENT, "bytes is NULL");
    ndi_bundle bundle = {0};
    ndi_append(&bundle.bytes, bytes, size);
    return add(&bundle, bundle.bytes.failed ? ndi_out_of_memory() : ndi_parse_bundle(&bundle));
}

/* A bad file is tried again, so that each call which needs it fails with the reason. */
nd_status ndi_count_bundles(int *count) {
    static _Atomic bool has_read_setting;
    if (!has_read_setting) {
        const char *path = ndi_setting("NDCUDA_BUNDLE");
        const nd_status status = path ? load(path) : ND_OK;
        if (status) return status;
        has_read_setting = true;
    }
    const loaded *last = latest;
    *count = last ? last->number : 0;
    return ND_OK;
}

/* ---- Sources */

/* The number of last parts that two paths share. A program is seldom run from where it was made. */
static int likeness(const char *a, const char *b) {
    size_t i = strlen(a), k = strlen(b);
    int parts = 0;
    for (; i > 0 && k > 0 && a[i - 1] == b[k - 1]; i--, k--) parts += a[i - 1] == '/';
    if (i == 0 && k == 0) return parts + 2;
    return parts + ((i == 0 && b[k - 1] == '/') || (k == 0 && a[i - 1] == '/'));
}

const char *ndi_bundled_source(const char *path) {
    const char *source = NULL;
    int best = 0;
    for (const loaded *each = latest; each; each = each->earlier) {
        const int in_later_ones = best;
        NDI_FOR_ALL(const ndi_recipe, recipe, each->bundle.recipes) {
            const int score = likeness(path, recipe->path);
            if (score == best && best > in_later_ones && source &&
                strcmp(source, recipe->source) != 0)
                source = NULL; /* It could be either. */
            if (score > best) source = recipe->source, best = score;
        }
    }
    return source;
}

/* Of the recipes with this essence, the one whose paths are most like the program's. */
static int find_recipe(const ndi_bundle *bundle, const ndi_program *program,
                       const ndi_text *essence, bool must_be_current) {
    const ndi_strings *folders = &program->include_dirs;
    int found = NDI_NO_RECIPE, best = -1;
    NDI_FOR_ALL(const ndi_recipe, recipe, bundle->recipes) {
        if (!ndi_same_bytes(recipe->essence, ndi_wire_of(essence)) ||
            recipe->folders.count != folders->count)
            continue;
        int score = likeness(program->path, recipe->path);
        for (int i = 0; i < folders->count; i++)
            score += likeness(folders->items[i], recipe->folders.items[i]);
        if (score > best && !(must_be_current && ndi_is_outdated(recipe, folders)))
            found = (int)(recipe - ndi_recipe_at(bundle, 0)), best = score;
    }
    return found;
}

nd_status ndi_supply_headers(const ndi_program *program, ndi_header_tree *tree) {
    static const ndi_recipe none;
    const ndi_recipe *recipe = &none;
    ndi_text essence = {0};
    *tree = (ndi_header_tree){0};
    if (latest && !program->built_in) ndi_put_essence(&essence, program);
    for (const loaded *each = latest; each && essence.size && recipe == &none;
         each = each->earlier) {
        const int number = find_recipe(&each->bundle, program, &essence, false);
        if (number != NDI_NO_RECIPE) recipe = ndi_recipe_at(&each->bundle, number);
    }
    const bool failed = essence.failed;
    ndi_text_free(&essence);
    return failed ? ndi_out_of_memory() : ndi_lay_out_headers(recipe, &program->include_dirs, tree);
}

/* ---- Code */

/* One file that was reached by two paths has two recipes, and either's code will do. */
static bool are_twins(const ndi_bundle *bundle, int first, int second) {
    if (first == second || first == NDI_NO_RECIPE || second == NDI_NO_RECIPE)
        return first == second;
    const ndi_recipe *a = ndi_recipe_at(bundle, first), *b = ndi_recipe_at(bundle, second);
    return ndi_same_bytes(a->essence, b->essence) && ndi_same_headers(a, b);
}

/* The best that is rated under `*limit`, which becomes its rating. */
static const ndi_image *find_image(const ndi_bundle *bundle, int recipe, ndi_hash key,
                                   const ndi_device *device, int *limit) {
    const ndi_image *found = NULL;
    int best = 0;
    NDI_FOR_ALL(const ndi_image, image, bundle->images) {
        if (image->key != key || !are_twins(bundle, image->recipe, recipe)) continue;
        const int score = device->backend->rate(&device->info, image->target);
        if (score > best && score < *limit) found = image, best = score;
    }
    *limit = best;
    return found;
}

static nd_status load_image(const ndi_image *image, const ndi_device *device, void **module) {
    ndi_text aligned = {0};
    ndi_append(&aligned, image->code.data, image->code.size);
    const nd_status status =
        aligned.failed ? ndi_out_of_memory()
                       : device->backend->load(device->info.ordinal, NULL, &aligned, module);
    ndi_text_free(&aligned);
    return status;
}

/* A driver that is older than the toolkit may refuse one kind of code, and take another. */
static nd_status load_best(const ndi_bundle *bundle, int recipe, ndi_hash key,
                           const ndi_device *device, void **module) {
    nd_status status = NDI_LACKING;
    int limit = INT32_MAX;
    for (const ndi_image *image; status && status != ND_ERR_MEMORY &&
                                 (image = find_image(bundle, recipe, key, device, &limit));)
        status = load_image(image, device, module);
    return status;
}

nd_status ndi_load_bundled(const ndi_program *program, const ndi_signature *signature,
                           void **module) {
    int count = 0;
    nd_status status = ndi_count_bundles(&count);
    if (status || count == 0) return status ? status : NDI_LACKING;
    ndi_hash key = 0;
    ndi_text essence = {0};
    if (!program->built_in) ndi_put_essence(&essence, program);
    status = essence.failed ? ndi_out_of_memory() : ndi_key_of(program, signature, &key);
    if (!status) status = NDI_LACKING;
    for (const loaded *each = latest; each && status == NDI_LACKING; each = each->earlier) {
        if (!each->has_our_code) continue;
        const int recipe = find_recipe(&each->bundle, program, &essence, true);
        if (program->built_in || recipe != NDI_NO_RECIPE)
            status = load_best(&each->bundle, recipe, key, signature->device, module);
    }
    ndi_text_free(&essence);
    return status;
}

static bool has_target(const ndi_bundle *bundle, const ndi_device *device) {
    NDI_FOR_ALL(const ndi_image, image, bundle->images)
        if (device->backend->rate(&device->info, image->target)) return true;
    return bundle->images.size == 0;
}

void ndi_explain_lack(const ndi_program *program, const ndi_device *device, ndi_text *out) {
    const loaded *last = latest;
    ndi_text essence = {0};
    ndi_put_essence(&essence, program);
    if (!last)
        ndi_print(out, "none is loaded; set NDCUDA_BUNDLE");
    else if (!last->has_our_code)
        ndi_print(out, "it was made by another build of ndcuda, %s; run ndcuda bundle --update",
                  last->bundle.release);
    else if (!has_target(&last->bundle, device))
        ndi_print(out, "it was made --for %s", last->bundle.targets);
    else if (!program->built_in &&
             find_recipe(&last->bundle, program, &essence, true) == NDI_NO_RECIPE)
        ndi_print(out, "the source, its headers or its options differ from the bundle's");
    else
        ndi_print(out, "add it by running ndcuda bundle on a command that makes this call");
    ndi_text_free(&essence);
}
