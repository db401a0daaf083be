/* The parts of the CUDA back end. runtime/backend.h says what each table entry does. */
#ifndef NDI_CUDA_H
#define NDI_CUDA_H

#include "runtime/backend.h"

#include <cuda_runtime_api.h>

enum { NDI_MAX_BLOCKS = INT32_MAX };

/* Makes a GPU current for a few calls. ndi_cuda_leave puts back the caller's, and turns the first
 * error into a status and a message that says what was being done. */
typedef struct ndi_scope {
    int ordinal, previous; /* `previous` is -1 if there is nothing to put back. */
    cudaError_t error;
} ndi_scope;
ndi_scope ndi_cuda_enter(int ordinal);
nd_status ndi_cuda_leave(const ndi_scope *scope, const char *doing);

/* For clean-up, which reports nothing. */
void ndi_cuda_leave_quietly(const ndi_scope *scope);

int ndi_cuda_count(const char **why);
nd_status ndi_cuda_describe(int ordinal, nd_device_info *info);
bool ndi_cuda_identify(const void *pointer, int *ordinal, nd_memory *memory);

nd_status ndi_cuda_allocate(ndi_stream stream, ndi_block *block);
void ndi_cuda_release(ndi_stream stream, const ndi_block *block);
nd_status ndi_cuda_trim(int ordinal);

nd_status ndi_cuda_copy(ndi_stream stream, const ndi_copy_plan *plan);
nd_status ndi_cuda_fill(ndi_stream stream, const ndi_fill_plan *plan);
nd_status ndi_cuda_transfer(ndi_stream stream, void *to, const void *from, int from_ordinal,
                            int64_t bytes);

/* Launches a kernel that was built ahead of time, or loaded, with at most NDI_MAX_BLOCKS blocks. */
nd_status ndi_cuda_run(ndi_stream stream, const void *kernel, int64_t blocks, unsigned threads,
                       void **args);

nd_status ndi_cuda_name_compiler(int ordinal, ndi_text *name, ndi_text *fingerprint);
nd_status ndi_cuda_compile(int ordinal, const ndi_source *source, const char *scratch,
                           ndi_compiled *result);

#endif
