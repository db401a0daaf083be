/* A program's code for each signature. */
#ifndef NDI_VARIANT_H
#define NDI_VARIANT_H

#include "jit/program.h"

/* Finds the variant for a signature, loading or compiling it if need be. One from a bundle may
 * have a more general signature. In an attempt that holds back, this may be NDI_LACKING. */
nd_status ndi_find_variant(ndi_program *program, const ndi_signature *signature,
                           ndi_variant **variant);

/* The same for just that signature and no compiler, so this may be NDI_LACKING too. */
nd_status ndi_find_bundled(ndi_program *program, const ndi_signature *signature,
                           ndi_variant **variant);

/* Like the first, for a variant that is not kept, and that nothing runs. */
nd_status ndi_build_variant(ndi_program *program, const ndi_signature *signature,
                            ndi_variant **variant);
void ndi_unload_variant(void *variant);

/* Unloads all variants, each once the work that may be running it is done. */
void ndi_forget_variants(ndi_program *program);

/* These two are for a style's `find_entries`. The first finds the entry point that ndi_entry_name
 * names for `kind`, and the second reads the first `count` of `parameters` from a table. */
nd_status ndi_find_entry(const ndi_program *program, ndi_variant *variant, int entry,
                         const char *kind);
nd_status ndi_read_parameters(ndi_variant *variant, const char *table, int count);

/* These remember why a signature has no code, for a caller that goes on without it. The cause lives
 * as long as the program, or is NULL. */
void ndi_keep_refusal(ndi_program *program, const ndi_signature *signature, const char *cause);
const char *ndi_refusal_of(ndi_program *program, const ndi_signature *signature);

#endif
