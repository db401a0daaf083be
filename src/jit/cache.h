/* The disk cache of compiled kernels. */
#ifndef NDI_CACHE_H
#define NDI_CACHE_H

#include "runtime/device.h"

/* Loads the module for `source`, compiling it unless the cache has it. A cache that is missing,
 * damaged or full costs time and nothing else. If `log` is not empty after ND_ERR_COMPILE, it is
 * for the caller to report. After ND_OK it has the warnings. */
nd_status ndi_load_or_compile(const ndi_device *device, const ndi_source *source, void **module,
                              ndi_text *log);

/* Gives the code for a source's target, and what it includes, in the same way. The log is as for
 * a back end's `compile`. Free the result either way. */
nd_status ndi_compile_image(const ndi_device *device, const ndi_source *source,
                            ndi_compiled *result);
void ndi_compiled_free(ndi_compiled *result);

#endif
