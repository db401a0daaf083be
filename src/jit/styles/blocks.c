/* The style of operations whose threads work together. */
#include "jit/styles/caller.h"
#include "jit/styles/domain.h"

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    ndi_print_caller(out, program, signature, NULL);
    ndi_print(out, "#include \"ndk/entry/%s.cuh\"\n",
              signature->device->backend->traits.takes_grids ? "for_blocks" : "for_each");
}

static int64_t shape_grid(const ndi_variant *variant, ndk_domain *domain, int *entry) {
    (void)variant, (void)entry;
    return domain->items;
}

const ndi_style ndi_blocks_style = {.name = "blocks",
                                    .describe = ndi_describe_index,
                                    .print_head = ndi_print_caller_head,
                                    .print_entry = print_entry,
                                    .find_entries = ndi_find_caller,
                                    .run = ndi_run_on_domain,
                                    .shape_grid = shape_grid};
