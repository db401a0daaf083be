/* The parts of the CUDA back end. core/backend.h says what each table entry does. */
#ifndef NDI_CUDA_H
#define NDI_CUDA_H

#include "core/backend.h"
#include "cuda/cudart.h"
#include "cuda/runtime.h"

extern const ndi_tuning ndi_cuda_tuning;

/* Makes a GPU current for a few calls. ndi_cuda_leave puts back the caller's, and turns the first
 * error into a status and a message that says what was being done. */
typedef struct ndi_scope {
    int ordinal;
    cudaError_t error;
    bool has_switched, has_relaxed; /* Whether each of the next two is to be put back. */
    void *previous;                 /* The caller's context, or NULL. */
    enum cudaStreamCaptureMode mode;
} ndi_scope;
ndi_scope ndi_cuda_enter(int ordinal);
nd_status ndi_cuda_leave(const ndi_scope *scope, const char *doing);

/* For a query that any GPU can answer: it avoids making a context on one that is not in use. */
ndi_scope ndi_cuda_enter_any(void);

/* For clean-up, which reports nothing. */
void ndi_cuda_leave_quietly(const ndi_scope *scope);

nd_status ndi_cuda_with_device(int ordinal, nd_status (*body)(void *context), void *context);
cudaError_t ndi_cuda_find_driver(void); /* Comes before any scope. */

nd_status ndi_cuda_explain(int ordinal, cudaError_t error, const char *doing);
void ndi_cuda_explain_absence(cudaError_t error, char *text, size_t capacity);

void ndi_cuda_watch_for_fork(void);
bool ndi_cuda_is_forked(void);

int ndi_cuda_count(const char **why);
nd_status ndi_cuda_describe(int ordinal, nd_device_info *info);
bool ndi_cuda_identify(const void *pointer, int *ordinal, nd_memory *memory);

nd_status ndi_cuda_reach(int ordinal, const void *pointer, ndi_addresses *addresses);
void ndi_cuda_join(int one, int other); /* Makes two GPUs peers, if they can be. */

void ndi_cuda_note_launch(ndi_stream stream, const char *name);
void ndi_cuda_forget_launches(int ordinal, void *stream);
bool ndi_cuda_is_loss(cudaError_t error);
nd_status ndi_cuda_explain_loss(int ordinal, cudaError_t error);

nd_status ndi_cuda_create_stream(ndi_stream *stream, bool is_default);
void ndi_cuda_destroy_stream(ndi_stream stream);
nd_status ndi_cuda_adopt_stream(ndi_stream *stream);
nd_status ndi_cuda_finish(ndi_stream stream);
nd_status ndi_cuda_record(ndi_stream stream, bool timed, void **event);
nd_status ndi_cuda_follow(ndi_stream stream, void *event);
bool ndi_cuda_has_happened(int ordinal, void *event);
void ndi_cuda_destroy_event(int ordinal, void *event);
nd_status ndi_cuda_await(int ordinal, void *event);
nd_status ndi_cuda_elapsed(int ordinal, void *start, void *end, double *seconds);
nd_status ndi_cuda_capture(int ordinal, nd_status (*issue)(ndi_stream stream, void *context),
                           void *context, void **graph);
nd_status ndi_cuda_replay(ndi_stream stream, void *graph);
void ndi_cuda_destroy_graph(int ordinal, void *graph);

nd_status ndi_cuda_load(int ordinal, const char *path, const ndi_text *image, void **module);
nd_status ndi_cuda_find(int ordinal, void *module, const char *name, ndi_function *function);
nd_status ndi_cuda_read_constant(int ordinal, void *module, const char *name, void *to,
                                 size_t bytes);
nd_status ndi_cuda_list_globals(int ordinal, void *module, const ndi_global **globals, int *count);
nd_status ndi_cuda_occupancy(int ordinal, const ndi_function *function, int threads,
                             int dynamic_bytes, double *share);
void ndi_cuda_unload(int ordinal, void *module);
nd_status ndi_cuda_launch(ndi_stream stream, const ndi_launch *launch);

cudaError_t ndi_cuda_find_pool(int ordinal, bool create, cudaMemPool_t *pool);
bool ndi_cuda_shares_managed(int ordinal);
nd_status ndi_cuda_allocate(ndi_stream stream, ndi_block *block);
void ndi_cuda_release(ndi_stream stream, const ndi_block *block);
nd_status ndi_cuda_trim(int ordinal);

nd_status ndi_cuda_copy(ndi_stream stream, const ndi_copy_plan *plan);
nd_status ndi_cuda_fill(ndi_stream stream, const ndi_fill_plan *plan);
nd_status ndi_cuda_transfer(ndi_stream stream, const ndi_transfer *job);
nd_status ndi_cuda_prefetch(ndi_stream stream, const void *data, int64_t bytes, int ordinal);

/* Launches a kernel that was built ahead of time, on a flat grid. */
nd_status ndi_cuda_run(ndi_stream stream, const void *kernel, int64_t blocks, unsigned threads,
                       void **args);

nd_status ndi_cuda_name_compiler(int ordinal, const ndi_source *source, ndi_text *name,
                                 ndi_text *fingerprint);
nd_status ndi_cuda_compile(int ordinal, const ndi_source *source, const char *scratch,
                           ndi_compiled *result);

#endif
