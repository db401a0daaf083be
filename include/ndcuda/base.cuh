// What the kernel-side headers share. Under ND_JIT, which ndcuda defines when it compiles a kernel,
// they include nothing from the system or the toolkit.
#ifndef NDCUDA_BASE_CUH
#define NDCUDA_BASE_CUH

#ifdef ND_JIT
#include "ndk/dialect/prelude.cuh"
#else
#include <math.h>
#include <stdint.h>
#endif

#if defined(__CUDACC_RTC__) && defined(ND_MAY_BE_LONG)
#define ND_FN __device__ inline // As one function, it might take minutes to compile.
#elif defined(__CUDACC_RTC__)
#define ND_FN __device__ __forceinline__
#elif defined(__CUDACC__)
#define ND_FN __host__ __device__ __forceinline__
#elif defined(ND_DUALS) && !defined(ND_MAY_BE_LONG)
// GCC then takes structs apart once for each level of calls.
#define ND_FN inline __attribute__((always_inline, flatten))
#else
#define ND_FN inline
#endif

// For a function that is not to be inlined.
#ifdef __NVCC__
#define ND_APART_ __host__ __device__ __noinline__
#else
#define ND_APART_ __attribute__((noinline))
#endif

// For a loop over `count` components. A GPU could not keep more than these in registers, and
// unrolling thousands takes its compiler minutes.
#ifdef __CUDA_ARCH__
#define ND_PRAGMA_(text) _Pragma(#text)
#define ND_UNROLL_FEW_(count) ND_PRAGMA_(unroll((count) > 0 && (count) <= 128 ? (count) : 1))
#else
#define ND_UNROLL_FEW_(count) ND_UNROLL
#endif

#ifdef __CUDA_ARCH__
#define ND_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define ND_UNROLL
#else
#define ND_UNROLL _Pragma("GCC unroll 16")
#endif

namespace nd {

template <int FractionBits> struct half_float;
template <class T> struct complex;
template <class T, int N> struct vec;
template <class T, int R, int C> struct mat;
template <class T, int D> struct point_grid;

namespace detail {

struct double_double;
namespace hashing {
template <class T, int D> struct word;
}
namespace grad {
// A kernel's calls look in here too, so it has nothing but C's and CUDA's names.
namespace numbers {
template <class T> struct active; // A float of a backward kernel, where ND_GRADIENT is defined.
}
using namespace numbers;
} // namespace grad

template <class A, class B> inline constexpr bool same = false;
template <class A> inline constexpr bool same<A, A> = true;

template <class T, class... List> inline constexpr bool one_of = (same<T, List> || ...);

template <bool First, class A, class B> struct choice { using type = B; };
template <class A, class B> struct choice<true, A, B> { using type = A; };
template <bool First, class A, class B> using choose = typename choice<First, A, B>::type;

template <class T> struct unqualified { using type = T; };
template <class T> struct unqualified<const T> : unqualified<T> {};
template <class T> struct unqualified<T &> : unqualified<T> {};
template <class T> using plain = typename unqualified<T>::type;

template <class T> inline constexpr bool is_active = false;
template <class T> inline constexpr bool is_active<grad::active<T>> = true;

template <class T> ND_FN T &&some(); // For decltype only.

template <class To, class From> ND_FN To bits_as(const From &from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
#ifdef __CUDA_ARCH__
    memcpy(&to, &from, sizeof to);
#else
    __builtin_memcpy(&to, &from, sizeof to);
#endif
    return to;
}

template <int Bytes>
using unsigned_of = choose<Bytes == 1, uint8_t,
                           choose<Bytes == 2, uint16_t, choose<Bytes == 4, uint32_t, uint64_t>>>;

} // namespace detail

/// bool and the built-in integer types.
template <class T>
concept integer = detail::one_of < detail::plain<T>,
bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long, unsigned long,
    long long, unsigned long long > ;

/// float, double, nd::f16 and nd::bf16.
template <class T>
concept floating = detail::one_of < detail::plain<T>,
float, double, half_float<10>, half_float<7>, detail::double_double, detail::grad::active<float>,
    detail::grad::active<double> > ;

template <class T>
concept real_number = integer<T> || floating<T>;

template <class T>
concept complex_number =
    detail::one_of<detail::plain<T>, complex<float>, complex<double>,
                   complex<detail::grad::active<float>>, complex<detail::grad::active<double>>>;

template <class T>
concept scalar = real_number<T> || complex_number<T>;

/// A number known at compile time, as a value.
template <int Value> struct constant {
    static constexpr int value = Value;
    ND_FN constexpr operator int() const { return Value; }
};

} // namespace nd

// Defines `a op= b` in a class from `a op b`.
#define ND_COMPOUND_(op)                                                                           \
    template <class Other> ND_FN auto &operator op##=(const Other &other) {                        \
        return *this = static_cast<::nd::detail::plain<decltype(*this)>>(*this op other);          \
    }
#define ND_COMPOUND_ARITHMETIC_ ND_COMPOUND_(+) ND_COMPOUND_(-) ND_COMPOUND_(*) ND_COMPOUND_(/)

#endif
