/* The kernel-side headers, which are built into the library so that nothing is sought at run time.
 */
#ifndef NDI_HEADERS_H
#define NDI_HEADERS_H

#include "core/backend.h"
#include "core/hash.h"

extern const ndi_header ndi_headers[];

ndi_hash ndi_hash_of_headers(void);

/* Includes those parts of the library that dialect.cuh leaves out, and that a kernel may name. */
void ndi_include_parts(ndi_text *out, const char *source, const ndi_strings *defines);

#endif
