/* How a kernel tells the host that it skipped something. This file is both C and C++. */
#ifndef NDCUDA_FAULT_H
#define NDCUDA_FAULT_H

/* A fault record is this many int64_t: the kind, the offending value, and the limit that it broke.
 */
enum { NDK_FAULT_WORDS = 3 };

enum ndk_fault_kind {
    NDK_NO_FAULT,
    NDK_BAD_INDEX,
    NDK_BAD_OFFSET,
    NDK_NO_ROOM,
    NDK_UNSTEADY_COUNT
};

#ifdef __cplusplus
/* Threads may race here: any one fault is enough. The record may be in host memory, so no atomics.
 */
ND_FN void ndk_report(nd::view<int64_t, 1> record, ndk_fault_kind kind, int64_t value,
                      int64_t limit) {
    volatile int64_t *words = record.data();
    words[1] = value;
    words[2] = limit;
#ifdef __CUDA_ARCH__
    __threadfence_system();
#endif
    words[0] = kind;
}
#endif

#endif
