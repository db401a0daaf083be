/* The binary interface of DLPack 1.x, declared here because distributions ship older headers. */
#ifndef NDI_DLPACK_H
#define NDI_DLPACK_H

#include <stdint.h>

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX = 5, DL_BOOL = 6 };
enum { DL_READ_ONLY = 1 };

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    void *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* Strides count elements; NULL means row-major. */
    uint64_t byte_offset;
} dl_tensor;

_Static_assert(sizeof(dl_tensor) == 80, "the size that DLPack 1.0 has");

#endif
