/* Wraps a program's source in the entry point for one signature. */
#ifndef NDI_GENERATE_H
#define NDI_GENERATE_H

#include "jit/program.h"

nd_status ndi_generate(const ndi_program *program, const ndi_signature *signature, ndi_text *out);

/* The program's defines, and then its source. */
void ndi_print_source(ndi_text *out, const ndi_program *program);

/* Prints the call as a user would write its types: "step(index<2>, view<f32, 2>, f32)". */
void ndi_describe_call(const ndi_program *program, const ndi_signature *signature, ndi_text *out);
void ndi_describe_slot(const ndi_slot *slot, ndi_text *out);

/* An entry point's symbol. It holds the function's name, so that profilers show that. */
typedef struct ndi_symbol {
    char text[96];
} ndi_symbol;
ndi_symbol ndi_entry_name(const ndi_program *program, const char *kind);

#endif
