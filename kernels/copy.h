/* The GPU's copy and fill kernels, which nvcc builds ahead of time, as the C host sees them. */
#ifndef NDCUDA_COPY_H
#define NDCUDA_COPY_H

#include "ndk/divisor.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NDK_COPY_THREADS = 256,
    NDK_WORDS_IN_FLIGHT = 4, /* For each thread of the direct kernel. */
    NDK_TILE_BYTES = 16384,  /* The shared memory for a tile's data, padding included. */
    NDK_TILE_EDGES = 1280    /* The most that a general tile's width and height add up to. */
};

/* Axes that one number counts through, fastest first, with their byte strides on both sides. */
typedef struct ndk_axes {
    int rank;
    struct {
        ndk_divisor size;
        int64_t to, from;
    } axis[9]; /* A view's eight, and the words of a run. */
} ndk_axes;

/* One word for each number from 0 to `words`. With a NULL `from`, it stores `pattern`. */
typedef struct ndk_direct {
    char *to;
    const char *from;
    uint64_t words, pattern[2];
    ndk_axes axes;
} ndk_direct;

/* Tiles of a plane in which x is dense in the destination and y in the source. */
typedef struct ndk_tiled {
    char *to;
    const char *from;
    uint64_t tiles, x_count, y_count;
    ndk_divisor across, down; /* Tiles along x and along y. */
    ndk_axes x, y, planes;

    /* For the general kernel: a tile's runs, the words in a run, and the words in its rows. */
    uint32_t width, height, pitch;
    ndk_divisor run, x_words, y_words;
} ndk_tiled;

/* The side of the square kernel's tile, in elements. */
#define NDK_SQUARE_SIDE(element_bytes) ((element_bytes) == 1 ? 128 : (element_bytes) <= 4 ? 64 : 32)

/* Each returns a kernel for cudaLaunchKernel. `narrow` kernels count in 32 bits. */
const void *ndk_direct_kernel(int word, bool narrow, bool fills);
const void *ndk_tile_kernel(int word, bool narrow);

/* For one x axis and one y axis of packed elements, each a single word. With `vectors`, every row
 * starts on, and is a multiple of, 16 bytes. */
const void *ndk_square_kernel(int word, bool vectors);

/* For packed words of up to 4 bytes, where x (if it `packs`) or y is `n`, from 2 to 4, and the
 * other is one axis. A tile takes 16 bytes of each plane for each thread, and all are aligned to
 * that. */
const void *ndk_group_kernel(int word, int n, bool packs);

#ifdef __cplusplus
}
#endif
#endif
