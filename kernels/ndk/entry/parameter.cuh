// Finds the number type of a per-element function's parameter, so that the host can refuse a number
// that C++ would silently change on its way in.
#ifndef NDCUDA_PARAMETER_CUH
#define NDCUDA_PARAMETER_CUH

#include "ndcuda/half.cuh"
#include "ndk/shared/raw.h"

#if defined(__CUDACC_RTC__) || defined(__NVCC__)
#define ND_FOR_HOST_ __device__
#else
#define ND_FOR_HOST_ __attribute__((used, visibility("default")))
#endif

namespace nd::detail {

// The range that a number must lie in to become a `Parameter`. An unsigned one keeps the low bits
// of anything, and a signed one takes the bits of an unsigned of its width.
template <class Parameter, class Passed> constexpr int range_of() {
    if constexpr (!real_number<Parameter> || same<Parameter, Passed> || same<Parameter, double>) {
        return NDK_AS_PASSED;
    } else if constexpr (integer<Parameter>) {
        const bool narrows = Parameter(-1) < Parameter(0) && sizeof(Parameter) < sizeof(Passed);
        return narrows ? NDK_AS_INTEGER + (sizeof(Parameter) & 6) : NDK_AS_PASSED;
    } else if constexpr (same<Parameter, f16>) {
        return NDK_AS_F16;
    } else if constexpr (same<Parameter, bf16>) {
        return floating<Passed> ? NDK_AS_BF16 : NDK_AS_PASSED;
    } else {
        return same<Passed, double> ? NDK_AS_FLOAT : NDK_AS_PASSED;
    }
}

// In braces, these match some parameters, but never an `auto` one.
template <class Passed, int Range> struct some_number {
    template <real_number T>
    requires(range_of<T, Passed>() == Range) ND_FN operator T() const;
};
template <class Passed> struct only {
    template <class T>
    requires same<T, Passed> ND_FN operator T() const;
};

// This matches only an `auto` one.
struct no_number {};

// `Call::nd_takes<T>` says whether the function can be called with a T in braces for one argument,
// and `Call::nd_takes_bare<T>` without them. Among overloads, the roomiest counts.
template <class Call, class Passed, int Range, int... Narrower> constexpr int first_range() {
    if constexpr (!Call::template nd_takes<some_number<Passed, Range>>) {
        if constexpr (sizeof...(Narrower) > 0) return first_range<Call, Passed, Narrower...>();
    } else if constexpr (Range != NDK_AS_PASSED) {
        using Promoted = choose<floating<Passed>, double, decltype(+Passed())>;
        constexpr bool as_it_is = Call::template nd_takes<only<Passed>>;
        if constexpr (!as_it_is && !Call::template nd_takes<only<Promoted>>)
            if constexpr (!Call::template nd_takes_bare<no_number>) return Range;
    }
    return NDK_AS_PASSED;
}

template <class Call, class Passed>
inline constexpr unsigned char
    range_for = first_range<Call, Passed, NDK_AS_PASSED, NDK_AS_FLOAT, NDK_AS_BF16,
                            NDK_AS_INTEGER + 4, NDK_AS_F16, NDK_AS_INTEGER + 2, NDK_AS_INTEGER>();

} // namespace nd::detail

#endif
