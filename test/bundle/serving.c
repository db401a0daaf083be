/* What a bundle serves, with no compiler. */
#include "bundle/shipping.h"

#include <sys/stat.h>
#include <unistd.h>

SUITE(serving);

Test(serving, every_operation_at_other_sizes_strides_alignments_and_overlaps) {
    const ending made = BUNDLE(own_target(), built("test/shipped"), "seen");
    cr_assert(made.code == 0 && !strstr(made.errors, "warning"), "%s", made.errors);
    ship();
    ENDS(RUN(built("test/shipped"), "others"), 0, "passed");
    ENDS(RUN(built("test/shipped"), "far"), 0, "passed");
}

Test(serving, what_is_missing_is_named_with_its_signature) {
    const char *path = write_temporary("k.cu", SETS("k", "1") SETS("other", "2"));
    MAKES(BUNDLE_RUN(own_target(), path, "k"));
    setenv("NDCUDA_NO_COMPILE", "1", 1);
    ENDS(TOOL("run", path, "k", "zeros:i32:4"), 1, "none is loaded; set NDCUDA_BUNDLE");
    ship();
    FAILS(try_kernel("k.cu", "other"), ND_ERR_COMPILE, "other(index<1>, view<i32, 1>) of /tmp/");
    const nd_array wider = field(nd_i64, ND_EXTENT(4));
    FAILS(nd_for_each(keep_kernel(nd_kernel_from_file(path, "k", NULL)), wider.extent, wider),
          ND_ERR_COMPILE, "k(index<1>, view<i64, 1>)");
    FAILS(nd_eval(wider, "a + 17", wider), ND_ERR_COMPILE, "of the expression \"a + 17\"");
    FAILS(nd_linspace(wider, 0, 1), ND_ERR_COMPILE, "NDCUDA_NO_COMPILE is set");
    unsetenv("NDCUDA_NO_COMPILE");
    if (!on_gpu()) FAILS(try_kernel("k.cu", "other"), ND_ERR_COMPILE, "is in no bundle for cpu");
}

Test(serving, absent_files_come_from_it_and_changed_ones_win) {
    const char *source = "#include \"../value.h\"\n#define NAME \"more.h\"\n#include NAME\n" SETS(
        "k", "VALUE + MORE") SETS("unseen", "VALUE * MORE");
    cr_assert_eq(mkdir(temporary("a \"b\" $c"), 0700), 0);
    const char *file = "a \"b\" $c/k.cu", *path = write_temporary(file, source);
    write_temporary("value.h", "#define VALUE 40\n");
    write_temporary("a \"b\" $c/more.h", "#define MORE 2\n");
    if (on_gpu()) TELLS(BUNDLE_RUN(own_target(), path, "k"), "may read headers that only");
    MAKES(BUNDLE_RUN(PLAINEST_CPU, path, "k"));
    ship();
    cr_assert_eq(result_of(file, "k"), 42);
    write_temporary("value.h", "#define VALUE 50\n");
    FAILS(try_kernel(file, "k"), ND_ERR_COMPILE, "its headers or its options differ");
    cr_assert_eq(unlink(temporary("value.h")), 0);
    write_temporary(file, SETS("k", "7"));
    FAILS(try_kernel(file, "k"), ND_ERR_COMPILE, "differ from the bundle's");
    ENDS(RUN("rm", "-r", "a \"b\" $c"), 0, "");
    cr_assert_eq(result_of(file, "k"), 42);
    cr_assert_eq(result_of("moved/k.cu", "k"), 42);
    FAILS(try_kernel("stranger.cu", "k"), ND_ERR_IO, "stranger.cu");

    unsetenv("NDCUDA_NO_COMPILE");
    unsetenv("NDCUDA_CXX");
    cr_assert_eq(result_of(file, "unseen"), 80);
}

Test(serving, files_that_the_program_removes_or_never_launches) {
    write_temporary("k.cu", "#include \"h.h\"\n" SETS("k", "VALUE"));
    write_temporary("h.h", "#define VALUE 9\n");
    write_temporary("idle.cu", SETS("k", "1"));
    MAKES(BUNDLE(own_target(), "sh", "-c",
                 "$0 run k.cu k zeros:i32:4 && $0 run idle.cu k zeros:i32:0; rm h.h *.cu",
                 built("bin/ndcuda")));
    ship();
    cr_assert_eq(result_of("k.cu", "k"), 9);
    cr_assert_eq(result_of("idle.cu", "k"), 1);
}

Test(serving, a_call_that_reported_a_bad_index_is_served_too) {
    const char *path = write_temporary("k.cu", SETS("k", "out(i[0] + 1)"));
    MAKES(BUNDLE(own_target(), "sh", "-c", "! $0 run k.cu k zeros:i32:4 --check",
                 built("bin/ndcuda")));
    ship();
    ENDS(TOOL("run", path, "k", "zeros:i32:9", "--check"), 1, "index (9) is outside extent (9)");
}

Test(serving, from_memory_and_from_several) {
    MAKES(BUNDLE_RUN(own_target(), write_temporary("a.cu", SETS("k", "1")), "k"));
    size_t size = 0;
    const char *first = read_whole(temporary("app.ndb"), &size);
    ENDS(RUN("rm", "app.ndb", "a.cu"), 0, "");
    MAKES(BUNDLE_RUN(own_target(), write_temporary("b.cu", SETS("k", "2")), "k"));
    setenv("NDCUDA_NO_COMPILE", "1", 1);
    const nd_array out = field(nd_i32, ND_EXTENT(3));
    const nd_kernel early = keep_kernel(nd_kernel_from_file(temporary("b.cu"), "k", NULL));
    char *misaligned = memcpy((char *)keep_memory(size + 1) + 1, first, size);
    OK(nd_bundle_load_memory(misaligned, size));
    memset(misaligned, 0, size);
    FAILS(nd_for_each(early, out.extent, out), ND_ERR_COMPILE, "is in no bundle");
    OK(nd_bundle_load(temporary("app.ndb")));
    OK(nd_for_each(early, out.extent, out));
    HOLDS(out, int32_t, 2, 2, 2);
    cr_assert_eq(result_of("a.cu", "k"), 1);
}

/* The generated source of a launch has all that its code takes for granted. */
static const char *source_for(const char *path, nd_view out) {
    const nd_kernel kernel = keep_kernel(nd_kernel_from_file(path, "k", NULL));
    OK(nd_for_each(kernel, out.extent, out));
    char *text = nd_kernel_source(kernel);
    cr_assert(text);
    const char *kept = strcpy(keep_memory(strlen(text)), text);
    free(text);
    return kept;
}

Test(serving, layouts_that_were_seen_keep_their_tuned_code_at_any_size) {
    const char *path = write_temporary("k.cu", SETS("k", "1"));
    MAKES(BUNDLE_RUN(own_target(), path, "k"));
    const nd_array large = field(nd_i32, ND_EXTENT(8 * tuned_count()));
    const nd_view views[] = {nd_slice(large, 0, 0, 100, 1), large, nd_slice(large, 0, 0, 9, 2)};
    const char *on_the_spot[3];
    for (int i = 0; i < 3; i++) on_the_spot[i] = source_for(path, views[i]);
    setenv("NDCUDA_NO_COMPILE", "1", 1);
    OK(nd_bundle_load(temporary("app.ndb")));
    cr_assert_str_eq(source_for(path, views[0]), on_the_spot[0]);
    cr_assert_str_eq(source_for(path, views[1]), on_the_spot[1]);
    cr_assert_str_neq(source_for(path, views[2]), on_the_spot[0]);
}

Test(serving, a_cpu_takes_the_widest_vectors_that_it_has) {
#ifdef __x86_64__
    if (on_gpu()) cr_skip_test("runs with the CPU as the default device");
    const char *path = write_temporary(
        "k.cu", "#if __AVX512BW__\n#define BITS 512\n#elif __AVX2__\n#define BITS 256\n"
                "#elif !__SSE3__\n#define BITS 128\n#endif\n" SETS("k", "BITS"));
    setenv("NDCUDA_CXX", "c++ -march=native", 1);
    MAKES(BUNDLE_RUN("cpu", path, "k"));
    ship();
    const bool has_256 = __builtin_cpu_supports("avx2");
    cr_assert_eq(result_of("k.cu", "k"), __builtin_cpu_supports("avx512bw") ? 512
                                         : has_256                          ? 256
                                                                            : 128);
    ENDS(RUN("env", "NDCUDA_VECTOR_BITS=128", built("bin/ndcuda"), "run", path, "k", "zeros:i32:1"),
         0, "[128]");
    ENDS(RUN("env", "NDCUDA_VECTOR_BITS=256", built("bin/ndcuda"), "run", path, "k", "zeros:i32:1"),
         0, has_256 ? "[256]" : "[128]");
#else
    cr_skip_test("needs x86-64");
#endif
}

Test(serving, a_gpu_takes_the_code_for_itself_or_an_earlier_one) {
    require_gpus(1);
    nd_device_info gpu;
    OK(nd_device_describe(NULL, &gpu));
    if (gpu.capability < 80 || gpu.capability >= 120) cr_skip_test("needs sm_80 to sm_110");
    const char *path = write_temporary(
        "k.cu",
        "#ifndef __CUDA_ARCH__\n#define __CUDA_ARCH__ 0\n#endif\n" SETS("k", "__CUDA_ARCH__"));
    const char *const targets[] = {"sm_120", "sm_75", own_target()};
    for (int i = 0; i < 3; i++) {
        MAKES(BUNDLE_RUN(targets[i], path, "k"));
        ship();
        char wanted[64];
        snprintf(wanted, sizeof wanted, "[%d]", i == 1 ? 750 : 10 * gpu.capability);
        ENDS(TOOL("run", path, "k", "zeros:i32:1"), i == 0, i ? wanted : "made --for sm_120");
        unsetenv("NDCUDA_CXX");
    }
}
