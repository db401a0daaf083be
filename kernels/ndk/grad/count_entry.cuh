// Finds whether duals would have room, by running some items with numbers that have one lane and
// change no gradient. Duals for a kernel that reads too much may take minutes to compile.
#ifndef NDCUDA_GRAD_COUNT_ENTRY_CUH
#define NDCUDA_GRAD_COUNT_ENTRY_CUH

#include "ndk/grad/duals_argument.cuh"
#include "ndk/grad/items.cuh"

namespace nd::detail::grad {

#ifdef __CUDA_ARCH__
ND_FN void give_up(const ndk_backward &job, void *, int64_t) {
    job.report->longest = 1;
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}
#else
ND_APART_ inline void give_up(const ndk_backward &job, void *way_out, int64_t) {
    ask_for_room(job.report, 1);
    __builtin_longjmp(static_cast<void **>(way_out), 1);
}
#endif

// Each worker takes one item. A large prime spreads them over the domain.
template <int N, int Fast, bool Narrow, int64_t Mask, class F>
ND_FN void work(const ndk_backward &job, int64_t worker, F run) {
    if (worker >= job.workers) return;
#ifdef __CUDA_ARCH__
    void *way_out = nullptr;
#else
    void *way_out[5];
    if (__builtin_setjmp(way_out)) return;
#endif
    thread own{job, way_out, 0};
    run(own, unravel(worker * 999999999989 % job.domain.items, sizes_of<N>(job.domain), N - 1), -1);
}

} // namespace nd::detail::grad

#endif
