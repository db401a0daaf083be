#include "io/npz.h"

#include "core/error.h"
#include "io/npy.h"
#include "io/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

/* libzip has many codes for a failed allocation, "No error" among them, so each use of an archive
 * starts by clearing errno. */
static nd_status explain(zip_error_t *error) {
    if (errno == ENOMEM || zip_error_code_zip(error) == ZIP_ER_MEMORY) return ndi_out_of_memory();
    if (zip_error_code_zip(error) == ZIP_ER_NOZIP)
        return ndi_fail(ND_ERR_IO, "it is not a zip archive, or is truncated");
    const char *cause = zip_error_strerror(error);
    return cause ? ndi_fail(ND_ERR_IO, "%s", cause) : ndi_out_of_memory();
}

static nd_status explain_code(int code) {
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    nd_status status = explain(&error);
    zip_error_fini(&error);
    return status;
}

static nd_status open_archive(const ndi_input *file, zip_t **archive) {
    int code = 0, copy = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0) return ndi_fail(ND_ERR_IO, "%s", strerror(errno));
    errno = 0;
    *archive = zip_fdopen(copy, 0, &code);
    if (!*archive) close(copy);
    return *archive ? ND_OK : explain_code(code);
}

static nd_status list_arrays(zip_t *archive, ndi_strings *names) {
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)i, 0);
        if (!name) return explain(zip_get_error(archive));
        int length = (int)strlen(name) - 4;
        /* macOS adds such entries to an archive that it packs. */
        if (length >= 0 && strcmp(name + length, ".npy") == 0 && strncmp(name, "__MACOSX/", 9) != 0)
            ndi_add_string(names, "%.*s", length, name);
    }
    return names->failed ? ndi_out_of_memory() : ND_OK;
}

nd_status ndi_npz_list(const ndi_input *file, ndi_strings *names) {
    zip_t *archive = NULL;
    nd_status status = open_archive(file, &archive);
    if (!status) status = list_arrays(archive, names);
    if (archive) zip_discard(archive);
    return status;
}

static nd_status find_array(zip_t *archive, const char *name, zip_stat_t *entry) {
    ndi_strings names = {0};
    ndi_text text = {0};
    nd_status status = list_arrays(archive, &names);
    if (!name && names.count == 1) name = names.items[0];
    if (!status && name && ndi_has_string(&names, name)) {
        ndi_print(&text, "%s.npy", name);
        if (text.failed)
            status = ndi_out_of_memory();
        else if (zip_stat(archive, text.data, 0, entry) != 0)
            status = explain(zip_get_error(archive));
    } else if (!status) {
        for (int i = 0; i < names.count && i < 20; i++)
            ndi_print(&text, "%s\"%.60s\"", i ? ", " : ": ", names.items[i]);
        const char *listed = text.data ? text.data : "";
        status = name ? ndi_fail(ND_ERR_ARGUMENT, "no array is named \"%s\" among its %d%s", name,
                                 names.count, listed)
                      : ndi_fail(ND_ERR_ARGUMENT, "it holds %d arrays%s (name the one to load)",
                                 names.count, listed);
    }
    ndi_text_free(&text);
    ndi_strings_free(&names);
    return status;
}

static nd_status read_entry(const ndi_input *input, int64_t offset, void *to, int64_t bytes) {
    (void)offset;
    zip_int64_t got = zip_fread(input->source, to, (zip_uint64_t)bytes);
    if (got == bytes) return ND_OK;
    return got < 0 ? explain(zip_file_get_error(input->source))
                   : ndi_fail(ND_ERR_IO, "an array in it is truncated");
}

/* libzip compares the checksum only at the end of an entry. */
static nd_status read_to_end(zip_file_t *entry) {
    char rest[4096];
    zip_int64_t got = 1;
    while (got > 0) got = zip_fread(entry, rest, sizeof rest);
    return got < 0 ? explain(zip_file_get_error(entry)) : ND_OK;
}

static nd_status check_sizes(const zip_stat_t *entry, int64_t file_size) {
    if (entry->comp_method != ZIP_CM_STORE && entry->comp_method != ZIP_CM_DEFLATE)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "%s is packed by zip method %d (want stored or deflated, as NumPy writes)",
                        entry->name, entry->comp_method);
    uint64_t ratio = entry->comp_method == ZIP_CM_STORE ? 1 : NDI_DEFLATE_RATIO;
    if (entry->comp_size <= (uint64_t)file_size && entry->size <= entry->comp_size * ratio)
        return ND_OK;
    return ndi_fail(ND_ERR_IO, "%s promises %llu bytes, more than the file can hold", entry->name,
                    (unsigned long long)entry->size);
}

nd_array ndi_npz_load(const ndi_input *file, const char *name, const nd_options *options) {
    zip_t *archive = NULL;
    zip_stat_t entry;
    ndi_input input = {.read = read_entry};
    nd_array array = {0};
    nd_status status = open_archive(file, &archive);
    if (!status) status = find_array(archive, name, &entry);
    if (!status) status = check_sizes(&entry, file->size);
    if (!status) {
        input.size = (int64_t)entry.size;
        input.source = zip_fopen_index(archive, entry.index, 0);
        if (!input.source) status = explain(zip_get_error(archive));
    }
    if (!status) {
        array = ndi_npy_load(&input, options);
        status = array.status ? array.status : read_to_end(input.source);
        zip_fclose(input.source);
    }
    if (archive) zip_discard(archive);
    if (status) nd_free(array);
    return status ? ndi_failed_view(status) : array;
}

/* One array on its way into an archive. libzip pulls the bytes, one array at a time. */
typedef struct feed {
    nd_view view;
    ndi_text header;
    ndi_relay relay;
    const char *next;
    size_t left;
    nd_status status;
} feed;

static zip_int64_t pull(feed *own, void *to, size_t room) {
    if (own->left == 0) {
        own->status = ndi_relay_fetch(&own->relay);
        if (own->status) return -1;
        own->next = own->relay.data;
        own->left = (size_t)(own->relay.count * own->view.type->size);
    }
    size_t size = room < own->left ? room : own->left;
    if (size == 0) return 0;
    memcpy(to, own->next, size);
    own->next += size;
    own->left -= size;
    return (zip_int64_t)size;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    feed *own = context;
    switch (command) {
    case ZIP_SOURCE_OPEN:
        own->next = own->header.data;
        own->left = own->header.size;
        own->status = ndi_open_relay(own->view, 0, &own->relay);
        return own->status ? -1 : 0;
    case ZIP_SOURCE_READ: return pull(own, data, size);
    case ZIP_SOURCE_CLOSE:
        ndi_close_relay(&own->relay);
        own->relay = (ndi_relay){0};
        return 0;
    case ZIP_SOURCE_STAT: {
        zip_stat_t *info = data;
        info->size = own->header.size + (size_t)(nd_size(own->view) * own->view.type->size);
        info->valid |= ZIP_STAT_SIZE;
        return sizeof *info;
    }
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_READ}, data, size);
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_FREE: return 0;
    default: return -1;
    }
}

static nd_status add_array(zip_t *archive, const nd_named_view *named, feed *own, bool compressed) {
    if (!named->name || !*named->name) return ndi_fail(ND_ERR_ARGUMENT, "an array has no name");
    nd_status status = ndi_npy_print_header(named->view.type, named->view.extent, &own->header);
    if (status) return status;
    own->view = ndi_as_stored(named->view);
    char *name = NULL;
    if (asprintf(&name, "%s.npy", named->name) < 0) return ndi_out_of_memory();
    zip_source_t *source = zip_source_function(archive, serve, own);
    zip_int64_t index = source ? zip_file_add(archive, name, source, ZIP_FL_ENC_UTF_8) : -1;
    free(name);
    if (index < 0) zip_source_free(source);
    if (index < 0 && zip_error_code_zip(zip_get_error(archive)) == ZIP_ER_EXISTS)
        return ndi_fail(ND_ERR_ARGUMENT, "two arrays are named \"%s\"", named->name);
    enum { NUMPY_LEVEL = 6 };
    if (index < 0 || zip_set_file_compression(archive, (zip_uint64_t)index,
                                              compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                              compressed ? NUMPY_LEVEL : 0) != 0)
        return explain(zip_get_error(archive));
    return ND_OK;
}

nd_status ndi_npz_save(ndi_output *output, const nd_named_view *views, int count, bool compressed) {
    feed *feeds = calloc((size_t)count, sizeof *feeds);
    if (!feeds) return ndi_out_of_memory();
    int code = errno = 0;
    zip_t *archive = zip_open(output->aside, ZIP_CREATE | ZIP_TRUNCATE, &code);
    nd_status status = archive ? ND_OK : explain_code(code);
    for (int i = 0; i < count && !status; i++)
        status = add_array(archive, &views[i], &feeds[i], compressed);
    if (!status && zip_close(archive) != 0) {
        for (int i = 0; i < count && !status; i++) status = feeds[i].status;
        if (!status) status = explain(zip_get_error(archive));
    }
    if (status && archive) zip_discard(archive);
    for (int i = 0; i < count; i++) {
        ndi_close_relay(&feeds[i].relay);
        ndi_text_free(&feeds[i].header);
    }
    free(feeds);
    return status;
}
