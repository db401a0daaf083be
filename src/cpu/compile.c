/* Compiles a kernel to a shared object. */
#include "core/process.h"
#include "cpu/compiler.h"
#include "cpu/cpu.h"
#include "cpu/raw/build.h"

#include <limits.h>

static bool is_clang(const ndi_strings *command) {
    char found[PATH_MAX], real[PATH_MAX];
    struct stat info;
    for (int i = 0; i < command->count && *command->items[i] != '-'; i++)
        if (ndi_find_program(command->items[i], found, &info) && realpath(found, real) &&
            strstr(strrchr(real, '/'), "clang"))
            return true;
    return false;
}

/* For a user's kernel. The loop over indices is vectorised only if the calls in it are inlined, the
 * loops in it unrolled and its views in registers. In a whole program, a table that nothing writes
 * is a constant. */
static void add_tuning(ndi_strings *command) {
    ndi_add_words(command,
                  is_clang(command)
                      ? "-mllvm -inline-threshold=1000000 -mllvm -unroll-threshold=3000"
                      : "-fwhole-program --param=max-completely-peeled-insns=4000 "
                        "--param=max-completely-peel-times=32 --param=max-peel-branches=512 "
                        "--param=sra-max-scalarization-size-Ospeed=512");
}

/* Its lanes are loops within the user's, and all must be unrolled before any lane can be dropped.
 * A test that a whole row shares is taken out of its loop, long as that is.
 * Three passes are left out. Two copy the code that follows a branch, which then is no loop of
 * vectors. The third splits that loop to clear gradients by memset, and each part repeats the work.
 */
static void add_backward_tuning(ndi_strings *command) {
    if (is_clang(command)) return;
    ndi_add_words(command,
                  "--param=max-completely-peeled-insns=40000 "
                  "--param=max-peel-branches=8000 --param=max-unswitch-insns=400 "
                  "--param=sccvn-max-alias-queries-per-access=100000 -fno-thread-jumps "
                  "-fno-tree-pre -fno-tree-loop-distribution -fno-tree-loop-distribute-patterns");
}

static nd_status compile_as_it_is(const ndi_source *source, const char *scratch,
                                  ndi_compiled *result) {
    ndi_strings command = {0};
    ndi_text wanted = {0};
    nd_status status = ndi_start_command(source, &command);
    if (!status) status = ndi_write_source(source->headers, scratch, source->text);
    ndi_add_options(&command, source, scratch);
    for (int i = 0; i < source->include_dirs->count; i++)
        ndi_add_string(&command, "-I%s", source->include_dirs->items[i]);
    if (source->checked) /* ndk/entry/division.cuh has the handlers. */
        ndi_add_words(&command, "-fsanitize=integer-divide-by-zero,signed-integer-overflow");
    if (!status && source->warns && !source->checked && !source->debug) add_tuning(&command);
    if (!status && source->is_backward) add_backward_tuning(&command);
    ndi_add_words(&command, "-MD");
    ndi_ask_for_includes(&command, scratch);
    if (!status)
        status = ndi_run_offering(&command, source->headers, scratch, &wanted, &result->log);
    status = ndi_take_includes(source, &command, scratch, status, result);
    ndi_strings_free(&command);
    ndi_text_free(&wanted);
    return status;
}

nd_status ndi_cpu_compile(int ordinal, const ndi_source *source, const char *scratch,
                          ndi_compiled *result) {
    (void)ordinal;
    nd_status status = ndi_write_headers(source, scratch);
    if (!status)
        status = (source->is_raw ? ndi_cpu_build_raw : compile_as_it_is)(source, scratch, result);
    char embedded[PATH_MAX];
    snprintf(embedded, sizeof embedded, "%s" NDI_EMBEDDED, scratch);
    ndi_erase(&result->log, embedded);
    return status ? status : ndi_read_output(scratch, "kernel.so", &result->image);
}
