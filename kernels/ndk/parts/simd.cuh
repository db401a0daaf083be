// What the CPU's compiler does not find by itself: shuffles, and stores that go past the cache.
#ifndef NDCUDA_SIMD_CUH
#define NDCUDA_SIMD_CUH

#include "ndk/parts/convert.cuh"

namespace nd::ops {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

// The compiler's own vector type.
template <class T, int N> struct simd_of {
    typedef T type __attribute__((vector_size(N * sizeof(T))));
};
template <class T, int N = vector_bytes / sizeof(T)> using simd = typename simd_of<T, N>::type;

// Lane k of the result is lane pick(k) of `a` followed by `b`. `pick` captures nothing.
template <int... K, class V, class Pick> ND_FN V shuffle(V a, V b, Pick pick) {
    if constexpr (sizeof...(K) < sizeof a / sizeof a[0]) {
        return shuffle<K..., sizeof...(K)>(a, b, pick);
    } else {
#ifdef __clang__
        return __builtin_shufflevector(a, b, Pick{}(K)...);
#else
        return __builtin_shuffle(a, b, simd<unsigned_of<sizeof a[0]>, sizeof...(K)>{Pick{}(K)...});
#endif
    }
}

// Transposes N by N words, from the rows at from(k) to those at to(k).
template <class Word, int N> ND_FN void turn_square(auto to, auto from) {
    simd<Word, N> rows[N], mixed[N];
    ND_UNROLL
    for (int k = 0; k < N; k++) memcpy(&rows[k], from(k), sizeof *rows);
    ND_UNROLL
    for (int round = 0; round < __builtin_ctz(N); round++) {
        ND_UNROLL
        for (int k = 0; k < N / 2; k++) {
            mixed[2 * k] =
                shuffle(rows[k], rows[k + N / 2], [](int l) { return l % 2 * N + l / 2; });
            mixed[2 * k + 1] =
                shuffle(rows[k], rows[k + N / 2], [](int l) { return l % 2 * N + (N + l) / 2; });
        }
        ND_UNROLL
        for (int k = 0; k < N; k++) rows[k] = mixed[k];
    }
    ND_UNROLL
    for (int k = 0; k < N; k++) memcpy(to(k), &rows[k], sizeof *rows);
}

// From `Row` vectors that hold packed rows of that length, makes one vector for each column.
template <int Row, int Column = 0, int Source = 0, class V>
ND_FN void split_columns(V *columns, const V *rows) {
    constexpr int n = sizeof(V) / sizeof rows[0][0];
    if constexpr (Source == Row) {
        split_columns<Row, Column + 1>(columns, rows);
    } else if constexpr (Column < Row) {
        columns[Column] = shuffle(Source ? columns[Column] : rows[0], rows[Source], [](int k) {
            return (k * Row + Column) / n == Source ? n + (k * Row + Column) % n : k;
        });
        split_columns<Row, Column, Source + 1>(columns, rows);
    }
}

// Asks for the line so many bytes on, which need not exist.
ND_FN void fetch_ahead(const void *from, int64_t bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
    __builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(from) + bytes));
}

ND_FN void stream_vector(simd<long> *to, simd<long> value) {
#if defined(__AVX2__)
    asm("vmovntdq %1, %0" : "=m"(*to) : "v"(value));
#elif defined(__x86_64__)
    asm("movntdq %1, %0" : "=m"(*to) : "x"(value));
#else
    *to = value;
#endif
}

// Stores value(0) to value(count - 1) without first reading the lines that they replace. Call
// end_streaming before another thread may read them.
template <class T, class F> ND_FN void stream_row(T *to, int64_t count, F value) {
    // A batch is whole lines, and fills a vector of floats.
    constexpr int64_t line = 64, batch = sizeof(T) % 4 == 0 ? 16 : sizeof(T) % 2 == 0 ? 32 : 64;
    int64_t x = 0;
    for (; x < count && reinterpret_cast<uintptr_t>(to + x) % line; x++) to[x] = value(x);
    for (; x + batch <= count; x += batch) {
        simd<long> vectors[batch * sizeof(T) / vector_bytes];
#pragma GCC unroll 1
        for (int64_t k = 0; k < batch; k++) reinterpret_cast<T *>(vectors)[k] = value(x + k);
        auto *next = reinterpret_cast<simd<long> *>(to + x);
        ND_UNROLL
        for (const simd<long> &vector : vectors) stream_vector(next++, vector);
    }
    for (; x < count; x++) to[x] = value(x);
}

ND_FN void end_streaming() {
#ifdef __x86_64__
    asm volatile("sfence" ::: "memory");
#endif
}

} // namespace nd::ops

#endif
