/* What the host tells a backward kernel, and hears from it. This file is both C and C++. */
#ifndef NDCUDA_BACKWARD_H
#define NDCUDA_BACKWARD_H

#include "ndk/shared/domain.h"

enum {
    NDK_MOST_SINKS = 40,
    NDK_MOST_READS = 12,  /* Of one thread with duals, and as many stores. */
    NDK_NODE_BYTES = 32,  /* Of one step in a thread's trail. */
    NDK_WIDENING = 4,     /* An element of active numbers is at most so many times as large. */
    NDK_PAGE_WORDS = 512, /* A word has 4 bytes. */
    NDK_MASK_BITS = 15    /* The arguments for which one constant says whether they are active. */
};

/* Where one argument's gradient goes. Views whose gradients may share bytes share a pool.
 *
 * On the CPU, each worker adds to its `share` of a pool, and for the rest to pages of its own. On a
 * GPU, threads add atomically, and to one of `copies` sums in double if the pool is small. A last
 * pass merges the pages or the sums. */
typedef struct ndk_sink {
    char *gradient; /* Of the element at index zero, or null. */
    char *low;
    int64_t words, first; /* The number of the pool's first page or sum. */
    int64_t share;
    int copies;
    short leads;    /* One view of each pool does. */
    short is_taken; /* For that one: whether the kernel may store to any view of the pool. */

    /* For a trail: the elements as active numbers. They are packed, unless the view overlaps
     * another. Then `wide` stands for the address `shared`. */
    char *wide;
    const char *shared;
} ndk_sink;

enum ndk_refusal { NDK_ALLOWED, NDK_USED_ORDER, NDK_READ_A_SUM, NDK_OTHER_ATOMIC, NDK_NO_PAGE };

typedef struct ndk_outcome {
    unsigned long long longest; /* The longest trail that had no room, or 1 for duals. */
    int refusal;
} ndk_outcome;

typedef struct ndk_backward {
    ndk_domain domain;
    int64_t workers, room; /* The threads, and the nodes that each has. */
    int64_t apart;         /* The pages that each worker may have, or the sums. */
    void *sums, *nodes;
    unsigned char *pending; /* For each item: whether it is left for another launch. */
    ndk_outcome *report;
    int takes_all;
    int fast_axis; /* For trails, whose domain has its axes in order. Items are numbered by this. */
    ndk_sink sinks[NDK_MOST_SINKS];
} ndk_backward;

#endif
