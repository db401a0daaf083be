/* The CUDA back end of a build without CUDA: it has no devices. */
#include "core/backend.h"

static int count(const char **why) {
    *why = "this ndcuda was built without CUDA (install the CUDA Toolkit and build it again)";
    return 0;
}

const ndi_backend ndi_cuda_backend = {.count = count};
