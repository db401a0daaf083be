/* CUDA's runtime is loaded at first use, and may be absent. */
#include "support.h"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <unistd.h>

SUITE(cudart);

#define TEXT(value) #value
#define SONAME_OF(major) "libcudart.so." TEXT(major)
#define SONAME SONAME_OF(NDI_CUDA_MAJOR)

static const char soname[] = SONAME;

static const char *loader(void) {
    Dl_info info;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address.
    cr_assert(dladdr((void *)getauxval(AT_BASE), &info));
    return info.dli_fname;
}

/* The loader is left with the system's folders, and the test's own, which gets libndcuda. */
static void hide_the_toolkit(void) {
    unsetenv("LD_LIBRARY_PATH");
    unsetenv("NDCUDA_DEVICE");
    if (!*RUN(loader(), "--inhibit-cache", "--preload", soname, "/bin/true").errors)
        cr_skip_test("libcudart is in a folder of the system's");
    cr_assert_eq(symlink(built("lib/libndcuda.so.0"), temporary("libndcuda.so.0")), 0);
}

#define RUN_BARE(...)                                                                              \
    RUN(loader(), "--inhibit-cache", "--inhibit-rpath", "./libndcuda.so.0", "--library-path", ".", \
        __VA_ARGS__)

static void make_old_runtime(void) {
    write_temporary("old.c", "int cudaRuntimeGetVersion(int *v) { return *v = 12010, 0; }\n"
                             "void *__cudaRegisterFatBinary(void *image) { return image; }\n"
                             "void __cudaRegisterFunction() {} void __cudaRegisterVar() {}\n"
                             "void __cudaRegisterFatBinaryEnd() {} void cudaGetErrorName() {}\n"
                             "void __cudaUnregisterFatBinary() {}\n");
    ENDS(RUN("cc", "-shared", "-fPIC", "old.c", "-o", soname, "-Xlinker", "-soname", "-Xlinker",
             soname),
         0, "");
}

Test(cudart, no_product_links_it) {
    const char *const files[] = {"lib/libndcuda.so", "bin/ndcuda", "lib/libndcuda_mpi.so",
                                 "bin/ndcuda-bench-mpi"};
    for (int i = 0; i < (strstr(nd_build_parts(), "+mpi") ? 4 : 2); i++) {
        const ending listed = RUN("readelf", "-d", built(files[i]));
        ENDS(listed, 0, "[libc.so");
        cr_assert(!strstr(listed.out, "[libcu"), "%s: %s", files[i], listed.out);
    }
}

Test(cudart, the_static_library_shares_no_cuda_function_or_template_with_a_program) {
    const ending listed = RUN("nm", "-gP", built("lib/libndcuda.a"));
    ENDS(listed, 0, "\nndi_cudaMalloc T");
    char *rest = NULL, kind = 0, name[8192];
    for (char *line = strtok_r((char *)listed.out, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (sscanf(line, "%8191s %c", name, &kind) != 2) continue;
        cr_assert(strncmp(name + strspn(name, "_"), "cuda", 4) != 0, "%s", line);
        cr_assert(!strchr("WVu", kind) || strncmp(name, "_Z", 2) != 0 || strstr(name, ".ndi"), "%s",
                  line);
    }
}

Test(cudart, it_is_loaded_when_gpus_are_sought_and_no_sooner) {
    setenv("NDCUDA_DEVICE", on_gpu() ? "cuda" : "cpu", 1);
    ENDS(RUN(built("test/late")), 0, on_gpu() ? "cuda:0, with the" : "cpu, with the");
}

Test(cudart, without_it_the_cpu_is_the_default_and_the_remedy_is_told) {
    hide_the_toolkit();
    ENDS(RUN_BARE(built("test/late")), 0, "cpu, without the runtime");
    const ending info = RUN_BARE(built("bin/ndcuda"), "info");
    ENDS(info, 0, "no GPU    \"cuda\" is absent: a GPU needs CUDA's runtime: " SONAME ": cannot");
    ENDS(info, 0, "default   cpu");
    setenv("NDCUDA_DEVICE", "cuda", 1);
    ENDS(RUN_BARE(built("test/late")), 1, "libcudart, and put its folder in LD_LIBRARY_PATH)");
}

Test(cudart, an_old_one_that_was_loaded_first_is_passed_over) {
    require_gpus(1);
    make_old_runtime();
    write_temporary("k.cu", "void k(auto i, auto v) { v[i] = 42; }");
    setenv("NDCUDA_DEVICE", "cuda", 1);
    const ending beside = RUN(loader(), "--preload", temporary(soname), built("bin/ndcuda"), "run",
                              "k.cu", "k", "zeros:i32:2");
    if (strstr(beside.errors, "ASan runtime does not come first")) cr_skip_test("ASan forbids it");
    ENDS(beside, 0, "42");
}

Test(cudart, an_old_one_is_named_if_there_is_no_other) {
    hide_the_toolkit();
    make_old_runtime();
    ENDS(RUN_BARE(built("bin/ndcuda"), "info"), 0, "has loaded CUDA runtime 12.1");
}
