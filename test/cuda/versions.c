/* Cards, drivers and toolkits other than the one at hand. */
#include "cuda/mock.h"
#include "support.h"

#include <dlfcn.h>
#include <sys/auxv.h>

SUITE(versions);

#define INSTALL_DRIVER (CUDART_VERSION < 13000 ? "driver 525 or later" : "driver 580 or later")

static void check_only_the_cpu_is_left(void) {
    cr_assert_eq(nd_device_count(), 1);
    HOLDS(keep(nd_allocate(nd_i32, ND_SCALAR, &(nd_options){.queue = nd_default_queue("cpu")})),
          int32_t, 0);
}

Test(versions, an_old_driver_is_told_the_least_that_works) {
    mocked =
        (struct mocked_cuda){.count_error = cudaErrorInsufficientDriver, .driver_version = 11040};
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, "the NVIDIA driver is for CUDA 11.4");
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, INSTALL_DRIVER);
    check_only_the_cpu_is_left();
}

Test(versions, a_missing_driver_is_not_called_old) {
    mocked.count_error = cudaErrorInsufficientDriver;
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, "no usable GPU and driver");
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, INSTALL_DRIVER);
}

Test(versions, an_old_runtime_that_was_loaded_first_is_named) {
    mocked.runtime_version = 12010;
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, "loaded CUDA runtime 12.1");
    FAILS(nd_default_queue("cuda").status, ND_ERR_DEVICE, "libcudart in LD_PRELOAD");
    check_only_the_cpu_is_left();
}

Test(versions, a_card_that_has_no_code_is_told_how_to_get_it) {
    require_gpus(1);
    const nd_array a = field(nd_i32, ND_EXTENT(2));
    mocked =
        (struct mocked_cuda){.capability = 86, .launch_error = cudaErrorNoKernelImageForDevice};
    FAILS(nd_fill(a, 1), ND_ERR_DEVICE, "(build ndcuda with CUDA_ARCH=86)");
    mocked.launch_error = cudaErrorUnsupportedPtxVersion;
    FAILS(nd_fill(a, 1), ND_ERR_DEVICE, "CUDA_ARCH=86, or install a driver for CUDA 1");
    mocked.launch_error = cudaErrorCallRequiresNewerDriver;
    FAILS(nd_fill(a, 1), ND_ERR_DEVICE, "too old for a launch");
    mocked =
        (struct mocked_cuda){.capability = 37, .launch_error = cudaErrorNoKernelImageForDevice};
    FAILS(nd_fill(a, 1), ND_ERR_DEVICE, "cuda:0 is sm_37");
    FAILS(nd_fill(a, 1), ND_ERR_DEVICE, "set NDCUDA_DEVICE=cpu");
    mocked = (struct mocked_cuda){0};
    HOLDS(a, int32_t, 0, 0);
}

Test(versions, nvrtc_works_from_a_toolkit_that_the_loader_does_not_know) {
    Dl_info loader;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address.
    cr_assert(dladdr((void *)getauxval(AT_BASE), &loader));
    write_temporary("k.cu", "void k(auto i, auto v) { v[i] = 1; }");
    unsetenv("LD_LIBRARY_PATH");
    setenv("NDCUDA_DEVICE", "cpu", 1);
    ENDS(RUN(loader.dli_fname, "--inhibit-cache", built("bin/ndcuda"), "run", "k.cu", "k",
             "zeros:f32:4", "--ptx"),
         0, ".entry");
}
