#include "core/library.h"

#include "core/error.h"
#include "core/text.h"

#include <dlfcn.h>

void *ndi_load_beside(const char *neighbour, const char *file) {
    const char *slash = strrchr(neighbour, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - neighbour) : 0, neighbour,
             file);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

/* Keeps the first cause, which is that of the best file. */
static bool note_failure(ndi_library *library) {
    const char *cause = dlerror();
    if (!*library->found)
        snprintf(library->found, sizeof library->found, "%s", cause ? cause : strerror(errno));
    return false;
}

static bool take(ndi_library *library, void *handle) {
    if (!handle) return note_failure(library);
    void *any = NULL;
    for (const ndi_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!any) any = address;
        if (!address && !symbol->is_optional) return note_failure(library);
        memcpy(symbol->pointer, &address, sizeof address);
    }
    char path[PATH_MAX];
    Dl_info info;
    if (!dladdr(any, &info) || !realpath(info.dli_fname, path)) return note_failure(library);
    snprintf(library->found, sizeof library->found, "%s", path);
    return true;
}

/* The folders are those in which the loader seeks this code's libraries, in its order. */
static bool try_each_folder(ndi_library *library, const char *file) {
    Dl_info info;
    Dl_serinfo sizes;
    void *self = NULL;
    if (!dladdr1(library, &info, &self, RTLD_DL_LINKMAP) ||
        dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes))
        return false;
    Dl_serinfo *list = malloc(sizes.dls_size > sizeof sizes ? sizes.dls_size : sizeof sizes);
    if (!list) return false;
    *list = sizes;
    const unsigned count = dlinfo(self, RTLD_DI_SERINFO, list) ? 0 : list->dls_cnt;
    bool is_found = false;
    for (unsigned i = 0; i < count && !is_found; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", list->dls_serpath[i].dls_name, file);
        is_found = take(library, dlopen(path, RTLD_NOW | RTLD_LOCAL));
    }
    free(list);
    return is_found;
}

/* A bare name may not do. A sanitizer's dlopen ignores our run path, and the name stands for any
 * copy that the process has loaded, however old. */
static bool load(ndi_library *library, const char *file) {
    return take(library, dlopen(file, RTLD_NOW | RTLD_LOCAL)) ||
           (library->tries_each_folder && try_each_folder(library, file)) ||
           (library->neighbour && ndi_has_library(library->neighbour) &&
            take(library, ndi_load_beside(library->neighbour->found, file)));
}

static void settle(ndi_library *library) {
    const char *const chosen[] = {library->setting ? ndi_setting(library->setting) : NULL, NULL};
    bool lacked_memory = false;
    *library->found = '\0';
    for (const char *const *file = *chosen ? chosen : library->files; *file && !library->is_found;
         file++) {
        errno = 0;
        library->is_found = load(library, *file);
        lacked_memory |= errno == ENOMEM;
    }
    if (library->is_found && library->prepare) library->prepare();
    library->is_settled = library->is_found || !lacked_memory;
}

bool ndi_has_library(ndi_library *library) {
    if (library->is_settled) return library->is_found;
    ndi_mutex_lock(&library->mutex);
    if (!library->is_settled) settle(library);
    const bool is_found = library->is_found;
    ndi_mutex_unlock(&library->mutex);
    return is_found;
}

nd_status ndi_need_library(ndi_library *library) {
    if (ndi_has_library(library)) return ND_OK;
    if (!library->is_settled) return ndi_out_of_memory();
    return ndi_fail(ND_ERR_UNSUPPORTED, "this needs %s: %s (%s)", library->name, library->found,
                    library->remedy);
}
