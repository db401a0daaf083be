/* The generated function `nd_call`, which hands an index and the slots to the kernel's own, and the
 * macros from which a file of kernels/ndk/entry/ makes entry points around it. */
#ifndef NDI_CALLER_H
#define NDI_CALLER_H

#include "jit/style.h"

/* An argument that a style makes from its own slots, nd_a0 and on, and passes after the index. */
typedef struct ndi_lead {
    const char *type, *name;
    const char *statements; /* They define it. */
} ndi_lead;

/* A style's `describe` and `print_head`. */
void ndi_describe_index(ndi_text *out, const ndi_signature *signature);
void ndi_print_caller_head(ndi_text *out, const ndi_program *program,
                           const ndi_signature *signature);

/* `lead` may be NULL. */
void ndi_print_caller(ndi_text *out, const ndi_program *program, const ndi_signature *signature,
                      const ndi_lead *lead);

/* For a style with an nd_call of its own: the macros that come before any header, that function's
 * parameters, and the macros that follow it. */
void ndi_print_walk_settings(ndi_text *out, const ndi_program *program,
                             const ndi_signature *signature);
void ndi_print_parameters(ndi_text *out, const ndi_signature *signature);
void ndi_print_macros(ndi_text *out, const ndi_program *program, const ndi_signature *signature);

/* A style's `find_entries`: the main entry point, and the ranges of its parameters. */
nd_status ndi_find_caller(const ndi_program *program, ndi_variant *variant);

#endif
