// How a view's elements are reached: with which width of offsets, and whether under checked mode.
#ifndef NDCUDA_ACCESS_CUH
#define NDCUDA_ACCESS_CUH

#include "ndcuda/vec.cuh"

#ifdef ND_CHECKED
#include "ndk/shared/fault.h"
#endif

namespace nd {

/// A position, outermost axis first. It is a vector, so it has a vector's arithmetic.
template <int N> struct index : vec<int64_t, N> {
    static constexpr int rank = N;

    index() = default;
    template <integer... A>
    ND_FN constexpr index(A... a) requires(N > 0 && sizeof...(A) == N) : vec<int64_t, N>(a...) {}
    template <integer T> ND_FN index(const vec<T, N> &v) : vec<int64_t, N>(v) {}
};

/// Sizes have the same form as positions.
template <int N> using extent = index<N>;

namespace detail {

struct site {
    const char *file;
    int line;
};

// The last parameters of a function that checked mode may report.
#ifdef ND_CHECKED
#define ND_SITE_ const char *file = __builtin_FILE(), int line = __builtin_LINE()
#else
#define ND_SITE_ const char *file = nullptr, int line = 0
#endif

#ifdef ND_CHECKED

// These two are made from a caller's argument, so their default arguments tell where it stands.
// NVRTC loses that place when it first checks the requires clause of a template, so neither these
// nor the functions that take them have one.
struct sited_integer {
    int64_t value;
    site from;

    template <integer T>
    ND_FN sited_integer(T value, const char *file = __builtin_FILE(), int line = __builtin_LINE())
        : value(value), from{file, line} {}
    ND_FN operator int64_t() const { return value; }
};

ND_FN site site_of(const sited_integer &number) { return number.from; }

template <int N> struct sited_index : index<N> {
    site from;

    template <integer T>
    ND_FN sited_index(const vec<T, N> &at, const char *file = __builtin_FILE(),
                      int line = __builtin_LINE())
        : index<N>(at), from{file, line} {}
    ND_FN sited_index(int64_t at, const char *file = __builtin_FILE(),
                      int line = __builtin_LINE()) requires(N == 1)
        : index<N>(at), from{file, line} {}
    template <integer B, integer... A>
    ND_FN sited_index(sited_integer first, B second, A... rest)
        : index<N>(first.value, second, rest...), from(first.from) {}
    // Without the first parameter, a literal 0 would be taken for the file.
    struct origin {};
    ND_FN sited_index(origin = {}, const char *file = __builtin_FILE(), int line = __builtin_LINE())
        : index<N>{}, from{file, line} {}
};

// What a refused access gets instead. It is global, so that atomics work on it.
template <class T> __device__ __align__(16) unsigned char stand_in[sizeof(T)];

template <int N> ND_FN void note(ndk_position &to, const index<N> &from) {
    to.rank = N;
    for (int axis = 0; axis < N; axis++) to.at[axis] = from[axis];
}

#else

using sited_integer = int64_t;
ND_FN site site_of(sited_integer) { return {}; }
template <int N> using sited_index = index<N>;

#endif

// The host fills this in for a raw kernel, so the record comes first.
struct access_mode {
#ifdef ND_CHECKED
    ndk_fault *record;
    const int64_t *place; // The domain index, or null in a raw kernel.
    int place_rank;

    template <int N> ND_FN void watch(ndk_fault *to, const index<N> &i) {
        record = to, place = reinterpret_cast<const int64_t *>(&i), place_rank = N;
    }

    template <int N, int M>
    ND_APART_ void report(ndk_fault_kind kind, site from, index<N> at, index<M> sizes,
                          index<N> dim) const {
        if (!record || !ndk_claim(record)) return;
        note(record->index, at), note(record->sizes, sizes), note(record->extent, dim);
        record->place.rank = place ? place_rank : -1;
        for (int axis = 0; place && axis < place_rank; axis++) record->place.at[axis] = place[axis];
#if defined(__CUDA_ARCH__) || defined(ND_GRID)
        const unsigned thread[] = {blockIdx.x,  blockIdx.y,  blockIdx.z,
                                   threadIdx.x, threadIdx.y, threadIdx.z};
        for (int k = 0; !place && k < 6; k++) record->place.at[k] = thread[k];
#endif
        int length = 0;
        while (from.file[length]) length++;
        const int skipped = max(0, length + 1 - int(sizeof record->file));
        for (int k = skipped; k <= length; k++) record->file[k - skipped] = from.file[k];
        ndk_publish(record, kind, from.line, 0);
    }
#endif

    // Every offset fits 32 bits. A generated entry point sets this from a literal.
#ifdef ND_SPECIALISED
    bool narrow;
#else
    static constexpr bool narrow = false;
#endif
};

} // namespace detail
} // namespace nd

#endif
