#include "jit/styles/emit.h"

#include "jit/styles/caller.h"
#include "jit/styles/domain.h"
#include "jit/styles/strips.h"

void ndi_start_emit(ndi_call *call, const ndi_emitter *emitter) {
    ndi_start_call(call, &ndi_emit_style);
    ndi_pass_view(call, &emitter->values);
    ndi_pass_view(call, &emitter->starts);
    ndi_pass_view(call, &emitter->faults);
    ndi_pass_constant(call, emitter->fills);
}

static void describe(ndi_text *out, const ndi_signature *signature) {
    ndi_describe_index(out, signature);
    ndi_print(out, ", emitter<%s>", signature->slots[0].type->name);
}

static void print_entry(ndi_text *out, const ndi_program *program, const ndi_signature *signature) {
    static const ndi_lead emitter = {
        "nd::emitter<nd_t0>", "nd_emitter",
        "nd::detail::emission nd_emission(nd_a0, nd_a1[nd_i], nd_a2, nd_a3);\n    "
        "auto nd_emitter = nd_emission.start();"};
    ndi_print_caller(out, program, signature, &emitter);
    ndi_print_strips(out, program);
}

const ndi_style ndi_emit_style = {.name = "emit",
                                  .checks_numbers = true,
                                  .own_slots = 4,
                                  .describe = describe,
                                  .print_head = ndi_print_caller_head,
                                  .print_entry = print_entry,
                                  .find_entries = ndi_find_strips,
                                  .run = ndi_run_on_domain,
                                  .shape_grid = ndi_shape_strips};
