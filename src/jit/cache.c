/* An entry is two files. KEY.entry is named for everything that goes into a compilation except the
 * files that it includes. It holds the hash of the image, the terminated warnings, the state of
 * each path at which a header was sought, and a hash of all that. HASH.image is the compiled code,
 * named for its own contents. */
#include "jit/cache.h"

#include "core/error.h"
#include "jit/headers.h"
#include "jit/log.h"
#include "jit/store.h"

#include <limits.h>

enum { ENTRY_FORMAT = 2 };

static _Atomic int64_t compiled_count, loaded_count;

static nd_status make_key(const ndi_device *device, const ndi_source *source, ndi_hash *key) {
    ndi_text facts = {0};
    nd_status status = device->backend->name_compiler(device->info.ordinal, source, &facts, &facts);
    ndi_print(&facts, "\n%s\n%s %d %d %d %d\n", device->info.model, nd_version(), ENTRY_FORMAT,
              source->fast_math, source->debug, source->warns);
    if (source->target) ndi_print(&facts, "%d %d", source->target->family, source->target->level);
    *key = ndi_hash_bytes(ndi_hash_of_headers(), facts.data, facts.size);
    for (int i = 0; i < source->include_dirs->count; i++)
        *key = ndi_hash_text(*key, source->include_dirs->items[i]);
    for (int i = 0; i < source->gpu_flags->count; i++)
        *key = ndi_hash_text(*key, source->gpu_flags->items[i]);
    *key = ndi_hash_text(*key, source->text);
    if (!status && facts.failed) status = ndi_out_of_memory();
    ndi_text_free(&facts);
    return status;
}

static ndi_hash hash_of(const void *bytes, size_t size) {
    return ndi_hash_bytes(NDI_HASH_START, bytes, size);
}

static ndi_hash stored_hash(const char *bytes) {
    ndi_hash hash;
    memcpy(&hash, bytes, sizeof hash);
    return hash;
}

static const char *warnings_of(const ndi_text *entry) { return entry->data + sizeof(ndi_hash); }

static bool is_current(const ndi_text *entry) {
    if (entry->size <= 2 * sizeof(ndi_hash)) return false;
    const ndi_text body = {.data = entry->data, .size = entry->size - sizeof(ndi_hash)};
    return stored_hash(body.data + body.size) == hash_of(body.data, body.size) &&
           ndi_are_unchanged(&body, sizeof(ndi_hash) + strlen(warnings_of(entry)) + 1);
}

/* `path` becomes the image's. */
static bool read_cached(const char *directory, ndi_hash key, ndi_text *entry, ndi_text *image,
                        char *path) {
    return ndi_store_get(directory, key, "entry", entry, path) && is_current(entry) &&
           ndi_store_get(directory, stored_hash(entry->data), "image", image, path) &&
           hash_of(image->data, image->size) == stored_hash(entry->data);
}

static bool load_cached(const ndi_device *device, const char *directory, ndi_hash key,
                        void **module, ndi_text *warnings) {
    char path[PATH_MAX];
    ndi_text entry = {0}, image = {0};
    bool found = read_cached(directory, key, &entry, &image, path) &&
                 !device->backend->load(device->info.ordinal, path, &image, module);
    if (found && *warnings_of(&entry)) ndi_print(warnings, "%s", warnings_of(&entry));
    ndi_text_free(&entry);
    ndi_text_free(&image);
    return found;
}

/* A file that was saved since the `start` of the compilation may not be what the compiler read. */
static void publish_entry(const char *directory, ndi_hash key, ndi_hash image,
                          const ndi_text *warnings, const ndi_depends *includes, int64_t start) {
    if (includes->is_partial || includes->newest > start || warnings->failed ||
        !ndi_are_unchanged(&includes->records, 0))
        return;
    ndi_text entry = {0};
    ndi_append(&entry, &image, sizeof image);
    ndi_append(&entry, warnings->data ? warnings->data : "", warnings->size + 1);
    ndi_append(&entry, includes->records.data, includes->records.size);
    ndi_hash check = hash_of(entry.data, entry.size);
    ndi_append(&entry, &check, sizeof check);
    char path[PATH_MAX];
    if (!entry.failed) (void)ndi_store_put(directory, key, "entry", &entry, path);
    ndi_text_free(&entry);
}

static nd_status compile(const ndi_device *device, const ndi_source *source, const char *directory,
                         ndi_hash key, void **module, ndi_text *log) {
    char scratch[PATH_MAX], path[PATH_MAX];
    nd_status status = ndi_make_temporary_directory(scratch);
    if (status) return status;
    const int64_t start = ndi_time_of_day();
    ndi_compiled result = {0};
    status = device->backend->compile(device->info.ordinal, source, scratch, &result);
    ndi_drop_others_warnings(&result);
    if (status) {
        *log = result.log;
    } else {
        compiled_count++;
        if (result.log.data) ndi_collect_warnings(result.log.data, log);
        ndi_text_free(&result.log);
        ndi_hash image = hash_of(result.image.data, result.image.size);
        bool cached = *directory && ndi_store_put(directory, image, "image", &result.image, path);
        if (cached) publish_entry(directory, key, image, log, &result.includes, start);
        /* Another process may prune the cache at any moment. */
        if (!cached || device->backend->load(device->info.ordinal, path, &result.image, module))
            status = ndi_store_put(scratch, image, "image", &result.image, path)
                         ? device->backend->load(device->info.ordinal, path, &result.image, module)
                         : ndi_fail_io(errno, "cannot write the compiled kernel to %s: %s", scratch,
                                       strerror(errno));
        if (status) ndi_text_free(log);
        if (*directory) ndi_store_prune(directory, ndi_store_limit(), &(int64_t){0});
    }
    ndi_text_free(&result.image);
    ndi_text_free(&result.includes.records);
    ndi_remove_tree(scratch);
    return status;
}

nd_status ndi_load_or_compile(const ndi_device *device, const ndi_source *source, void **module,
                              ndi_text *log) {
    char directory[PATH_MAX];
    ndi_hash key = 0;
    nd_status status = make_key(device, source, &key);
    if (status) return status;
    ndi_store_open(directory);
    bool found = *directory && load_cached(device, directory, key, module, log);
    const int claim = *directory && !found ? ndi_store_claim(directory, key) : -1;
    if (*directory && !found) found = load_cached(device, directory, key, module, log);
    loaded_count += found;
    if (!found) status = compile(device, source, directory, key, module, log);
    ndi_store_end_claim(claim);
    return status;
}

void ndi_compiled_free(ndi_compiled *result) {
    ndi_text_free(&result->image);
    ndi_text_free(&result->log);
    ndi_text_free(&result->includes.records);
}

static bool take_cached(const char *directory, ndi_hash key, ndi_compiled *result) {
    char path[PATH_MAX];
    ndi_text entry = {0};
    const bool found = read_cached(directory, key, &entry, &result->image, path);
    if (found) {
        const size_t start = sizeof(ndi_hash) + strlen(warnings_of(&entry)) + 1;
        ndi_append(&result->includes.records, entry.data + start,
                   entry.size - start - sizeof(ndi_hash));
    } else {
        ndi_text_free(&result->image);
    }
    ndi_text_free(&entry);
    return found;
}

static nd_status compile_image(const ndi_device *device, const ndi_source *source,
                               const char *directory, ndi_hash key, ndi_compiled *result) {
    char scratch[PATH_MAX], path[PATH_MAX];
    nd_status status = ndi_make_temporary_directory(scratch);
    if (status) return status;
    const int64_t start = ndi_time_of_day();
    status = device->backend->compile(device->info.ordinal, source, scratch, result);
    ndi_drop_others_warnings(result);
    ndi_remove_tree(scratch);
    if (status) return status;
    compiled_count++;
    const ndi_hash image = hash_of(result->image.data, result->image.size);
    if (*directory && ndi_store_put(directory, image, "image", &result->image, path))
        publish_entry(directory, key, image, &(ndi_text){0}, &result->includes, start);
    if (*directory) ndi_store_prune(directory, ndi_store_limit(), &(int64_t){0});
    return ND_OK;
}

nd_status ndi_compile_image(const ndi_device *device, const ndi_source *source,
                            ndi_compiled *result) {
    char directory[PATH_MAX];
    ndi_hash key = 0;
    nd_status status = make_key(device, source, &key);
    if (status) return status;
    ndi_store_open(directory);
    if (*directory && take_cached(directory, key, result)) return ND_OK;
    const int claim = *directory ? ndi_store_claim(directory, key) : -1;
    if (!*directory || !take_cached(directory, key, result))
        status = compile_image(device, source, directory, key, result);
    ndi_store_end_claim(claim);
    return status;
}

nd_status nd_cache_describe(nd_cache_info *info) {
    NDI_ENTER(__func__);
    if (!info) return ndi_fail(ND_ERR_ARGUMENT, "info is NULL");
    _Static_assert(sizeof info->directory >= PATH_MAX, "room for any path");
    *info = (nd_cache_info){.compiled = compiled_count, .loaded = loaded_count};
    ndi_store_open(info->directory);
    info->limit = ndi_store_limit();
    if (*info->directory) info->bytes = ndi_store_prune(info->directory, INT64_MAX, &info->entries);
    return ND_OK;
}

nd_status nd_cache_clear(void) {
    NDI_ENTER(__func__);
    char directory[PATH_MAX];
    int64_t entries = 0;
    ndi_store_open(directory);
    if (*directory) ndi_store_prune(directory, -1, &entries);
    return entries ? ndi_fail(ND_ERR_IO, "cannot remove the kernels in \"%s\"", directory) : ND_OK;
}
