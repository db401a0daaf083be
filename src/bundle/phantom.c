#include "bundle/phantom.h"

#include "core/products.h"
#include "core/transforms.h"
#include "runtime/deferred.h"
#include "runtime/fft_plan.h"

enum { PROCESSORS = 128 };

/* Queues keep pointers into this for ever. */
static struct phantom {
    ndi_mutex mutex;
    ndi_device device;
    ndi_backend backend;
    ndi_products products;
    ndi_transforms transforms;
    ndi_rehearsal rehearsal;
    ndi_collector *collect;
    void *context;
    uintptr_t next_address;
} phantom;

static nd_status allocate(ndi_stream stream, ndi_block *block) {
    (void)stream;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is ever read there.
    block->data = (char *)phantom.next_address;
    phantom.next_address += ((uintptr_t)block->bytes | 255) + 1;
    return ND_OK;
}

/* ---- Work that is not done */

#define IDLE(name, job)                                                                            \
    static nd_status name(ndi_stream stream, job) {                                                \
        (void)stream, (void)unused;                                                                \
        return ND_OK;                                                                              \
    }
IDLE(copy, const ndi_copy_plan *unused)
IDLE(fill, const ndi_fill_plan *unused)
IDLE(transfer, const ndi_transfer *unused)
IDLE(sort, ndi_sort *unused)
IDLE(running_sums, ndi_sums *unused)
IDLE(select_words, ndi_selection *unused)
IDLE(multiply, ndi_gemm *unused)

static void release(ndi_stream stream, const ndi_block *block) { (void)stream, (void)block; }

static nd_status fill_randomly(ndi_stream stream, void *to, const struct ndk_random *job) {
    (void)stream, (void)to, (void)job;
    return ND_OK;
}

static nd_status plan(int ordinal, const ndi_transform *job, void **handle, int64_t *work_bytes) {
    (void)ordinal, (void)job;
    *handle = NULL, *work_bytes = 0;
    return ND_OK;
}

static nd_status transform(ndi_stream stream, void *handle, const ndi_transform *job, void *area) {
    (void)stream, (void)handle, (void)job, (void)area;
    return ND_OK;
}

static void destroy_plan(int ordinal, void *handle) { (void)ordinal, (void)handle; }

/* ---- The device */

static nd_status collect(ndi_rehearsal *own, ndi_program *program, const ndi_signature *signature) {
    (void)own;
    return phantom.collect(phantom.context, program, signature);
}

/* What is optional it has only if the real one does, since operations plan by that. */
static void imitate(const ndi_backend *real, bool is_small) {
    static ndi_library present = {.is_settled = true, .is_found = true},
                       absent = {.is_settled = true};
    static ndi_library *const with[] = {&present, NULL}, *const without[] = {&absent, NULL};
    phantom.products = *real->products;
    phantom.products.libraries = is_small ? without : with;
    phantom.products.multiply = multiply;
    phantom.transforms = (ndi_transforms){.libraries = with,
                                          .for_f32 = &present,
                                          .for_f64 = &present,
                                          .most_axes = real->transforms->most_axes,
                                          .accept = real->transforms->accept,
                                          .plan = plan,
                                          .run = transform,
                                          .destroy = destroy_plan};
    phantom.backend = (ndi_backend){.traits = real->traits,
                                    .tuning = real->tuning,
                                    .products = &phantom.products,
                                    .transforms = &phantom.transforms,
                                    .allocate = allocate,
                                    .release = release,
                                    .copy = copy,
                                    .fill = fill,
                                    .transfer = transfer,
                                    .sort = sort,
                                    .running_sums = real->running_sums ? running_sums : NULL,
                                    .select = real->select ? select_words : NULL,
                                    .random = real->random ? fill_randomly : NULL};
    ndi_traits *traits = &phantom.backend.traits;
    if (!is_small) return;
    traits->flat_items = traits->piece_items = 0;
    traits->streams_stores = traits->unrolls_short_rows = false;
}

nd_status ndi_begin_rehearsal(ndi_target target, ndi_manner manner, ndi_collector *collector,
                              void *context, ndi_queue **queue) {
    const ndi_backend *real = ndi_backend_for(target);
    const bool is_gpu = real != &ndi_cpu_backend;
    ndi_mutex_lock(&phantom.mutex);
    imitate(real, manner == NDI_AS_IF_SMALL);
    phantom.rehearsal.is_general = manner == NDI_GENERALLY;
    phantom.rehearsal.drops_hints = manner == NDI_AS_IF_SMALL;
    phantom.rehearsal.collect = collect;
    phantom.collect = collector;
    phantom.context = context;
    phantom.next_address = (uintptr_t)1 << 60;
    if (!phantom.device.backend) {
        phantom.device.backend = &phantom.backend;
        phantom.device.rehearsal = &phantom.rehearsal;
    }
    phantom.device.info = (nd_device_info){.is_gpu = is_gpu,
                                           .processors = PROCESSORS,
                                           .capability = is_gpu ? target.level : 0,
                                           .memory_bytes = INT64_MAX};
    strcpy(phantom.device.info.id, is_gpu ? "a GPU" : "cpu");
    ndi_stand_in(&phantom.device);
    return ndi_default_queue(&phantom.device, queue);
}

void ndi_end_rehearsal(void) {
    ndi_drop_fft_plans(&phantom.device);
    ndi_run_deferred();
    ndi_stand_in(NULL);
    ndi_mutex_unlock(&phantom.mutex);
}
