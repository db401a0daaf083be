/* Turns C++ on floats into C++ on the active numbers of kernels/ndk/grad/active.cuh. */
#ifndef NDI_GRAD_REWRITE_H
#define NDI_GRAD_REWRITE_H

#include "core/text.h"

/* Names, as ndi_token_in takes them. */
#define NDI_ATOMICS                                                                                \
    " atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor "                \
    "atomic_exchange atomic_compare_exchange "
#define NDI_INTEGERS                                                                               \
    " char short int long unsigned size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "        \
    "uint32_t uint64_t "

/* Replaces the floating types and literals, the atomics and printf, and routes the arms of `?:`.
 * What would see the bits or the size of a float becomes a name that nothing declares, and that
 * says so. Lines stay as they are. */
void ndi_make_active(const char *text, ndi_text *out);

#endif
