/* Finds and loads CUDA's runtime. */
#ifndef NDI_CUDA_RUNTIME_H
#define NDI_CUDA_RUNTIME_H

#include "core/library.h"

extern ndi_library ndi_cuda_runtime;

/* Whether anything in the process has loaded a runtime or the driver. */
bool ndi_is_cuda_loaded(void);

#endif
