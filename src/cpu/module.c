#include "cpu/module.h"

#include "core/error.h"
#include "core/process.h"
#include "cpu/cpu.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

static nd_status open_library(const char *path, void **library) {
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library ? ND_OK
                    : ndi_fail(ND_ERR_COMPILE, "cannot load the compiled kernel: %s", dlerror());
}

static void *look_up(void *library, const char *name) {
    void *symbol = dlsym(library, name);
    if (!symbol) (void)dlerror();
    return symbol;
}

/* The loader would give two kernels of one file the same variables. */
static nd_status open_own_copy(const ndi_text *image, void **library) {
    char folder[PATH_MAX], path[PATH_MAX + 16];
    nd_status status = ndi_make_temporary_directory(folder);
    if (status) return status;
    snprintf(path, sizeof path, "%s/kernel.so", folder);
    const int error = ndi_write_file(path, image->data, image->size);
    status = error ? ndi_fail_io(error, "cannot write %s: %s", path, strerror(error))
                   : open_library(path, library);
    ndi_remove_tree(folder);
    return status;
}

/* The loader takes only files, and gives an earlier library for a name that it has seen. So the
 * name of a file in memory spells a serial number, in steps that lead nowhere. It has this
 * process's number, since "self" would be a debugger's own. */
static bool name_memory_file(int file, char *path, size_t capacity) {
    static _Atomic uint64_t count;
    char process[24] = "";
    if (readlink("/proc/self", process, sizeof process - 1) <= 0) return false;
    int used = snprintf(path, capacity, "/proc/%s/fd/", process);
    for (uint64_t serial = atomic_fetch_add(&count, 1); serial; serial /= 2)
        used += snprintf(path + used, capacity - (size_t)used, "%s", serial % 2 ? "./" : "/");
    snprintf(path + used, capacity - (size_t)used, "%d", file);
    return true;
}

static nd_status open_in_memory(const ndi_text *image, void **library) {
    char path[192];
    const int file = memfd_create("ndcuda-kernel", MFD_CLOEXEC);
    if (file < 0)
        return ndi_fail_io(errno, "cannot make a file in memory for a kernel: %s", strerror(errno));
    nd_status status = ND_OK;
    if (name_memory_file(file, path, sizeof path))
        status = write(file, image->data, image->size) == (ssize_t)image->size
                     ? open_library(path, library)
                     : ndi_out_of_memory();
    else if (open_own_copy(image, library))
        status =
            ndi_fail(ND_ERR_IO, "a bundle's code for the CPU is loaded through /proc, which is "
                                "not mounted (mount it, or set TMPDIR to a writable directory)");
    close(file);
    return status;
}

/* Unless it `is_own`, the library is opened again. */
static nd_status take_globals(ndi_cpu_module *own, const ndi_text *image, bool is_own) {
    const ndk_global *table = look_up(own->library, "nd_raw_globals");
    size_t count = 0;
    while (table && table[count].name) count++;
    if (count == 0) return ND_OK;
    own->globals = calloc(count, sizeof *own->globals);
    if (!own->globals) return ndi_out_of_memory();
    if (!is_own) {
        dlclose(own->library);
        own->library = NULL;
        const nd_status status = open_own_copy(image, &own->library);
        if (status) return status;
    }
    for (table = look_up(own->library, "nd_raw_globals"); table->name; table++)
        own->globals[own->global_count++] =
            (ndi_global){table->name, (char *)table->address, table->bytes, table->is_const};
    return ND_OK;
}

nd_status ndi_cpu_load(int ordinal, const char *path, const ndi_text *image, void **module) {
    ndi_cpu_module *own = calloc(1, sizeof *own + (path ? strlen(path) : 0) + 1);
    if (!own) return ndi_out_of_memory();
    if (path) strcpy(own->path, path);
    nd_status status =
        path ? open_library(path, &own->library) : open_in_memory(image, &own->library);
    if (!status) status = take_globals(own, image, !path);
    if (status) {
        ndi_cpu_unload(ordinal, own);
        return status;
    }
    ndi_cpu_catch_assertions(own->library);
    own->entry = look_up(own->library, "nd_raw_entry");
    *module = own;
    return ND_OK;
}

nd_status ndi_cpu_find(int ordinal, void *module, const char *name, ndi_function *function) {
    (void)ordinal;
    const ndi_cpu_module *own = module;
    function->code = name ? look_up(own->library, name) : own->entry ? module : NULL;
    if (!function->code)
        return ndi_fail(ND_ERR_COMPILE, "the compiled kernel has no %s", name ? name : "entry");
    if (name) return ND_OK;
    const int bound = *own->entry->most_threads;
    function->max_threads = bound > 0 && bound < NDK_MOST_THREADS ? bound : NDK_MOST_THREADS;
    function->max_dynamic_bytes = NDK_MOST_SHARED_BYTES;
    return ND_OK;
}

nd_status ndi_cpu_read_constant(int ordinal, void *module, const char *name, void *to,
                                size_t bytes) {
    ndi_function symbol = {0};
    const nd_status status = ndi_cpu_find(ordinal, module, name, &symbol);
    if (!status) memcpy(to, symbol.code, bytes);
    return status;
}

nd_status ndi_cpu_list_globals(int ordinal, void *module, const ndi_global **globals, int *count) {
    (void)ordinal;
    const ndi_cpu_module *own = module;
    *globals = own->globals, *count = own->global_count;
    return ND_OK;
}

void ndi_cpu_unload(int ordinal, void *module) {
    (void)ordinal;
    ndi_cpu_module *own = module;
    if (own->library) dlclose(own->library);
    free(own->globals);
    free(own);
}

/* Its lines go from the innermost inlined function outwards, and the first of the user's counts. */
static void print_users_line(ndi_text *out, const char *lines) {
    for (const char *line = lines; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        const size_t length = strcspn(line, "\n");
        const char *colon = memrchr(line, ':', length), *made_up = memchr(line, '<', length);
        if (!colon || colon[1] < '1' || colon[1] > '9' ||
            memmem(line, length, "/embedded/nd", 12) || memmem(line, length, "<ndcuda", 7))
            continue;
        if (made_up) line = made_up;
        ndi_print(out, "%.*s:%ld: ", (int)(colon - line), line, strtol(colon + 1, NULL, 10));
        return;
    }
}

void ndi_cpu_print_place(ndi_text *out, const ndi_cpu_module *module, const void *code) {
    char folder[PATH_MAX], log[PATH_MAX + 16], offset[32];
    Dl_info info;
    if (!*module->path || !dladdr(code, &info) || ndi_make_temporary_directory(folder)) return;
    snprintf(log, sizeof log, "%s/log", folder);
    snprintf(offset, sizeof offset, "%tx", (const char *)code - 1 - (const char *)info.dli_fbase);
    char *const command[] = {"addr2line", "-i", "-e", (char *)module->path, offset, NULL};
    bool succeeded = false;
    ndi_text lines = {0};
    if (!ndi_run_program(command, log, "", &succeeded) && succeeded && !ndi_read_file(log, &lines))
        print_users_line(out, lines.data);
    ndi_text_free(&lines);
    ndi_remove_tree(folder);
}
