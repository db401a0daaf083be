// What generated entry points are built from.
#ifndef NDCUDA_ENTRY_CUH
#define NDCUDA_ENTRY_CUH

#include "ndk/dialect/dialect.cuh"
#include "ndk/entry/emission.cuh"
#include "ndk/entry/walk.cuh"

#ifdef ND_CHECKED
#include "ndk/entry/division.cuh"
#endif

namespace nd::detail {

// A view's sizes and then its strides, as they are passed.
template <int N> struct shape { int64_t words[N > 0 ? 2 * N : 1]; };

// `Unit` is the axis whose stride is known to be one element, or -1, and `Zeros` has a bit for each
// stride of 0. The mask changes no stride; it shows the compiler that every element is aligned, so
// that a vector moves in one access. The last axis has the size `Components`, unless that is 0. A
// view that covers the domain is given the index.
template <int Unit, int Zeros, int Alignment, int Components, bool IsInterleaved, bool Narrow,
          class T, int N, int Rank = 0>
ND_FN view<T, N> bind(T *data, const shape<N> &passed,
                      [[maybe_unused]] const index<Rank> &here = {},
                      [[maybe_unused]] int clear_axis = -1) {
    constexpr int64_t mask = Alignment > alignof(T) ? -Alignment : -1;
    auto *address = const_cast<char *>(reinterpret_cast<const char *>(data));
    if constexpr (Alignment > alignof(T))
        address = static_cast<char *>(__builtin_assume_aligned(address, Alignment));
    access_mode mode{};
#ifdef ND_SPECIALISED
    mode.narrow = Narrow;
#endif
    const auto size = [&](int k) {
        return Components && k == N - 1 ? Components : passed.words[k];
    };
    const auto stride = [&](int k) {
        return k == Unit                     ? int64_t(sizeof(T))
               : IsInterleaved && k == N - 2 ? int64_t(Components * sizeof(T))
               : Zeros >> k & 1              ? 0
                                             : passed.words[N + k] & mask;
    };
#ifdef ND_VICINITY
    const auto position = [&](int k) {
#ifdef __CUDA_ARCH__
        if (k < Rank) __builtin_assume(uint64_t(here[k]) < 1 << 30);
#endif
        return k < Rank ? here[k] : 0;
    };
    return view<T, N>({address,
                       generate<N>(size),
                       generate<N>(stride),
                       mode,
                       {generate<N>(position), Rank, clear_axis}});
#else
    return view<T, N>({address, generate<N>(size), generate<N>(stride), mode});
#endif
}

// Gives a view that is packed as the domain is walked the address of one element, `at` the given
// position. That changes no value, but the compiler then needs no index to find the element.
template <int N> struct placed {
    index<N> at;
    int64_t position;

    template <class T> ND_FN view<T, N> operator()(view<T, N> packed) const {
        packed.address += position * int64_t(sizeof(T)) - (packed.locate(at) - packed.address);
        return packed;
    }
};

// In braces, these find out a parameter's type without matching an `auto` one.
struct some_integer {
    template <integer T> ND_FN operator T() const;
};
struct some_float {
    template <floating T> ND_FN operator T() const;
};

} // namespace nd::detail

// Generated arguments pass such views through this, unless a local `placed` hides it.
template <class View> ND_FN View nd_place(View unchanged) { return unchanged; }

// On the CPU, a parameter hides this where the index is far from the ends of its row.
enum { nd_clear_axis = -1 };

#endif
