#include "jit/kernel.h"

#include "core/error.h"
#include "core/handle.h"
#include "jit/bundles/loaded.h"
#include "jit/bundles/notes.h"
#include "jit/flags.h"
#include "jit/globals.h"
#include "jit/reaches.h"
#include "jit/variant.h"
#include "runtime/deferred.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>

#define WORD "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* A program that owns its strings. */
typedef struct user_program {
    ndi_program program;
    ndi_strings strings;
} user_program;

static void destroy_program(void *object) {
    user_program *owned = object;
    ndi_program *program = &owned->program;
    if (program->rule) ndi_handle_release(((ndi_program *)program->rule)->handle);
    ndi_forget_variants(program);
    ndi_forget_globals(program);
    ndi_strings_free(&program->gpu_flags);
    ndi_strings_free(&program->defines);
    ndi_strings_free(&program->include_dirs);
    ndi_strings_free(&owned->strings);
    ndi_text_free(&program->warnings);
    free(program->types);
    free(owned);
}

static bool is_absence(int error) { return error == ENOENT || error == ENOTDIR; }

static nd_status add_include_directory(ndi_program *program, const char *directory) {
    char absolute[PATH_MAX];
    const int error = realpath(directory, absolute) ? 0 : errno;
    int bundles = 0; /* One of them may hold its headers. */
    const nd_status status = is_absence(error) ? ndi_count_bundles(&bundles) : ND_OK;
    if (status) return status;
    if (error && !bundles)
        return ndi_fail_io(error, "cannot use the include directory \"%s\": %s", directory,
                           strerror(error));
    ndi_add_string(&program->include_dirs, "%s", error ? directory : absolute);
    return ND_OK;
}

static nd_status take_options(ndi_program *program, const nd_kernel_options *options) {
    program->checked |= options->checked;
    program->debug |= options->debug;
    program->own_structs = options->own_structs;
    program->fast_math = options->fast_math;
    for (const char *const *define = options->defines; define && *define; define++) {
        size_t name = strspn(*define, WORD);
        if (name == 0 || !strchr("=(", (*define)[name]) || strpbrk(*define, "\r\n"))
            return ndi_fail(ND_ERR_ARGUMENT,
                            "\"%s\" is not a define (want NAME or NAME=value, on one line)",
                            *define);
        ndi_add_string(&program->defines, "%s", *define);
    }
    for (const char *const *directory = options->include_dirs; directory && *directory;
         directory++) {
        nd_status status = add_include_directory(program, *directory);
        if (status) return status;
    }
    ndi_join_flags(options->gpu_flags, &program->gpu_flags);
    size_t count = 0;
    while (options->types && options->types[count]) count++;
    program->types = calloc(count + 1, sizeof(const nd_type *));
    if (!program->types) return ndi_out_of_memory();
    for (size_t i = 0; i < count; i++) program->types[i] = options->types[i];
    return ND_OK;
}

/* A template's arguments may be types or expressions. */
static bool is_function_name(const char *name) {
    if (!name || !*name) return false;
    const char *rest = name + strspn(name, WORD ":>,- ");
    return !*rest || (*rest == '<' && !rest[strspn(rest, WORD ":<>,-+*&()[] ")]);
}

static nd_status describe(user_program *owned, const char *source, const char *path,
                          const char *function, const nd_kernel_options *options) {
    ndi_program *program = &owned->program;
    if (!is_function_name(function))
        return ndi_fail(ND_ERR_ARGUMENT, "\"%s\" is not the name of a function",
                        function ? function : "NULL");
    ndi_add_string(&owned->strings, "%s", ndi_skip_mark(source));
    ndi_add_string(&owned->strings, "%s", path ? path : "<source>");
    ndi_add_string(&owned->strings, "%s", function);
    if (owned->strings.failed) return ndi_out_of_memory();
    program->source = owned->strings.items[0];
    program->path = owned->strings.items[1];
    program->function = owned->strings.items[2];
    program->name = program->built_in ? program->path : program->function;
    program->checked = !program->built_in && ndi_is_enabled("NDCUDA_CHECK");
    program->debug = !program->built_in && ndi_is_enabled("NDCUDA_DEBUG");

    /* Without the word, the source includes nothing, and its cache entry holds in any directory. */
    bool may_include = !program->built_in && strstr(source, "include");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path ? path : "");
    nd_status status = may_include ? add_include_directory(program, dirname(folder)) : ND_OK;
    if (!status && options) status = take_options(program, options);
    return !status && (program->defines.failed || program->include_dirs.failed ||
                       program->gpu_flags.failed)
               ? ndi_out_of_memory()
               : status;
}

static nd_kernel publish(user_program *owned, nd_status status) {
    nd_kernel kernel = {.status = status};
    if (!kernel.status) kernel.status = ndi_handle_create(owned, destroy_program, &kernel.handle_);
    if (kernel.status)
        destroy_program(owned);
    else
        owned->program.handle = kernel.handle_;
    if (!kernel.status) owned->program.may_call_at = ndi_may_call_at(&owned->program);
    if (!kernel.status) owned->program.calls_contains = ndi_calls_contains(&owned->program);
    return kernel;
}

nd_kernel ndi_kernel_from_recipe(const ndi_recipe *recipe, const ndi_strings *folders,
                                 const char *function) {
    user_program *owned = calloc(1, sizeof *owned);
    if (!owned) return (nd_kernel){.status = ndi_out_of_memory()};
    ndi_program *program = &owned->program;
    program->name = program->function = function;
    for (int i = 0; i < folders->count; i++)
        ndi_add_string(&program->include_dirs, "%s", folders->items[i]);
    return publish(owned, program->include_dirs.failed ? ndi_out_of_memory()
                                                       : ndi_take_recipe(recipe, program));
}

static nd_kernel create_kernel(const char *source, const char *path, const char *function,
                               const nd_kernel_options *options, bool built_in) {
    user_program *owned = calloc(1, sizeof *owned);
    if (!owned) return (nd_kernel){.status = ndi_out_of_memory()};
    owned->program.built_in = built_in;
    return publish(owned, describe(owned, source, path, function, options));
}

nd_status ndi_create_built_in(const char *source, const char *title, const char *function,
                              uint64_t *handle) {
    nd_kernel kernel = create_kernel(source, title, function, NULL, true);
    *handle = kernel.handle_;
    return kernel.status;
}

nd_kernel nd_kernel_from_source(const char *source, const char *function,
                                const nd_kernel_options *options) {
    NDI_ENTER(__func__);
    if (!source) return (nd_kernel){.status = ndi_fail(ND_ERR_ARGUMENT, "the source is NULL")};
    return create_kernel(source, NULL, function, options, false);
}

static nd_kernel from_unread_file(const char *path, int error, const char *function,
                                  const nd_kernel_options *options) {
    const nd_status status = is_absence(error) ? ndi_count_bundles(&(int){0}) : ND_OK;
    const char *source = !status && is_absence(error) ? ndi_bundled_source(path) : NULL;
    if (source) return create_kernel(source, path, function, options, false);
    return (nd_kernel){
        .status =
            status ? status : ndi_fail_io(error, "cannot read \"%s\": %s", path, strerror(error))};
}

/* A bundle holds the file even if the run never launches it. */
static nd_kernel note_source(nd_kernel kernel) {
    const nd_status status = ndi_note_call(
        ND_OK, &(ndi_note){.name = "source", .program = ndi_handle_acquire(kernel.handle_)});
    ndi_handle_release(kernel.handle_);
    if (status) ndi_handle_retire(kernel.handle_);
    return status ? (nd_kernel){.status = status} : kernel;
}

nd_kernel nd_kernel_from_file(const char *path, const char *function,
                              const nd_kernel_options *options) {
    NDI_ENTER(__func__);
    if (!path) return (nd_kernel){.status = ndi_fail(ND_ERR_ARGUMENT, "the path is NULL")};
    ndi_text source = {0};
    nd_kernel kernel = {0};
    int error = ndi_read_file(path, &source);
    if (error)
        kernel = from_unread_file(path, error, function, options);
    else if (strlen(source.data) != source.size)
        kernel.status = ndi_fail(
            ND_ERR_IO, "\"%s\" holds zero bytes, as UTF-16 and binary files do (save it as UTF-8)",
            path);
    else
        kernel = create_kernel(source.data, path, function, options, false);
    ndi_text_free(&source);
    return !kernel.status && ndi_takes_notes() ? note_source(kernel) : kernel;
}

nd_status ndi_acquire_kernel(nd_kernel kernel, ndi_program **program) {
    return ndi_use_value(kernel.status, kernel.handle_, "kernel", (void **)program);
}

nd_status nd_kernel_free(nd_kernel kernel) {
    NDI_ENTER(__func__);
    nd_status status = ndi_free_value(kernel.status, kernel.handle_, "kernel");
    ndi_run_deferred();
    return status;
}
