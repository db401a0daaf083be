// The entry points of a backward kernel. This file ends a generated source, which has defined what
// ndk/entry/for_each.cuh lists, and the names ND_MERGE_ENTRY and ND_WIDEN_ENTRY.

// With duals, nd_call's arguments would otherwise be read again for each item.
#ifdef ND_DUALS
#define ND_WORK(worker)                                                                            \
    ND_GRADIENTS;                                                                                  \
    nd::detail::grad::work<ND_RANK, ND_FAST_AXIS, ND_NARROW, ND_INDEX_MASK>(                       \
        nd_job, worker,                                                                            \
        [=](nd::detail::grad::thread &nd_thread, nd::index<ND_RANK> nd_i,                          \
            [[maybe_unused]] int nd_clear_axis) {                                                  \
            nd_call(nd_thread, nd_gradients, nd_i ND_ARGUMENTS);                                   \
        })
#else
#define ND_WORK(worker)                                                                            \
    nd::detail::grad::work<ND_RANK>(                                                               \
        nd_job, worker, [&](nd::index<ND_RANK> nd_i) { nd_call(nd_job, nd_i ND_ARGUMENTS); })
#define ND_WIDEN(worker, workers) nd_widen(nd_job, worker, workers, {} ND_ARGUMENTS)
#endif

#ifdef __CUDACC_RTC__

// Without this, a function that is not inlined would need a copy of the job on the stack.
#if __CUDA_ARCH__ >= 700
#define ND_JOB const __grid_constant__ ndk_backward nd_job
#else
#define ND_JOB const ndk_backward nd_job
#endif

#define ND_WORKER (int64_t(blockIdx.x) * NDK_THREADS + threadIdx.x)

extern "C" __global__ void __launch_bounds__(NDK_THREADS) ND_ENTRY(ND_JOB ND_PARAMETERS) {
    ND_WORK(ND_WORKER);
}

extern "C" __global__ void __launch_bounds__(NDK_THREADS) ND_MERGE_ENTRY(ND_JOB ND_PARAMETERS) {
    nd::detail::grad::merge(nd_job, ND_WORKER);
}

#ifndef ND_DUALS
extern "C" __global__ void __launch_bounds__(NDK_THREADS) ND_WIDEN_ENTRY(ND_JOB ND_PARAMETERS) {
    ND_WIDEN(ND_WORKER, int64_t(gridDim.x) * NDK_THREADS);
}
#endif

#else

#define ND_FOR_RANGES(entry, ...)                                                                  \
    extern "C" __attribute__((used, visibility("default"))) void entry(                            \
        void *const *nd_args, int64_t nd_begin, int64_t nd_end) {                                  \
        const auto &nd_job = *static_cast<const ndk_backward *>(nd_args[0]);                       \
        for (int64_t nd_worker = nd_begin; nd_worker < nd_end; nd_worker++) __VA_ARGS__;           \
    }

static void nd_run(const ndk_backward &nd_job, int64_t nd_worker ND_PARAMETERS) {
    ND_WORK(nd_worker);
}
ND_FOR_RANGES(ND_ENTRY, nd_run(nd_job, nd_worker ND_UNPACKED))
ND_FOR_RANGES(ND_MERGE_ENTRY, nd::detail::grad::merge(nd_job, nd_worker))

#ifndef ND_DUALS
static void nd_run_widening(const ndk_backward &nd_job, int64_t nd_worker ND_PARAMETERS) {
    ND_WIDEN(nd_worker, nd_job.workers);
}
ND_FOR_RANGES(ND_WIDEN_ENTRY, nd_run_widening(nd_job, nd_worker ND_UNPACKED))
#endif

#endif
