/* A program's text in one piece, so that all of it can be rewritten. */
#ifndef NDI_GRAD_FLATTEN_H
#define NDI_GRAD_FLATTEN_H

#include "jit/program.h"

/* Prints its defines and its source, with each header of its own in place of the #include. Lines
 * keep their files and numbers. A header that is not found is left to the compiler. */
void ndi_flatten(const ndi_program *program, ndi_text *out);

#endif
