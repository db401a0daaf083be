#include "jit/styles/flat.h"

#include "jit/bundles/loaded.h"
#include "jit/generate.h"
#include "jit/styles/caller.h"
#include "jit/styles/strips.h"
#include "jit/variant.h"

enum { PROBE_ENTRY = NDI_STRIPS_ENTRY + 1 };

enum {
    LIGHT_REGISTERS = 32, /* A function that needs more is busy with more than memory. */
    BYTES_IN_FLIGHT = 32, /* For each thread, of the narrowest view. */
    LEAST_DEPTH = 4,
    /* What the grid leaves over takes up to as many blocks as the depth. */
    FEWEST_ITEMS = BYTES_IN_FLIGHT * BYTES_IN_FLIGHT * NDK_THREADS
};

static bool has_probe(const ndi_program *program, const ndi_signature *signature) {
    if (!signature->device->backend->traits.flat_items || !signature->narrow ||
        signature->rank == 0 || program->built_in || program->checked || program->debug)
        return false;
    for (int i = 0; i < signature->count; i++)
        if (ndi_is_flat(signature, &signature->slots[i])) return true;
    return false;
}

void ndi_print_probe(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    if (has_probe(program, signature))
        ndi_print(out, "#define ND_PROBE_ENTRY %s\n", ndi_entry_name(program, "probe").text);
}

nd_status ndi_find_probe(const ndi_program *program, ndi_variant *variant) {
    return has_probe(program, &variant->signature)
               ? ndi_find_entry(program, variant, PROBE_ENTRY, "probe")
               : ND_OK;
}

/* The indices that each thread takes. */
static int depth_of(const ndi_signature *signature) {
    int64_t depth = LEAST_DEPTH;
    for (int i = 0; i < signature->count; i++)
        if (ndi_is_flat(signature, &signature->slots[i]))
            depth = ndi_max(depth, BYTES_IN_FLIGHT / signature->slots[i].type->size);
    return (int)depth;
}

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    const int depth = depth_of(signature);
    ndi_print_caller(out, program, signature, NULL);
    ndi_print(out, "#define ND_DEPTH %d\n#define ND_STEPS", depth);
    for (int k = 0; k < depth; k++) ndi_print(out, " ND_STEP(%d)", k);
    ndi_print(out, "\n#include \"ndk/entry/for_each.cuh\"\n");
}

static int64_t shape_grid(const ndi_variant *variant, ndk_domain *domain, int *entry) {
    (void)entry;
    return domain->items / NDK_THREADS / depth_of(&variant->signature);
}

/* No call starts in this style, so the ordinary variant has checked the numbers. */
static const ndi_style flat_style = {.name = "flat",
                                     .describe = ndi_describe_index,
                                     .print_head = ndi_print_caller_head,
                                     .print_entry = print_entry,
                                     .find_entries = ndi_find_caller,
                                     .shape_grid = shape_grid};

/* Whether the view's elements follow one another in the order that the domain is walked. */
static bool follows_walk(const ndi_layout *layout, int fast, const int64_t *dim) {
    int64_t stride = layout->size * dim[fast];
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (axis == fast || dim[axis] == 1) continue;
        if (layout->stride[axis] != stride) return false;
        stride *= dim[axis];
    }
    return true;
}

static bool is_promising(const ndi_program *program, const ndi_variant *variant,
                         const int64_t *dim) {
    const ndi_signature *signature = &variant->signature;
    const ndi_device *device = signature->device;
    const ndi_function *probe = &variant->entries[PROBE_ENTRY];
    const bool has_code = device->rehearsal ? has_probe(program, signature) : probe->code != NULL;
    if (!has_code || probe->registers > LIGHT_REGISTERS || probe->local_bytes > 0 ||
        (signature->rank > 1 && probe->shared_bytes > 0))
        return false;
    return ndi_product(signature->rank, dim) >=
           ndi_max((int64_t)device->backend->traits.flat_items * device->info.processors,
                   FEWEST_ITEMS);
}

nd_status ndi_prefer_flat(ndi_program *program, const ndi_call *call, const int64_t *dim,
                          ndi_variant **variant) {
    if (!is_promising(program, *variant, dim)) return ND_OK;
    ndi_signature signature;
    memcpy(&signature, &call->signature, ndi_signature_bytes(&call->signature));
    signature.style = &flat_style;
    const ndi_layout *flat[NDI_MAX_SLOTS];
    for (int s = 0, view = 0; s < signature.count; s++) {
        ndi_slot *slot = &signature.slots[s];
        flat[s] = ndi_is_flat(&signature, slot) ? &call->operands[view].layout : NULL;
        view += slot->kind == NDI_SLOT_VIEW;
        if (flat[s] && !follows_walk(flat[s], signature.fast_axis, dim)) return ND_OK;
        for (int other = s - 1; other >= 0 && flat[s] && !slot->is_alone; other--)
            if (flat[other] && flat[other]->data == flat[s]->data &&
                !signature.slots[other].is_alone)
                slot->twin = (unsigned)(other + 1) & 63;
    }
    ndi_variant *found = NULL;
    const nd_status status =
        ((*variant)->is_bundled ? ndi_find_bundled : ndi_find_variant)(program, &signature, &found);
    if (!status && found->entries->local_bytes == 0) *variant = found;
    return status == NDI_LACKING ? ND_OK : status;
}
