#include "cuda/runtime.h"

#include "cuda/cudart.h"

#include <link.h>
#include <string.h>

static void prepare(void) { ndi_attach_cudart(ndi_cuda_runtime.found); }

/* A runtime before 12.8, as some builds of PyTorch load, lacks this. It is then passed over. */
static void *new_in_12_8;

ndi_library ndi_cuda_runtime = {
    .files = (const char *const[]){NDI_CUDART_SONAME, NULL},
    .tries_each_folder = true,
    .symbols = (const ndi_symbol[]){{"cudaLibraryLoadData", &new_in_12_8, false}, {0}},
    .prepare = prepare};

static int is_cuda(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size, (void)context;
    return strstr(info->dlpi_name, "libcuda") != NULL;
}

bool ndi_is_cuda_loaded(void) {
    ndi_lock(NDI_LOCK_DEVICES); /* A fork in the middle would leave the loader's list locked. */
    const bool is_loaded = dl_iterate_phdr(is_cuda, NULL);
    ndi_unlock(NDI_LOCK_DEVICES);
    return is_loaded;
}
