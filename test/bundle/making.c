/* ndcuda bundle, and nd_bundle_make. */
#include "bundle/shipping.h"
#include "scenario.h"

#include <sys/stat.h>

SUITE(making);

static void needs_cpu(void) {
    if (on_gpu()) cr_skip_test("runs with the CPU as the default device");
}

Test(making, lists_kernels_targets_and_sizes_and_shows_progress) {
    needs_cpu();
    write_temporary("h.h", "");
    TELLS(
        BUNDLE_RUN(PLAINEST_CPU, write_temporary("k.cu", "#include \"h.h\"\n" SETS("k", "1")), "k"),
        "built 3 of 3"); /* A header might call `at`, so large domains have a variant. */
    const ending listed = TOOL("bundle", "app.ndb");
    size_t size = 0;
    read_whole(temporary("app.ndb"), &size);
    char head[64];
    snprintf(head, sizeof head, "app.ndb: %zu kB for " PLAINEST_CPU ",", (size + 999) / 1000);
    ENDS(listed, 0, head);
    ENDS(listed, 0, "tuned general  " PLAINEST_CPU "\n    2       1 ");
    ENDS(listed, 0, "  k(index<1>, view<i32, 1>)\n");
    ENDS(listed, 0, "k.cu, with h.h\n");
}

Test(making, later_runs_children_and_runs_at_once_all_add_to_it) {
    needs_cpu();
    write_temporary("k.cu", SETS("a", "1") SETS("b", "2") SETS("c", "3") SETS("d", "4"));
    MAKES(BUNDLE_RUN(PLAINEST_CPU, "k.cu", "a"));
    const char *script =
        "$0 bundle app.ndb -- sh -c '$0 run k.cu b zeros:i32:4 & (cd /; $0 run $OLDPWD/k.cu c "
        "zeros:i32:4); wait' $0 & $0 bundle app.ndb -- $0 run k.cu d zeros:i32:4 && wait $!";
    ENDS(RUN("sh", "-c", script, built("bin/ndcuda")), 0, "");
    size_t size = 0, later_size = 0;
    const char *before = read_whole(temporary("app.ndb"), &size);
    const ending again = BUNDLE_RUN(PLAINEST_CPU, "k.cu", "d");
    cr_assert(again.code == 0 && !strstr(again.errors, "built"), "%s", again.errors);
    cr_assert(read_whole(temporary("app.ndb"), &later_size) != before && later_size == size);
    ship();
    for (int i = 0; i < 4; i++)
        cr_assert_eq(result_of("k.cu", (char[]){(char)('a' + i), 0}), 1 + i);
}

Test(making, an_edited_file_replaces_its_older_text) {
    needs_cpu();
    write_temporary("h.h", "#define VALUE 1\n");
    write_temporary("k.cu", "#include \"h.h\"\n" SETS("a", "0") SETS("b", "VALUE") SETS("c", "0"));
    MAKES(BUNDLE(PLAINEST_CPU, "sh", "-c", "$0 run k.cu b zeros:i32:4; $0 run k.cu c zeros:i32:4",
                 built("bin/ndcuda")));
    write_temporary("k.cu", "#include \"h.h\"\n" SETS("a", "0") SETS("b", "10 * VALUE"));
    TELLS(BUNDLE_RUN(PLAINEST_CPU, "k.cu", "a"), "warning: c(index<1>, view<i32, 1>) is dropped");
    write_temporary("h.h", "#define VALUE 2\n");
    const ending made = BUNDLE_RUN(PLAINEST_CPU, "k.cu", "a");
    cr_assert(made.code == 0 && !strstr(made.errors, "warning"), "%s", made.errors);
    ENDS(RUN("rm", "k.cu", "h.h"), 0, "");
    MAKES(TOOL("bundle", "app.ndb", "--update"));
    ship();
    cr_assert_eq(result_of("k.cu", "b"), 20);
}

Test(making, a_failure_or_a_kill_leaves_the_earlier_bundle_whole) {
    needs_cpu();
    cr_assert_eq(mkdir(temporary("scratch"), 0700), 0);
    setenv("TMPDIR", temporary("scratch"), 1);
    MAKES(BUNDLE_RUN(PLAINEST_CPU, write_temporary("k.cu", SETS("k", "1")), "k"));
    ENDS(RUN("cp", "app.ndb", "earlier"), 0, "");
    write_temporary("new.cu",
                    "#if __AVX2__ || __aarch64__\n#error too wide\n#endif\n" SETS("k", "2"));

    ENDS(BUNDLE("cpu", "sh", "-c", "$0 run k.cu k zeros:i64:4; exit 3", built("bin/ndcuda")), 1,
         "ended with status 3");
    ENDS(BUNDLE("cpu", "sh", "-c", "kill -KILL $$"), 1, "was ended by a signal: Killed");
    ENDS(TOOL("bundle", "app.ndb", "--", "./absent"), 1, "cannot run \"./absent\": No such file");
    ENDS(BUNDLE("cpu", "NDCUDA_VECTOR_BITS=128", built("bin/ndcuda"), "run", "new.cu", "k",
                "zeros:i32:4"),
         1, "too wide");
    ENDS(RUN("rmdir", "scratch"), 0, "");
    cr_assert_eq(mkdir(temporary("scratch"), 0700), 0);
    cr_assert_eq(chmod(write_temporary("killer", "#!/bin/sh\nkill -KILL $PPID\n"), 0700), 0);
    setenv("NDCUDA_CXX", temporary("killer"), 1);
    ENDS(TOOL("bundle", "app.ndb", "--update"), 128 + 9, "");
    ENDS(RUN("cmp", "app.ndb", "earlier"), 0, "");
    cr_assert_str_eq(RUN("sh", "-c", "echo .nd* *.ndb*").out, ".nd* app.ndb\n");
}

Test(making, what_can_be_known_to_fail_does_so_before_the_run) {
    needs_cpu();
#define REFUSED(code, words, ...)                                                                  \
    ENDS(TOOL("bundle", __VA_ARGS__, "--", "touch", "ran"), code, words)
    REFUSED(1, "\"gpu\" is not a target (want cpu, or a GPU such as sm_90", "app.ndb", "--for",
            "gpu");
    REFUSED(1, "\"\" is not a target", "app.ndb", "--for", "cpu,");
    REFUSED(1, "\"sm_90a\" is not a target", "app.ndb", "--for", "sm_90a");
    const bool has_cuda = strstr(nd_build_parts(), "+cuda");
    REFUSED(1, has_cuda ? "does not know sm_99" : "built without CUDA", "app.ndb", "--for",
            "sm_99");
    REFUSED(1, "\"absent/app.ndb\": cannot write", "absent/app.ndb");
    REFUSED(1, "\"main.c\": it is not a bundle",
            strrchr(write_temporary("main.c", "int x;"), '/') + 1);
    REFUSED(2, "--update runs no program", "app.ndb", "--update");
    REFUSED(2, "\"./app\" is one argument too many", "app.ndb", "./app");
    ENDS(TOOL("bundle", "app.ndb", "--"), 2, "no program comes after --");
    ENDS(TOOL("bundle", "app.ndb", "--for", "cpu"), 2, "--for needs a program, or --update");
    ENDS(TOOL("bundle", "--", "true"), 2, "no bundle is named");
    ENDS(TOOL("bundle", "app.ndb", "--update"), 1, "\"app.ndb\": cannot read it: No such file");
    setenv("NDCUDA_CXX", "/absent/c++", 1);
    REFUSED(1, "\"/absent/c++\" was not found", "app.ndb");
    cr_assert_str_eq(RUN("ls").out, "main.c\n");
    FAILS(nd_bundle_make(NULL, NULL), ND_ERR_ARGUMENT, "the path is NULL");
}

Test(making, targets_join_those_of_the_bundle) {
    needs_cpu();
    require_part("cuda");
    write_temporary("app.ndb", "");
    TELLS(TOOL("bundle", "app.ndb", "--for", "sm_90, sm_75", "--", "true"), "the run made no call");
    TELLS(TOOL("bundle", "app.ndb", "--for=cpu", "--for=sm_86", "--update"),
          "for cpu,sm_75,sm_86,sm_90,");
}

Test(making, a_raw_kernel_that_only_a_gpu_can_run_is_noted_on_the_cpu) {
    require_part("cuda");
    const char *path = write_temporary(
        "k.cu", "__global__ void k(int *out) { asm(\"mov.u32 %0, 5;\" : \"=r\"(*out)); }");
    char targets[32];
    snprintf(targets, sizeof targets, PLAINEST_CPU ",%s", on_gpu() ? own_target() : "sm_90");
    TELLS(BUNDLE(targets, "sh", "-c", "! $0 run k.cu k zeros:i32:1 --grid 1 --block 1",
                 built("bin/ndcuda")),
          "warning: k(view<i32, 1>) is left out for the CPU: ");
    ENDS(TOOL("bundle", "app.ndb"), 0, "  k(view<i32, 1>)\n");
    ship();
    ENDS(TOOL("run", path, "k", "zeros:i32:1", "--grid", "1", "--block", "1"), !on_gpu(),
         on_gpu() ? "[5]" : "is in no bundle for cpu");
}

static bool run_nothing(void *context, const char *notes) {
    (void)context;
    return notes;
}

/* It comes last, since a bundle stays loaded. */
STEP(with_bundle) {
    char path[256], bytes[256];
    snprintf(path, sizeof path, "%s.ndb", s->npy);
    nd_status status =
        nd_bundle_make(path, &(nd_bundle_options){.targets = "cpu", .run = run_nothing});
    if (!status) status = freeing_text(nd_bundle_describe(path));
    if (!status) status = nd_bundle_load(path);
    FILE *file = status ? NULL : fopen(path, "rb");
    if (file)
        status = nd_bundle_load_memory(bytes, fread(bytes, 1, sizeof bytes, file)), fclose(file);
    return status;
}
