#include "bundle/build.h"

#include "bundle/phantom.h"
#include "core/error.h"
#include "core/stack.h"
#include "jit/cache.h"
#include "jit/compile.h"
#include "jit/generate.h"
#include "jit/style.h"

#include <pthread.h>
#include <semaphore.h>

/* It is only compiled for, and messages call it by the target's name. */
static ndi_device device_for(ndi_target target) {
    ndi_device device = {.backend = ndi_backend_for(target)};
    strcpy(device.info.id, ndi_name_target(target).text);
    return device;
}

nd_status ndi_check_compilers(const ndi_targets *targets) {
    nd_status status = ND_OK;
    for (int i = 0; i < targets->count && !status; i++) {
        const ndi_source source = {.target = &targets->at[i]};
        const ndi_device *gpu = NULL;
        ndi_text name = {0};
        if (ndi_is_for_gpu(*source.target)) status = ndi_any_gpu(&gpu);
        if (!status)
            status = ndi_backend_for(*source.target)->name_compiler(0, &source, &name, &name);
        ndi_text_free(&name);
    }
    return status;
}

typedef struct task {
    ndi_order *order;
    ndi_compiled result;
    nd_status status;
    char *cause;
    _Atomic bool is_done;
} task;

static void compile(void *context) {
    task *own = context;
    const ndi_program *program = own->order->program;
    const ndi_device device = device_for(own->order->image.target);
    ndi_signature signature = own->order->signature;
    signature.device = &device;
    ndi_text text = {0};
    nd_status status = ndi_generate(program, &signature, &text);
    ndi_source source = ndi_source_of(program, &signature, text.data);
    source.target = &own->order->image.target;
    if (!status) status = ndi_compile_image(&device, &source, &own->result);
    if (status == ND_ERR_COMPILE && own->result.log.size > 0)
        status = ndi_explain_log(program, &signature, &own->result.log);
    ndi_text_free(&text);
    if (status) own->cause = strdup(ndi_last_cause());
    own->status = status && !own->cause ? ND_ERR_MEMORY : status;
}

typedef struct workshop {
    task *tasks;
    int64_t count;
    _Atomic int64_t taken;
    sem_t finished; /* Posted for each task. */
} workshop;

static void *work(void *context) {
    workshop *shop = context;
    for (int64_t i; (i = shop->taken++) < shop->count; sem_post(&shop->finished)) {
        ndi_with_stack(NDI_COMPILER_STACK, compile, &shop->tasks[i]);
        shop->tasks[i].is_done = true;
    }
    return NULL;
}

static nd_status take_failure(ndi_draft *draft, const task *own) {
    ndi_order *order = own->order;
    const ndi_target target = order->image.target;
    if (own->status == ND_ERR_MEMORY) return ndi_out_of_memory();
    if (!order->is_needed && own->status == ND_ERR_COMPILE)
        return ndi_warn(draft, "%s is dropped, since it does not suit what is now in %s",
                        order->image.title, order->program->path);
    order->is_refused = own->status == ND_ERR_UNSUPPORTED && order->signature.style->is_raw &&
                        !ndi_is_for_gpu(target);
    if (order->is_refused)
        return ndi_warn(draft, "%s is left out for the CPU: %s", order->image.title, own->cause);
    return ndi_fail(own->status, "for %s: %s", ndi_name_target(target).text, own->cause);
}

static nd_status take_result(ndi_draft *draft, task *own) {
    if (own->status) return take_failure(draft, own);
    ndi_image *image = &own->order->image;
    ndi_draft_source *source = ndi_source_at(draft, image->recipe);
    nd_status status = source ? ndi_keep_headers(&source->recipe, &source->tree.folders,
                                                 &own->result.includes, &draft->kept)
                              : ND_OK;
    if (!status && source && own->result.includes.is_partial && ndi_is_for_gpu(*draft->targets.at))
        status = ndi_warn(draft,
                          "%s may read headers that only the CPU's compiler lists, as when a macro "
                          "names one (to keep those, add the target cpu)",
                          source->recipe.path);
    own->order->is_built = true;
    return status ? status : ndi_keep(&draft->kept, &own->result.image, &image->code);
}

/* Results are taken in order, so that the bundle and the first failure do not depend on timing. */
static nd_status take_results(ndi_draft *draft, workshop *shop) {
    const nd_bundle_options *options = draft->options;
    nd_status status = ND_OK;
    for (int64_t i = 0; i < shop->count && !status; i++) {
        task *own = &shop->tasks[i];
        while (!own->is_done) sem_wait(&shop->finished);
        status = take_result(draft, own);
        if (status || !options->progress) continue;
        NDI_CALL_BACK();
        options->progress(options->context, i + 1, shop->count, own->order->image.title);
    }
    shop->taken = shop->count;
    return status;
}

static nd_status run_workshop(ndi_draft *draft, workshop *shop) {
    ndi_device *cpu = NULL;
    nd_status status = ndi_device_at(0, &cpu);
    if (status) return status;
    const int64_t wanted = ndi_min(cpu->info.processors, shop->count);
    pthread_t *threads = calloc((size_t)wanted, sizeof *threads);
    int started = 0;
    sem_init(&shop->finished, 0, 0);
    while (threads && started < wanted && pthread_create(&threads[started], NULL, work, shop) == 0)
        started++;
    status = started ? take_results(draft, shop) : ndi_out_of_memory();
    while (started > 0) pthread_join(threads[--started], NULL);
    sem_destroy(&shop->finished);
    free(threads);
    return status;
}

nd_status ndi_build_orders(ndi_draft *draft, const ndi_orders *orders) {
    workshop shop = {.tasks = calloc(NDI_COUNT_IN(orders->all, ndi_order *) + 1, sizeof(task))};
    if (!shop.tasks) return ndi_out_of_memory();
    NDI_FOR_ALL(ndi_order *const, order, orders->all)
        if (!(*order)->is_built) shop.tasks[shop.count++].order = *order;
    const nd_status status = shop.count ? run_workshop(draft, &shop) : ND_OK;
    for (task *each = shop.tasks; each < shop.tasks + shop.count; each++) {
        ndi_compiled_free(&each->result);
        free(each->cause);
    }
    free(shop.tasks);
    return status;
}
