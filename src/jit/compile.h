/* Compiles a program for one signature, on the spot. */
#ifndef NDI_COMPILE_H
#define NDI_COMPILE_H

#include "jit/program.h"

/* What the back end compiles, given the generated `text`. */
ndi_source ndi_source_of(const ndi_program *program, const ndi_signature *signature,
                         const char *text);

/* Fails with the user's view of a compiler's log. */
nd_status ndi_explain_log(const ndi_program *program, const ndi_signature *signature,
                          const ndi_text *log);

/* Loads the module, from the cache or a compiler, and keeps its warnings. */
nd_status ndi_compile_module(ndi_program *program, const ndi_signature *signature, void **module);

#endif
