// The entry points of a per-element function. This file ends a generated source, which has defined
// nd_call, ND_RANK, ND_FAST_AXIS, ND_NARROW, ND_INDEX_MASK and ND_IN_VECTORS, and three lists that
// each start with a comma: ND_PARAMETERS, the same read from nd_args as ND_UNPACKED, and nd_call's
// ND_ARGUMENTS. The user's macros are in force here, so every local name starts with nd_.

// On a GPU, a struct that is passed by value and indexed at run time is copied to the stack if the
// call is in a loop, a branch or a lambda. So the narrow entries are straight lines.

#if defined(ND_DEPTH)

#define ND_VISIT(first, further)                                                                   \
    {                                                                                              \
        const auto nd_i = nd::detail::index_of<ND_RANK, ND_FAST_AXIS>(first + further, nd_domain); \
        const nd::detail::placed<ND_RANK> nd_place{nd_i, int64_t(first) + further};                \
        nd_call(nd_i ND_ARGUMENTS);                                                                \
    }
#define ND_STEP(k) ND_VISIT(nd_first, k *NDK_THREADS)

// The flat variant of src/jit/styles/flat.h. ND_STEPS lists ND_DEPTH steps, and the first blocks
// then take what the grid leaves over. The bound leaves registers for all of a thread's loads.
extern "C" __global__ void __launch_bounds__(NDK_THREADS, 4)
    ND_ENTRY(const ndk_domain nd_domain ND_PARAMETERS) {
    const uint32_t nd_first = blockIdx.x * (ND_DEPTH * NDK_THREADS) + threadIdx.x;
    ND_STEPS
    const uint32_t nd_last = nd::detail::own_item(nd_domain, gridDim.x * (ND_DEPTH * NDK_THREADS));
    ND_VISIT(nd_last, 0)
}

#elif defined(__CUDACC_RTC__)

#ifdef ND_PROBE_ENTRY
// It is never launched. Its shared memory is optimised away if the index has no other use.
extern "C" __global__ void ND_PROBE_ENTRY(const int64_t nd_position ND_PARAMETERS) {
    const auto nd_i = nd::detail::unknown_index<ND_RANK>();
    const nd::detail::placed<ND_RANK> nd_place{nd_i, nd_position + threadIdx.x};
    nd_call(nd_i ND_ARGUMENTS);
}
#endif

extern "C" __global__ void __launch_bounds__(NDK_THREADS)
    ND_ENTRY(const ndk_domain nd_domain ND_PARAMETERS) {
#if ND_NARROW
    const auto nd_i =
        nd::detail::index_of<ND_RANK, ND_FAST_AXIS>(nd::detail::own_item(nd_domain, 0), nd_domain);
    nd_call(nd_i ND_ARGUMENTS);
#else
    nd::detail::for_items<false>(nd_domain, [&](auto nd_item) {
        const auto nd_i = nd::detail::index_of<ND_RANK, ND_FAST_AXIS>(nd_item, nd_domain);
        nd_call(nd_i ND_ARGUMENTS);
    });
#endif
}

#if ND_RANK > 0
extern "C" __global__ void __launch_bounds__(NDK_THREADS)
    ND_STRIPS_ENTRY(const ndk_domain nd_domain ND_PARAMETERS) {
    nd::detail::for_items<ND_NARROW>(nd_domain, [&](auto nd_item) {
        nd::detail::for_strip<ND_RANK, ND_FAST_AXIS>(
            nd_item, nd_domain, [&](nd::index<ND_RANK> nd_i) { nd_call(nd_i ND_ARGUMENTS); });
    });
}
#endif

#else

// A function of its own, because __restrict__ counts only on parameters.
__attribute__((flatten, noinline)) static void nd_run(const ndk_domain &nd_domain, int64_t nd_begin,
                                                      int64_t nd_end ND_PARAMETERS) {
    nd::detail::for_range<ND_RANK, ND_FAST_AXIS, ND_IN_VECTORS, ND_INDEX_MASK>(
        nd_domain, nd_begin, nd_end,
        [&](nd::index<ND_RANK> nd_i, [[maybe_unused]] int nd_clear_axis) {
            nd_call(nd_i ND_ARGUMENTS);
        });
}

extern "C" __attribute__((used, visibility("default"))) void
ND_ENTRY(void *const *nd_args, int64_t nd_begin, int64_t nd_end) {
    nd_run(*static_cast<const ndk_domain *>(nd_args[0]), nd_begin, nd_end ND_UNPACKED);
}

#endif
