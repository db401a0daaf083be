// `assert`. Like <assert.h>, which it stands in for, it looks at NDEBUG each time it is included.
#if !defined(NDCUDA_ASSERT_CUH) && !defined(__CUDACC_RTC__)
#define NDCUDA_ASSERT_CUH

#ifdef ND_GRID

namespace nd::detail::assertion {

[[noreturn]] inline void fail(const char *condition, const char *file, int line) {
    grid::fail(NDK_FAILED_ASSERT, {file, line}, condition);
}

} // namespace nd::detail::assertion

#else

// The host sets this when it loads the kernel, to a function that leaves the launch.
extern "C" {
__attribute__((used, visibility("default"))) void (*nd_failed_assert)(const char *, const char *,
                                                                      int);
}

namespace nd::detail::assertion {

[[noreturn]] inline void fail(const char *condition, const char *file, int line) {
    if (nd_failed_assert) nd_failed_assert(condition, file, line);
    __builtin_trap();
}

} // namespace nd::detail::assertion

#endif
#endif

#undef assert
#if defined(NDEBUG)
#define assert(...) void(0)
#elif defined(__CUDACC_RTC__)
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? void(0)                                                                       \
                   : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#else
#define assert(...)                                                                                \
    ((__VA_ARGS__) ? void(0) : ::nd::detail::assertion::fail(#__VA_ARGS__, __FILE__, __LINE__))
#endif
