/* The plan of a reduction or scan. This file is both C and C++.
 *
 * Views have their kept axes first and their folded axes last. Each of `outputs` kept positions has
 * `length` values, cut into `parts` of `chunk`. With several parts, a first pass leaves one state
 * for each part and output, and a second finishes the reduction or scans from them. */
#ifndef NDCUDA_FOLD_H
#define NDCUDA_FOLD_H

#include "ndk/shared/divisor.h"

enum ndk_fold_pass { NDK_WHOLE, NDK_TO_STATES, NDK_FROM_STATES };
enum ndk_fold_kind { NDK_REDUCE, NDK_INCLUSIVE, NDK_EXCLUSIVE };
enum {
    NDK_STATE_BYTES = 16, /* But for a variance or norm. */
    NDK_COLUMNS = 4096,
    NDK_LONGEST_RUN = 1 << 15, /* As many 16-bit integers add up to what an int holds. */
    NDK_SHORT_RUN = 16         /* Below this, a CPU loop is mostly overhead. */
};

typedef struct ndk_fold {
    int pass;
    bool across; /* Neighbouring outputs, not neighbouring values of one, are taken together. */

    /* GPU: 2^lane_bits threads share one part of one output, and `units` is the number of outputs,
     * padded. CPU: a block takes one part of `group` outputs, and `units` is the number of groups.
     */
    int lane_bits;
    int64_t group;
    ndk_divisor units;

    /* A scan in parts runs both passes on a `slab` of blocks at a time, unless that is 0, so that
     * the second finds its values in the cache. */
    int64_t slab, first_block;

    /* For reduce_columns.cuh: the width of a strip, and the strips across the last kept axis. */
    int piece;
    ndk_divisor strips;
    ndk_divisor in_group,
        in_row; /* Narrow ones: `group`, and the columns of a row if it has few. */

    int64_t outputs, length, parts, chunk;
    int64_t values; /* The length, even where that counts pieces. */
    ndk_divisor kept[8], folded[8];
    int64_t origin, weight[8]; /* A value's position, for argmin: origin + sum(index * weight). */
} ndk_fold;

#endif
