/* Turns C++ on floats into C++ on the active numbers of kernels/ndk/grad/active.cuh. */
#ifndef NDI_GRAD_REWRITE_H
#define NDI_GRAD_REWRITE_H

#include "core/text.h"

/* Replaces the floating types and literals, the atomics and printf, and routes the arms of `?:`.
 * What would see the bits or the size of a float becomes a name that nothing declares, and that
 * says so. Lines stay as they are. */
void ndi_make_active(const char *text, ndi_text *out);

#endif
