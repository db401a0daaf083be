/* A file's other functions may do what has no derivative, or what active numbers cannot. */
#ifndef NDI_GRAD_SIFT_H
#define NDI_GRAD_SIFT_H

#include "core/text.h"

/* Blanks the definition of each function outside a class that `function` cannot reach by name.
 * Lines and directives stay. */
void ndi_blank_unreached(ndi_text *text, const char *function);

/* Its number of tokens, or INT32_MAX if a few of them may stand for many reads, as a loop's do. */
int ndi_straight_length(const char *text);

#endif
