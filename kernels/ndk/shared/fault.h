/* How a kernel tells the host that it skipped something. This file is both C and C++. */
#ifndef NDCUDA_FAULT_H
#define NDCUDA_FAULT_H

enum ndk_fault_kind {
    NDK_NO_FAULT,
    NDK_BAD_INDEX,
    NDK_BAD_OFFSET,
    NDK_NO_ROOM,
    NDK_UNSTEADY_COUNT,
    NDK_BAD_ACCESS,
    NDK_BAD_SECTION,
    NDK_BAD_DIVISION, /* `limit` is the divisor. */
    NDK_FAR_POSITION,
    NDK_BAD_SHAPE,   /* `index` has the strides. */
    NDK_BAD_RETYPING /* So it has here, and `sizes` the new type's size and alignment. */
};

typedef struct ndk_position {
    int64_t rank, at[8];
} ndk_position;

/* The first thread to claim the record fills it in, and sets `kind` last. */
typedef struct ndk_fault {
    int kind, claimed;
    int64_t value, limit;

    /* For checked mode, where `value` is the line. A raw kernel's `place` has rank -1, and holds
     * its block and thread. */
    ndk_position index, sizes, extent, place;
    char file[200];

    void **(*thread_word)(void); /* For checked mode on the CPU: a word of the calling thread's. */
} ndk_fault;

enum { NDK_FAULT_WORDS = sizeof(ndk_fault) / sizeof(int64_t) };

#ifdef __cplusplus
/* The record may be in host memory, where a GPU's atomics hold only among its own threads. */
ND_FN bool ndk_claim(ndk_fault *record) {
#ifdef __CUDA_ARCH__
    return !*static_cast<volatile int *>(&record->claimed) && atomicExch(&record->claimed, 1) == 0;
#else
    return !__atomic_load_n(&record->claimed, __ATOMIC_RELAXED) &&
           !__atomic_exchange_n(&record->claimed, 1, __ATOMIC_ACQUIRE);
#endif
}

ND_FN void ndk_publish(ndk_fault *record, ndk_fault_kind kind, int64_t value, int64_t limit) {
    record->value = value;
    record->limit = limit;
#ifdef __CUDA_ARCH__
    __threadfence_system();
#endif
    *static_cast<volatile int *>(&record->kind) = kind;
}

/* `words` is a view of the record. */
template <class View>
ND_FN void ndk_report(const View &words, ndk_fault_kind kind, int64_t value, int64_t limit) {
    auto *record = reinterpret_cast<ndk_fault *>(words.data());
    if (ndk_claim(record)) ndk_publish(record, kind, value, limit);
}
#endif

#endif
