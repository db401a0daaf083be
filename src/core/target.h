/* A kind of processor that code is built for ahead of time. Bundles hold these numbers. */
#ifndef NDI_TARGET_H
#define NDI_TARGET_H

typedef enum ndi_family { NDI_X86_64, NDI_AARCH64, NDI_CUBIN, NDI_PTX, NDI_FAMILIES } ndi_family;

typedef struct ndi_target {
    ndi_family family;
    int level; /* The bytes of a CPU's vectors, or a GPU's compute capability. */
} ndi_target;

#ifdef __x86_64__
#define NDI_HOST_FAMILY NDI_X86_64
#else
#define NDI_HOST_FAMILY NDI_AARCH64
#endif

#endif
