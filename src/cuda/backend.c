/* The CUDA table, and its entries that call the toolkit's libraries. */
#include "core/products.h"
#include "core/transforms.h"
#include "cuda/cuda.h"

#include <nvtx3/nvToolsExt.h>
#include <random.h>
#include <scan.h>
#include <sort.h>

static void push_range(const char *name) { nvtxRangePushA(name); }

static void pop_range(void) { nvtxRangePop(); }

static ndi_scope enter_cub(ndi_stream stream) {
    const ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    (void)cudaGetLastError(); /* CUB would take an earlier error, the user's too, for its own. */
    return scope;
}

static nd_status sort(ndi_stream stream, ndi_sort *job) {
    const ndk_sort_job own = {.codes = job->codes,
                              .order = job->order,
                              .rows = job->rows,
                              .length = job->length,
                              .code_bytes = job->code_bytes,
                              .bits = job->bits,
                              .keeps_codes = job->are_keys,
                              .is_signed = job->kind == NDI_SIGNED,
                              .fraction_bits = job->fraction_bits};
    ndi_scope scope = enter_cub(stream);
    if (!scope.error)
        scope.error = ndk_sort(&own, job->workspace.data, &job->workspace.bytes, stream.handle);
    return ndi_cuda_leave(&scope, "a sort");
}

static nd_status running_sums(ndi_stream stream, ndi_sums *job) {
    ndi_scope scope = enter_cub(stream);
    if (!scope.error)
        scope.error = ndk_running_sums(job->to, job->from, job->count, job->size, job->is_exclusive,
                                       job->workspace.data, &job->workspace.bytes, stream.handle);
    return ndi_cuda_leave(&scope, "a scan");
}

static nd_status select_words(ndi_stream stream, ndi_selection *job) {
    ndi_scope scope = enter_cub(stream);
    if (!scope.error)
        scope.error = ndk_select(job->to, job->total, job->from, job->mask, job->count, job->size,
                                 job->workspace.data, &job->workspace.bytes, stream.handle);
    return ndi_cuda_leave(&scope, "a selection");
}

static nd_status fill_randomly(ndi_stream stream, void *to, const ndk_random *job) {
    /* A thread's set-up is spread over many draws, once there are blocks to keep a GPU busy. */
    enum { ENOUGH_BLOCKS = 256, DRAWS_PER_THREAD = 16 };
    const int64_t most = ndi_ceil_div(job->groups * NDK_DRAWS_PER_GROUP, NDK_RANDOM_THREADS),
                  blocks = ndi_min(most, ndi_max(ENOUGH_BLOCKS, most / DRAWS_PER_THREAD));
    return ndi_cuda_run(stream, ndk_random_kernel(job), blocks, NDK_RANDOM_THREADS,
                        (void *[]){&to, (void *)job});
}

/* Machine code runs on the later chips of its major architecture, and PTX on all later ones. */
static int rate(const nd_device_info *device, ndi_target target) {
    enum { NO_DRIVER_COMPILER = 1 << 16 };
    if (target.level > device->capability) return 0;
    if (target.family == NDI_CUBIN && target.level / 10 == device->capability / 10)
        return NO_DRIVER_COMPILER + target.level;
    return target.family == NDI_PTX ? target.level : 0;
}

const ndi_backend ndi_cuda_backend = {
    .traits = {.takes_grids = true,
               .most_blocks = {INT32_MAX, 65535, 65535},
               .most_threads = {1024, 1024, 64},
               .warp_bits = 5,
               .prefers_32_bits = true,
               .strip_items = 8192,
               .flat_items = 8192,
               .piece_items = 4096,
               .most_fold_parts = 1024,
               .most_row_parts = 64,
               .most_ranked = 128,
               .sorts_one_row = true},
    .tuning = &ndi_cuda_tuning,
    .products = &ndi_cuda_products,
    .transforms = &ndi_cuda_transforms,
    .count = ndi_cuda_count,
    .describe = ndi_cuda_describe,
    .identify = ndi_cuda_identify,
    .reach = ndi_cuda_reach,
    .shares_managed = ndi_cuda_shares_managed,
    .with_device = ndi_cuda_with_device,
    .create_stream = ndi_cuda_create_stream,
    .destroy_stream = ndi_cuda_destroy_stream,
    .adopt_stream = ndi_cuda_adopt_stream,
    .finish = ndi_cuda_finish,
    .record = ndi_cuda_record,
    .follow = ndi_cuda_follow,
    .has_happened = ndi_cuda_has_happened,
    .destroy_event = ndi_cuda_destroy_event,
    .await = ndi_cuda_await,
    .elapsed = ndi_cuda_elapsed,
    .capture = ndi_cuda_capture,
    .replay = ndi_cuda_replay,
    .destroy_graph = ndi_cuda_destroy_graph,
    .push_range = push_range,
    .pop_range = pop_range,
    .allocate = ndi_cuda_allocate,
    .release = ndi_cuda_release,
    .trim = ndi_cuda_trim,
    .copy = ndi_cuda_copy,
    .fill = ndi_cuda_fill,
    .transfer = ndi_cuda_transfer,
    .prefetch = ndi_cuda_prefetch,
    .sort = sort,
    .running_sums = running_sums,
    .select = select_words,
    .random = fill_randomly,
    .name_compiler = ndi_cuda_name_compiler,
    .compile = ndi_cuda_compile,
    .rate = rate,
    .load = ndi_cuda_load,
    .find = ndi_cuda_find,
    .unload = ndi_cuda_unload,
    .launch = ndi_cuda_launch,
    .read_constant = ndi_cuda_read_constant,
    .list_globals = ndi_cuda_list_globals,
    .occupancy = ndi_cuda_occupancy,
};
