// The entry points of a per-element function. This file ends a generated source, which has defined
// nd_call, ND_RANK, ND_FAST_AXIS, ND_NARROW and ND_IN_VECTORS, and three lists that each start with
// a comma: ND_PARAMETERS, the same read from nd_args as ND_UNPACKED, and nd_call's ND_ARGUMENTS.
// The user's macros are in force here, so every local name starts with nd_.

#ifdef __CUDACC_RTC__

extern "C" __global__ void __launch_bounds__(NDK_THREADS)
    ND_ENTRY(const ndk_domain nd_domain ND_PARAMETERS) {
    nd::detail::for_items<ND_NARROW>(nd_domain, [&](auto nd_item) {
        nd_call(nd::detail::index_of<ND_RANK, ND_FAST_AXIS>(nd_item, nd_domain) ND_ARGUMENTS);
    });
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
    nd::detail::for_range<ND_RANK, ND_FAST_AXIS, ND_IN_VECTORS>(
        nd_domain, nd_begin, nd_end, [&](nd::index<ND_RANK> nd_i) { nd_call(nd_i ND_ARGUMENTS); });
}

extern "C" __attribute__((visibility("default"))) void ND_ENTRY(void *const *nd_args,
                                                                int64_t nd_begin, int64_t nd_end) {
    nd_run(*static_cast<const ndk_domain *>(nd_args[0]), nd_begin, nd_end ND_UNPACKED);
}

#endif
