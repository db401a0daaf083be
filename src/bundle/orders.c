#include "bundle/orders.h"

#include "bundle/phantom.h"
#include "bundle/replay.h"
#include "core/error.h"
#include "core/handle.h"
#include "jit/kernel.h"
#include "jit/style.h"

#include <search.h>

typedef struct rehearsal {
    ndi_draft *draft;
    ndi_orders *orders;
    ndi_draft_call *call;
    const char *title;
    const ndi_target *first, *end; /* The targets that plan alike. */
    ndi_manner manner;
} rehearsal;

/* An order starts with its image. */
static int compare(const void *first, const void *second) {
    const ndi_image *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    if (a->recipe != b->recipe) return a->recipe - b->recipe;
    return a->target.family != b->target.family ? (int)a->target.family - (int)b->target.family
                                                : a->target.level - b->target.level;
}

ndi_order *ndi_order_like(const ndi_orders *orders, const ndi_image *image) {
    ndi_order *const *found = tfind(image, &orders->index, compare);
    return found ? *found : NULL;
}

static ndi_order *add_order(ndi_orders *orders, const ndi_image *image, ndi_program *program,
                            const ndi_signature *signature) {
    ndi_order *order = calloc(1, sizeof *order);
    if (order) ndi_append(&orders->all, (const void *)&order, sizeof(ndi_order *));
    if (!order || orders->all.failed) {
        free(order);
        return NULL;
    }
    order->image = *image;
    order->program = program;
    if (program->handle) ndi_handle_retain(program->handle);
    memcpy(&order->signature, signature, ndi_signature_bytes(signature));
    return tsearch(order, &orders->index, compare) ? order : NULL;
}

static nd_status collect(void *context, ndi_program *program, const ndi_signature *signature) {
    const rehearsal *own = context;
    ndi_image image = {.recipe = program->built_in ? NDI_NO_RECIPE : own->call->source,
                       .title = own->title};
    const nd_status status = ndi_key_of(program, signature, &image.key);
    for (const ndi_target *target = own->first; target < own->end && !status; target++) {
        image.target = *target;
        ndi_order *order = ndi_order_like(own->orders, &image);
        if (!order) order = add_order(own->orders, &image, program, signature);
        if (order) ndi_append(&own->orders->needs, &(ndi_need){own->call, order}, sizeof(ndi_need));
        if (!order || own->orders->needs.failed) return ndi_out_of_memory();
        order->image.is_general |= own->manner == NDI_GENERALLY;
        order->is_needed |= !own->call->is_optional;
    }
    return status;
}

static nd_status rehearse(rehearsal *own, const ndi_stored_call *seen, nd_kernel kernel) {
    ndi_stored_call call = *seen;
    if (own->manner == NDI_AS_IF_LARGE && !ndi_enlarge_call(&call)) return ND_OK;
    ndi_queue *queue = NULL;
    nd_status status = ndi_begin_rehearsal(*own->first, own->manner, collect, own, &queue);
    if (!status) status = ndi_replay_call(&call, kernel, queue);
    ndi_end_rehearsal();
    if (!status || status == ND_ERR_MEMORY) return status;
    if (own->manner == NDI_AS_IF_LARGE) return ND_OK;
    return ndi_warn(own->draft, "%s is left out for %s: %s", own->title,
                    ndi_is_for_gpu(*own->first) ? "GPUs" : "the CPU", ndi_last_cause());
}

static bool plan_alike(ndi_target a, ndi_target b) {
    return ndi_is_for_gpu(a) ? a.level == b.level : !ndi_is_for_gpu(b);
}

static nd_status rehearse_for_all(rehearsal *own, const ndi_stored_call *call, nd_kernel kernel) {
    const ndi_targets *targets = &own->draft->targets;
    nd_status status = kernel.status;
    for (own->end = targets->at; own->end < targets->at + targets->count && !status;) {
        own->first = own->end++;
        while (own->end < targets->at + targets->count && plan_alike(*own->first, *own->end))
            own->end++;
        for (own->manner = 0; own->manner < NDI_MANNERS && !status; own->manner++)
            status = rehearse(own, call, kernel);
    }
    return status;
}

static nd_status order_for(ndi_draft *draft, ndi_orders *orders, ndi_draft_call *drafted) {
    const ndi_draft_source *source = ndi_source_at(draft, drafted->source);
    ndi_stored_call call;
    errno = 0;
    if (!ndi_decode_call(drafted->bytes, &call))
        return ndi_fail_io(errno, "a call of nd_%s is damaged", call.name);
    ndi_text text = {0};
    ndi_wire title;
    ndi_print_call(&call, source != NULL, &text);
    nd_status status = ndi_keep(&draft->kept, &text, &title);
    if (status) return status;
    const nd_kernel kernel =
        source ? ndi_kernel_from_recipe(&source->recipe, &source->tree.folders, call.text)
               : (nd_kernel){0};
    rehearsal own = {.draft = draft, .orders = orders, .call = drafted, .title = title.data};
    status = rehearse_for_all(&own, &call, kernel);
    ndi_handle_retire(kernel.handle_);
    return status;
}

nd_status ndi_find_orders(ndi_draft *draft, ndi_orders *orders) {
    nd_status status = ND_OK;
    NDI_FOR_ALL(ndi_draft_call, call, draft->calls)
        if (!status) status = order_for(draft, orders, call);
    return status;
}

static void leave_alone(void *order) { (void)order; }

void ndi_orders_free(ndi_orders *orders) {
    tdestroy(orders->index, leave_alone);
    NDI_FOR_ALL(ndi_order *, order, orders->all) {
        if ((*order)->program->handle) ndi_handle_release((*order)->program->handle);
        free(*order);
    }
    ndi_text_free(&orders->all);
    ndi_text_free(&orders->needs);
}
