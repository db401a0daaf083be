/* Keeps a source from doing anything else when it runs backwards than it did the first time. */
#ifndef NDI_GRAD_GUARD_H
#define NDI_GRAD_GUARD_H

#include "core/text.h"

/* The standard library's traits are asked about the floats that active numbers stand for. Variables
 * that outlast a call become const, since no tape has their values. A function that has the name of
 * one of CUDA's gets another. Lines stay as they are. */
void ndi_guard(const char *text, ndi_text *out);

#endif
