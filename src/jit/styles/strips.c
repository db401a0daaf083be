#include "jit/styles/strips.h"

#include "jit/generate.h"
#include "jit/styles/caller.h"
#include "jit/variant.h"

enum {
    MOST_REGISTERS = 64, /* Beyond this, strips would cost more threads than they save. */
    LEAST_COLUMNS = 32
};

void ndi_print_strips(ndi_text *out, const ndi_program *program) {
    ndi_print(out, "#define ND_STRIPS_ENTRY %s\n#include \"ndk/entry/for_each.cuh\"\n",
              ndi_entry_name(program, "strips").text);
}

nd_status ndi_find_strips(const ndi_program *program, ndi_variant *variant) {
    const ndi_signature *signature = &variant->signature;
    const nd_status status = ndi_find_caller(program, variant);
    if (status || !signature->device->backend->traits.strip_items || signature->rank == 0)
        return status;
    return ndi_find_entry(program, variant, NDI_STRIPS_ENTRY, "strips");
}

static bool suits_strips(const ndi_variant *variant, const ndk_domain *domain, int rank) {
    const ndi_device *device = variant->signature.device;
    const ndi_function *strips = &variant->entries[NDI_STRIPS_ENTRY];
    if (!strips->code || strips->registers > MOST_REGISTERS ||
        strips->local_bytes > variant->entries[NDI_MAIN_ENTRY].local_bytes ||
        domain->items < (int64_t)device->backend->traits.strip_items * device->info.processors)
        return false;
    return rank == 1 || (domain->axis[rank - 1].value >= LEAST_COLUMNS &&
                         domain->axis[rank - 2].value >= NDK_STRIP);
}

int64_t ndi_shape_strips(const ndi_variant *variant, ndk_domain *domain, int *entry) {
    const int rank = (uint8_t)variant->signature.rank;
    if (suits_strips(variant, domain, rank)) {
        *entry = NDI_STRIPS_ENTRY;
        uint64_t *rows = &domain->axis[rank > 1 ? rank - 2 : 0].value;
        domain->rows = (int64_t)*rows;
        *rows = (uint64_t)(rank > 1 ? ndi_ceil_div(domain->rows, NDK_STRIP)
                                    : ndi_ceil_div(domain->rows, (int64_t)NDK_STRIP * NDK_THREADS) *
                                          NDK_THREADS);
        domain->items = domain->items / domain->rows * (int64_t)*rows;
    }
    return ndi_ceil_div(domain->items, NDK_THREADS);
}
