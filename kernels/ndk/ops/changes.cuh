// Finds the words that a step has changed, for a tape, and puts them back.
#ifndef NDCUDA_CHANGES_CUH
#define NDCUDA_CHANGES_CUH

#include "ndk/shared/job.h"

enum ndk_changes_task { NDK_COUNT_CHANGES, NDK_LIST_CHANGES, NDK_UNDO_CHANGES };

// Index k takes up to `length` words from k * `start`, `step` apart. The list has each change's
// place and earlier word, in no set order.
NDK_JOB(ndk_changes_job, each, NDK_VALUE(int, task), NDK_VALUE(int64_t, start),
        NDK_VALUE(int64_t, step), NDK_VALUE(int64_t, length), NDK_VIEW(now), NDK_VIEW(before),
        NDK_VIEW(count), NDK_VIEW(places), NDK_VIEW(words));

#ifdef __cplusplus
#include "ndcuda/atomic.cuh"

namespace nd::ops {

ND_FN void follow_changes(index<1> i, const auto &job) {
    if (job.task == NDK_UNDO_CHANGES) {
        job.now(job.places[i]) = job.words[i];
        return;
    }
#ifdef __CUDA_ARCH__
    const int64_t step = job.step;
#else
    constexpr int64_t step = 1;
#endif
    const int64_t first = i[0] * job.start, end = min(first + job.length * step, job.now.size());
    int changed = 0;
    for (int64_t k = first; k < end; k += step) changed += job.now(k) != job.before(k);
    if (changed == 0) return;
    int64_t at = atomic_add(&job.count(), changed);
    for (int64_t k = first; k < end && job.task == NDK_LIST_CHANGES; k += step)
        if (job.now(k) != job.before(k) && at < job.places.size())
            job.places(at) = k, job.words(at++) = job.before(k);
}

} // namespace nd::ops

#endif
#endif
