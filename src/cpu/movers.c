/* The Makefile builds this once for each VECTOR, in bytes, with the instructions of that width. */
#include "cpu/movers.h"

#ifndef VECTOR
#define VECTOR 16
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

enum { LANE = 16 }; /* Shuffles are cheap within this many bytes. */

/* ---- Runs. With a constant `size`, each memcpy becomes a move or two. */

INLINE void copy_fixed(char *restrict to, int64_t to_stride, const char *restrict from,
                       int64_t from_stride, int64_t count, int64_t size) {
    if (to_stride == size && from_stride == -size) {
        for (int64_t i = 0; i < count; i++) memcpy(to + i * size, from - i * size, (size_t)size);
    } else if (to_stride == size && from_stride == 2 * size) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * size, from + i * 2 * size, (size_t)size);
    } else if (to_stride == size && from_stride == 0) {
        for (int64_t i = 0; i < count; i++) memcpy(to + i * size, from, (size_t)size);
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
    }
}

#define COMMON_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16) X(24) X(32)

static void runs(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t count,
                 int64_t size) {
    switch (size) {
#define CASE(n)                                                                                    \
    case n: copy_fixed(to, to_stride, from, from_stride, count, n); break;
        COMMON_SIZES(CASE)
#undef CASE
    default:
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
    }
}

/* ---- Vectors */

#ifdef __SSE2__
#include <immintrin.h>

#if VECTOR == 64
typedef __m512i vector;
#define MM(name) _mm512_##name
#define STREAM _mm512_stream_si512
#elif VECTOR == 32
typedef __m256i vector;
#define MM(name) _mm256_##name
#define STREAM _mm256_stream_si256
#else
typedef __m128i vector;
#define MM(name) _mm_##name
#define STREAM _mm_stream_si128
#endif

INLINE __m128i load_lane(const char *from) { return _mm_loadu_si128((const void *)from); }

/* Lane k comes from from + offsets[k * step]. */
INLINE vector load_lanes(const char *from, const int64_t *offsets, int64_t step) {
#if VECTOR == 64
    vector lanes = _mm512_castsi128_si512(load_lane(from + offsets[0]));
    lanes = _mm512_mask_broadcast_i32x4(lanes, 0x00f0, load_lane(from + offsets[step]));
    lanes = _mm512_mask_broadcast_i32x4(lanes, 0x0f00, load_lane(from + offsets[2 * step]));
    return _mm512_mask_broadcast_i32x4(lanes, 0xf000, load_lane(from + offsets[3 * step]));
#elif VECTOR == 32
    return _mm256_set_m128i(load_lane(from + offsets[step]), load_lane(from + offsets[0]));
#else
    (void)step;
    return load_lane(from + offsets[0]);
#endif
}

INLINE void interleave(vector a, vector b, int size, vector *pair) {
    switch (size) {
    case 1: pair[0] = MM(unpacklo_epi8)(a, b), pair[1] = MM(unpackhi_epi8)(a, b); break;
    case 2: pair[0] = MM(unpacklo_epi16)(a, b), pair[1] = MM(unpackhi_epi16)(a, b); break;
    case 4: pair[0] = MM(unpacklo_epi32)(a, b), pair[1] = MM(unpackhi_epi32)(a, b); break;
    default: pair[0] = MM(unpacklo_epi64)(a, b), pair[1] = MM(unpackhi_epi64)(a, b);
    }
}

/* Transposes a square in each lane: interleaving the two halves of the rows rotates the bits of
 * each element's position by one. The squares lie side by side in the destination. */
INLINE void transpose_squares(char *to, const int64_t *to_y, const char *from,
                              const int64_t *from_x, int size) {
    const int n = LANE / size;
    vector rows[LANE], mixed[LANE];
    UNROLL
    for (int i = 0; i < n; i++) rows[i] = load_lanes(from, from_x + i, n);
    UNROLL
    for (int round = 1; round < n; round *= 2) {
        UNROLL
        for (int i = 0; i < n; i += 2) interleave(rows[i / 2], rows[(i + n) / 2], size, &mixed[i]);
        UNROLL
        for (int i = 0; i < n; i++) rows[i] = mixed[i];
    }
    UNROLL
    for (int i = 0; i < n; i++) memcpy(to + to_y[i], &rows[i], VECTOR);
}

/* The last step in each direction goes back to stay inside, and copies some runs twice. */
INLINE void transpose_in_registers(ndi_tile t, int size) {
    const int across = VECTOR / size, down = LANE / size;
    for (int64_t next_x = 0; next_x < t.width; next_x += across) {
        const int64_t x = ndi_min(next_x, t.width - across);
        for (int64_t next_y = 0; next_y < t.height; next_y += down) {
            const int64_t y = ndi_min(next_y, t.height - down);
            transpose_squares(t.to + x * size, t.to_y + y, t.from + y * size, t.from_x + x, size);
        }
    }
}

INLINE void stream_line(char *to, const char *from) {
    UNROLL
    for (int at = 0; at < NDI_LINE; at += VECTOR) {
        vector part;
        memcpy(&part, from + at, VECTOR);
        STREAM((void *)(to + at), part);
    }
}

static void fence(void) { _mm_sfence(); }
#else
INLINE void stream_line(char *to, const char *from) { memcpy(to, from, NDI_LINE); }
static void fence(void) {}
#endif

INLINE void stream_fetching(char *to, const char *from, int64_t bytes, ndi_fetches *fetches) {
    ndi_fetches own = *fetches;
    int64_t at = ndi_min((int64_t)(-(uintptr_t)to % NDI_LINE), bytes);
    if (at > 0) memcpy(to, from, (size_t)at);
    for (; at + NDI_LINE <= bytes; at += NDI_LINE) {
        ndi_fetch_next(&own);
        stream_line(to + at, from + at);
    }
    if (at < bytes) memcpy(to + at, from + at, (size_t)(bytes - at));
    *fetches = own;
}

static void stream(char *to, const char *from, int64_t bytes) {
    stream_fetching(to, from, bytes, &(ndi_fetches){0});
}

static void stream_pattern(char *lines, const char *pattern, int64_t count) {
    char line[NDI_LINE];
    for (int at = 0; at < NDI_LINE; at += LANE) memcpy(line + at, pattern, LANE);
    for (int64_t i = 0; i < count; i++) stream_line(lines + i * NDI_LINE, line);
}

INLINE void stream_fixed(char *to, const char *from, int64_t step, int64_t count, int64_t size) {
    const int64_t each = NDI_LINE / size;
    int64_t i = (int64_t)(-(uintptr_t)to % NDI_LINE) / size;
    runs(to, size, from, step, i, size);
    for (; i + each <= count; i += each) {
        _Alignas(NDI_LINE) char line[NDI_LINE];
#pragma GCC unroll 1
        for (int64_t k = 0; k < each; k++)
            memcpy(line + k * size, from + (i + k) * step, (size_t)size);
        stream_line(to + i * size, line);
    }
    if (i < count) runs(to + i * size, size, from + i * step, step, count - i, size);
}

/* Only these steps become shuffles. With others, streaming gains nothing. */
static void stream_words(char *to, const char *from, int64_t step, int64_t count, int64_t size) {
#define CASE(n)                                                                                    \
    if (size == (n) && step == -(n))                                                               \
        stream_fixed(to, from, -(n), count, n);                                                    \
    else if (size == (n) && step == 2L * (n))                                                      \
        stream_fixed(to, from, 2L * (n), count, n);                                                \
    else
    CASE(1) CASE(2) CASE(4) CASE(8) runs(to, size, from, step, count, size);
#undef CASE
}

/* ---- Groups, such as the channels of pixels. The compiler turns these loops into shuffles. */

INLINE void regroup_fixed(char *restrict to, const char *restrict from, int64_t pitch,
                          int64_t count, int n, int64_t size, bool packs) {
    INDEPENDENT
    for (int64_t i = 0; i < count; i++) {
        UNROLL
        for (int k = 0; k < n; k++) {
            const int64_t in_group = (n * i + k) * size, in_plane = k * pitch + i * size;
            memcpy(to + (packs ? in_group : in_plane), from + (packs ? in_plane : in_group),
                   (size_t)size);
        }
    }
}

static void regroup(char *to, const char *from, int64_t pitch, int64_t count, int n, int64_t size,
                    bool packs) {
    switch (8 * size + n) {
#define CASE(bytes, many)                                                                          \
    case 8 * bytes + many:                                                                         \
        packs ? regroup_fixed(to, from, pitch, count, many, bytes, true)                           \
              : regroup_fixed(to, from, pitch, count, many, bytes, false);                         \
        break;
#define CASES(bytes) CASE(bytes, 2) CASE(bytes, 3) CASE(bytes, 4)
        CASES(1) CASES(2) CASES(4) CASES(8)
#undef CASES
#undef CASE
    }
}

/* ---- Tiles */

/* For dense rows of words. */
static bool transpose_words(const ndi_tile *t) {
#ifdef __SSE2__
    if (t->width * t->size < LANE || t->height * t->size < LANE) return false;
    if (t->width * t->size < VECTOR) {
        ndi_movers_16.transpose(t);
        return true;
    }
    switch (t->size) {
    case 1: transpose_in_registers(*t, 1); break;
    case 2: transpose_in_registers(*t, 2); break;
    case 4: transpose_in_registers(*t, 4); break;
    default: transpose_in_registers(*t, 8);
    }
    return true;
#else
    (void)t;
    return false;
#endif
}

/* Four rows of the source at a time fill more of each line of the destination. */
INLINE void transpose_singly(ndi_tile t, int64_t size) {
    if (t.height < 8 && t.height < t.width) {
        for (int64_t y = 0; y < t.height; y++) {
            char *to = t.to + t.to_y[y];
            const char *from = t.from + y * t.from_step;
#pragma GCC unroll 4
            for (int64_t x = 0; x < t.width; x++)
                memcpy(to + x * t.to_step, from + t.from_x[x], (size_t)size);
        }
        return;
    }
    int64_t x = 0;
    for (; x + 4 <= t.width; x += 4) {
        const int64_t rows[] = {t.from_x[x], t.from_x[x + 1], t.from_x[x + 2], t.from_x[x + 3]};
        for (int64_t y = 0; y < t.height; y++) {
            char *to = t.to + t.to_y[y] + x * t.to_step;
            UNROLL
            for (int k = 0; k < 4; k++)
                memcpy(to + k * t.to_step, t.from + rows[k] + y * t.from_step, (size_t)size);
        }
    }
    for (; x < t.width; x++) {
        const char *from = t.from + t.from_x[x];
        for (int64_t y = 0; y < t.height; y++)
            memcpy(t.to + t.to_y[y] + x * t.to_step, from + y * t.from_step, (size_t)size);
    }
}

static void transpose(const ndi_tile *t) {
    if (ndi_is_word(t->size) && t->to_step == t->size && t->from_step == t->size &&
        transpose_words(t))
        return;
    switch (t->size) {
#define CASE(n)                                                                                    \
    case n: transpose_singly(*t, n); break;
        COMMON_SIZES(CASE)
#undef CASE
    default: transpose_singly(*t, t->size);
    }
}

#define NAMED(width) ndi_movers_##width
#define TABLE(width) NAMED(width)
const ndi_movers TABLE(VECTOR) = {runs,           transpose,    regroup,         stream,
                                  stream_pattern, stream_words, stream_fetching, fence};
