/* The style of nd_for_each, and of element-wise operations. */
#include "jit/styles/caller.h"
#include "jit/styles/domain.h"
#include "jit/styles/flat.h"
#include "jit/styles/strips.h"

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    ndi_print_caller(out, program, signature, NULL);
    ndi_print_probe(out, program, signature);
    ndi_print_strips(out, program);
}

static nd_status find_entries(const ndi_program *program, ndi_variant *variant) {
    const nd_status status = ndi_find_strips(program, variant);
    return status ? status : ndi_find_probe(program, variant);
}

const ndi_style ndi_each_style = {.name = "each",
                                  .writes_views = true,
                                  .checks_numbers = true,
                                  .describe = ndi_describe_index,
                                  .print_head = ndi_print_caller_head,
                                  .print_entry = print_entry,
                                  .find_entries = find_entries,
                                  .run = ndi_run_on_domain,
                                  .refine = ndi_prefer_flat,
                                  .shape_grid = ndi_shape_strips};
