/* What a kind of device is like. Code above the back ends asks for the fact that it needs, and
 * never which device it has. A trait about speed may be left at zero. */
#ifndef NDI_TRAITS_H
#define NDI_TRAITS_H

#include "ndcuda.h"

typedef struct ndi_traits {
    /* Ordinary host memory is its own, and all of its memory is that. */
    bool owns_host_memory;

    /* Entry points are launched on a grid. Otherwise they are called on ranges of items. */
    bool takes_grids;
    /* The limits of a raw kernel's launch. */
    int64_t most_blocks[3], most_threads[3];
    /* 2^warp_bits threads exchange values without a barrier. */
    int warp_bits;
    /* Offsets and counts cost less in 32 bits than in 64. */
    bool prefers_32_bits;

    /* The items for each processor from which these pay, or 0 if they never do: strips of rows
     * (jit/styles/strips.h), flat variants (jit/styles/flat.h) and pieces (ops/pieces.h). */
    int strip_items, flat_items, piece_items;
    /* A result that outgrows the cache is best stored past it. */
    bool streams_stores;

    /* Its compiler unrolls a loop only after it has chosen what stays in memory. */
    bool unrolls_late;
    /* A reduction gains from having the length of short packed rows compiled in. */
    bool unrolls_short_rows;
    /* The most numbers in an element whose totals a thread can keep, in a reduction or scan and in
     * nd_reduce_rows, or 0 if there is no limit. */
    int most_fold_parts, most_row_parts;

    /* Rows of up to so many keys are sorted faster by comparing each pair. */
    int most_ranked;
    /* What `sort` takes as `are_keys`: packed rows of 4- or 8-byte keys with no values, and a
     * single row of any keys, which may carry words. */
    bool sorts_packed_rows, sorts_one_row;
} ndi_traits;

#endif
