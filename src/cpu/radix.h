/* A stable radix sort, for one thread and data that fits its cache. */
#ifndef NDI_RADIX_H
#define NDI_RADIX_H

#include "core/layout.h"

/* Unsigned codes of 4 or 8 bytes, each with a number that moves with it unless `order` is NULL. */
typedef struct ndi_records {
    char *codes;
    uint32_t *order;
    int64_t bytes;
} ndi_records;

/* These become a move or two where `bytes` is a constant. */
#define NDI_INLINE static inline __attribute__((always_inline))

NDI_INLINE uint64_t ndi_code_at(ndi_records r, int64_t i) {
    uint32_t narrow;
    uint64_t wide;
    if (r.bytes == 4) return memcpy(&narrow, r.codes + 4 * i, 4), narrow;
    return memcpy(&wide, r.codes + 8 * i, 8), wide;
}

NDI_INLINE void ndi_set_code(ndi_records r, int64_t i, uint64_t code) {
    const uint32_t narrow = (uint32_t)code;
    if (r.bytes == 4)
        memcpy(r.codes + 4 * i, &narrow, 4);
    else
        memcpy(r.codes + 8 * i, &code, 8);
}

NDI_INLINE ndi_records ndi_records_from(ndi_records r, int64_t first) {
    return (ndi_records){r.codes + first * r.bytes, r.order ? r.order + first : NULL, r.bytes};
}

/* The same records, with their width as a constant. */
NDI_INLINE ndi_records ndi_records_of(ndi_records r, int64_t bytes) {
    return (ndi_records){r.codes, r.order, bytes};
}

/* Sorts `count` records of `from` into `to`, which is either `from` or `spare`. */
void ndi_radix_sort(ndi_records to, ndi_records from, ndi_records spare, int64_t count);

#endif
