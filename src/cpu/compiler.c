#include "cpu/compiler.h"

#include "core/error.h"
#include "core/includes.h"
#include "core/process.h"
#include "cpu/cpu.h"
#include "cpu/trace.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define INTERNAL "ndk/"
#define REMEDY "(install g++, or name a C++20 compiler in NDCUDA_CXX)"

/* Named features, not -march=native: these words go into the cache key, and a cache directory may
 * be shared by unlike machines. */
static const char *target_flags(const ndi_target *target) {
#ifdef __x86_64__
    const int bytes = target ? target->level : ndi_cpu_processor()->vector_bytes;
    if (bytes == 64) return "-mavx512vl -mavx512bw -mavx512dq -mfma -mbmi2 -mf16c -mpopcnt";
    return bytes == 32 ? "-mavx2 -mfma -mbmi2 -mf16c -mpopcnt" : "-march=x86-64";
#else
    (void)target;
    return "-fsigned-char";
#endif
}

/* The setting is a program, whose path may hold spaces, or else words such as "ccache g++". */
nd_status ndi_start_command(const ndi_source *source, ndi_strings *command) {
    const char *setting =
        ndi_setting("NDCUDA_CXX") ? ndi_setting("NDCUDA_CXX") : ndi_setting("CXX");
    if (!setting) setting = "c++";
    char path[PATH_MAX];
    struct stat info;
    if (ndi_find_program(setting, path, &info))
        ndi_add_string(command, "%s", path);
    else
        ndi_add_words(command, setting);
    if (command->failed) return ndi_out_of_memory();
    if (command->count == 0 || !ndi_find_program(command->items[0], path, &info))
        return ndi_fail(source && source->is_raw ? ND_ERR_UNSUPPORTED : ND_ERR_COMPILE,
                        "CPU kernels need a C++ compiler, and \"%s\" was not found " REMEDY,
                        setting);
    const ndi_target *target = source ? source->target : NULL;
    if (target) /* The compiler's default, or the setting, may ask for more. */
        ndi_add_words(command, target->family == NDI_X86_64 ? "-march=x86-64" : "-march=armv8-a");
    ndi_add_words(command, target_flags(target));
    return command->failed ? ndi_out_of_memory() : ND_OK;
}

nd_status ndi_cpu_name_compiler(int ordinal, const ndi_source *source, ndi_text *name,
                                ndi_text *fingerprint) {
    (void)ordinal;
    ndi_strings command = {0};
    nd_status status = ndi_start_command(source, &command);
    for (int i = 0; i < command.count && !status; i++) {
        char path[PATH_MAX];
        struct stat info;
        ndi_print(name, "%s%s", i ? " " : "", command.items[i]);
        if (command.items[i][0] != '-' && ndi_find_program(command.items[i], path, &info))
            ndi_print(fingerprint, "%s %lld %lld.%ld\n", path, (long long)info.st_size,
                      (long long)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
    }
    /* With these, a compiler finds other headers or other parts of itself. */
    static const char *const settings[] = {"CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",
                                           "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (ndi_setting(settings[i]))
            ndi_print(fingerprint, "%s=%s\n", settings[i], ndi_setting(settings[i]));
    ndi_strings_free(&command);
    return status;
}

static const char *path_in(char *path, const char *scratch, const char *name) {
    snprintf(path, PATH_MAX, "%s/%s", scratch, name);
    return path;
}

static nd_status write_input(const char *scratch, const char *folder, const char *name,
                             const char *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s%s", scratch, folder, name);
    int error = ndi_write_file(path, text, strlen(text));
    if (error == ENOENT) {
        ndi_make_parents(path);
        error = ndi_write_file(path, text, strlen(text));
    }
    return error ? ndi_fail_io(error, "cannot write %s: %s", path, strerror(error)) : ND_OK;
}

static bool is_written(const char *scratch, const char *header) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s" NDI_EMBEDDED "%s", scratch, header);
    return access(path, F_OK) == 0;
}

/* Writes those of ndcuda's own headers that `text` includes, at any depth. Most kernels need few.
 */
static nd_status write_included(const char *scratch, const ndi_header *headers, const char *text) {
    nd_status status = ND_OK;
    for (const char *at = text; !status && (at = strstr(at, "#include \"" INTERNAL));) {
        at = strchr(at, '"') + 1;
        const size_t length = strcspn(at, "\"");
        const ndi_header *header = headers;
        while (header->name && (strncmp(header->name, at, length) != 0 || header->name[length]))
            header++;
        if (!header->name || is_written(scratch, header->name)) continue;
        status = write_input(scratch, NDI_EMBEDDED, header->name, header->text);
        if (!status) status = write_included(scratch, headers, header->text);
    }
    return status;
}

/* The stand-ins for <math.h> and its kin. */
static bool is_standard(const char *name) {
    return strncmp(name, "ndcuda", strlen("ndcuda")) != 0 && !strstr(name, "assert");
}

nd_status ndi_write_headers(const ndi_source *source, const char *scratch) {
    nd_status status = ND_OK;
    for (const ndi_header *header = source->headers; header->name && !status; header++) {
        if (strncmp(header->name, INTERNAL, strlen(INTERNAL)) == 0 ||
            (source->is_raw && is_standard(header->name)))
            continue;
        status = write_input(scratch, NDI_EMBEDDED, header->name, header->text);
        if (!status) status = write_included(scratch, source->headers, header->text);
    }
    return status;
}

nd_status ndi_write_source(const ndi_header *headers, const char *scratch, const char *text) {
    const nd_status status = write_input(scratch, NDI_SOURCE, "kernel.cpp", text);
    return status ? status : write_included(scratch, headers, text);
}

void ndi_add_options(ndi_strings *command, const ndi_source *source, const char *scratch) {
    /* Hidden visibility lets the user's function inline into the loop. Nothing reads errno or the
     * floating-point flags, and saying so lets sqrt and conditionals vectorise. */
    ndi_add_words(command,
                  "-std=c++20 -fPIC -shared -pipe -fvisibility=hidden -fno-exceptions -fno-rtti "
                  "-fno-threadsafe-statics -fno-math-errno -fno-trapping-math -fno-strict-aliasing "
                  "-fno-stack-protector -fopenmp-simd");
    /* No warning stops a kernel, not even one that C++ calls an error. */
    ndi_add_words(command, source->warns
                               ? "-Wall -Wno-error -Wno-error=narrowing -Wno-unknown-pragmas "
                                 "-Wno-unused-function -Wno-psabi"
                               : "-w");
    ndi_add_words(command, source->debug         ? "-O0 -g"
                           : source->for_reading ? "-O3"
                           : source->target      ? "-O3 -s -Wl,-z,noseparate-code"
                                                 : "-O3 -g1");
    if (source->for_reading) ndi_add_words(command, "-S");
    /* Not -ffast-math: linking with it changes how the whole process treats subnormal numbers. */
    ndi_add_words(command, source->fast_math
                               ? "-DND_FAST_MATH -ffp-contract=fast -fassociative-math "
                                 "-freciprocal-math -fno-signed-zeros"
                               : "-ffp-contract=off");

    ndi_add_string(command, "-I%s" NDI_EMBEDDED, scratch);
    ndi_add_string(command, "-o%s/kernel.so", scratch);
    ndi_add_string(command, "%s" NDI_SOURCE "kernel.cpp", scratch);
    ndi_add_words(command, "-nodefaultlibs -Wl,-z,defs,--as-needed -lm -lc -lgcc");
}

void ndi_ask_for_includes(ndi_strings *command, const char *scratch) {
    ndi_add_words(command, "-MT kernel -Wp,-v");
    ndi_add_string(command, "-MF%s/includes", scratch);
}

nd_status ndi_run_compiler(const ndi_strings *command, const char *scratch, ndi_text *log,
                           bool *succeeded) {
    char path[PATH_MAX];
    ndi_text_free(log);
    if (command->failed) return ndi_out_of_memory();
    const nd_status status =
        ndi_run_program(command->items, path_in(path, scratch, "log"), REMEDY, succeeded);
    return ndi_read_file(path, log) == ENOMEM ? ndi_out_of_memory() : status;
}

nd_status ndi_run_offering(const ndi_strings *command, const ndi_header *headers,
                           const char *scratch, ndi_text *wanted, ndi_text *log) {
    nd_status status = ND_OK;
    for (bool succeeded = false; !status && !succeeded;) {
        const char *declarations = wanted->data ? wanted->data : "";
        status = write_input(scratch, NDI_EMBEDDED, "ndk/dialect/cpu_wanted.cuh", declarations);
        if (!status) status = write_included(scratch, headers, declarations);
        if (!status) status = ndi_run_compiler(command, scratch, log, &succeeded);
        if (status) break;
        /* The log decides, since a program that ignores SIGCHLD learns of no failure. */
        if (log->data && !log->failed && ndi_cpu_offer_names(log->data, wanted))
            succeeded = false;
        else if (!succeeded)
            status = wanted->failed || log->failed
                         ? ndi_out_of_memory()
                         : ndi_fail(ND_ERR_COMPILE, "%s failed", command->items[0]);
    }
    return status;
}

nd_status ndi_read_output(const char *scratch, const char *name, ndi_text *contents) {
    char path[PATH_MAX];
    const int error = ndi_read_file(path_in(path, scratch, name), contents);
    if (error == ENOMEM) return ndi_out_of_memory();
    return error ? ndi_fail(ND_ERR_COMPILE, "the compiler wrote no %s " REMEDY, path) : ND_OK;
}

static void trace(const ndi_source *source, const ndi_strings *command,
                  const ndi_strings *directories, int unordered, const ndi_strings *read,
                  ndi_depends *includes) {
    includes->is_partial = unordered < 0 || directories->failed || read->failed;
    for (int i = 1; i < command->count; i++) {
        const char *word = command->items[i];
        if (*word == '@')
            ndi_add_dependency(includes, word + 1, false); /* It holds more options. */
        /* These look in the current directory first. */
        if ((strcmp(word, "-include") == 0 || strcmp(word, "-imacros") == 0) &&
            i + 1 < command->count)
            ndi_add_dependency(includes, command->items[i + 1], false);
    }
    ndi_trace_includes(source, &(ndi_search){directories, unordered, 0, read}, includes);
}

nd_status ndi_take_includes(const ndi_source *source, const ndi_strings *command,
                            const char *scratch, nd_status status, ndi_compiled *result) {
    ndi_strings directories = {0}, read = {0};
    ndi_text rule = {0};
    const int unordered = ndi_take_search_path(&result->log, scratch, &directories);
    if (!status) status = ndi_read_output(scratch, "includes", &rule);
    if (!status) {
        ndi_parse_rule(rule.data, scratch, &read);
        trace(source, command, &directories, unordered, &read, &result->includes);
    }
    ndi_text_free(&rule);
    ndi_strings_free(&directories);
    ndi_strings_free(&read);
    return status;
}
