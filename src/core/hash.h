/* A 128-bit FNV-1a hash: it tells honest inputs apart, and is no defence against forged ones. */
#ifndef NDI_HASH_H
#define NDI_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef unsigned __int128 ndi_hash;

#define NDI_HASH_START ((ndi_hash)0x6c62272e07bb0142 << 64 | 0x62b821756295c58d)

static inline ndi_hash ndi_hash_bytes(ndi_hash hash, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * ((ndi_hash)1 << 88 | 0x13b);
    return hash;
}

/* Takes in the terminator too, so that ("ab", "c") and ("a", "bc") differ. */
static inline ndi_hash ndi_hash_text(ndi_hash hash, const char *text) {
    return ndi_hash_bytes(hash, text, strlen(text) + 1);
}

#endif
