/* A random fill of packed scalars. This file is both C and C++. */
#ifndef NDCUDA_DRAW_H
#define NDCUDA_DRAW_H

#include "ndk/divisor.h"

enum ndk_distribution { NDK_UNIFORM, NDK_NORMAL, NDK_INTEGERS, NDK_BITS };
enum { NDK_GROUPS_PER_BLOCK = 256 }; /* On the CPU. */

/* Four words from `offset` make a group of four scalars, or two of 64 bits. The memory holds
 * `count` scalars, and starts `skipped` into the first of `groups`. */
typedef struct ndk_random {
    uint64_t seed, offset;
    int64_t groups, count;
    int skipped, distribution, scalar_bytes;
    bool is_bf16;
    double start, scale;    /* low and high - low, or the mean and deviation. */
    double least, greatest; /* The values of the type that bound a uniform range. */
    uint64_t base, range;   /* For integers. */
} ndk_random;

#endif
