/* Copies whose source and destination are dense along different axes.
 *
 * The plane of those two axes is cut into blocks. Each block is read along the source's rows into a
 * buffer that stays in the cache, and written from there along the destination's rows, so that both
 * sides stream whole cache lines whatever their strides. */
#include "cpu/cpu.h"

enum { VECTOR = 16, BUFFER_BYTES = 64 * 1024, ROW_BYTES = 512, NARROW = 8 };

/* In a block, x runs along the destination's rows and y along the source's. */
typedef struct block {
    char *to;
    const char *from;
    int64_t size, width, height; /* Bytes of a run; runs along x; runs along y. */
    int64_t to_x, to_y, from_x, from_y;
} block;

typedef struct blocking {
    block whole;
    ndi_layout to, from; /* The other axes. */
    int64_t width, height, across, down;
} blocking;

#ifdef __SSE2__
#include <emmintrin.h>

static inline __attribute__((always_inline)) void interleave(__m128i a, __m128i b, int size,
                                                             __m128i *pair) {
    switch (size) {
    case 1: pair[0] = _mm_unpacklo_epi8(a, b), pair[1] = _mm_unpackhi_epi8(a, b); break;
    case 2: pair[0] = _mm_unpacklo_epi16(a, b), pair[1] = _mm_unpackhi_epi16(a, b); break;
    case 4: pair[0] = _mm_unpacklo_epi32(a, b), pair[1] = _mm_unpackhi_epi32(a, b); break;
    default: pair[0] = _mm_unpacklo_epi64(a, b), pair[1] = _mm_unpackhi_epi64(a, b);
    }
}

/* Transposes a square of 16-byte rows in registers: interleaving the two halves of the rows
 * rotates the bits of each element's position by one. */
static inline __attribute__((always_inline)) void
transpose_square(char *to, int64_t to_y, const char *from, int64_t from_x, int size) {
    const int n = VECTOR / size;
    __m128i rows[VECTOR], mixed[VECTOR];
#pragma GCC unroll 16
    for (int i = 0; i < n; i++) memcpy(&rows[i], from + i * from_x, VECTOR);
#pragma GCC unroll 4
    for (int round = 1; round < n; round *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < n; i += 2) interleave(rows[i / 2], rows[(i + n) / 2], size, &mixed[i]);
#pragma GCC unroll 16
        for (int i = 0; i < n; i++) rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < n; i++) memcpy(to + i * to_y, &rows[i], VECTOR);
}

/* The last square of each direction steps back to stay inside, and copies some runs twice. */
static inline __attribute__((always_inline)) void transpose_squares(block b, int size) {
    const int n = VECTOR / size;
    for (int64_t next_x = 0; next_x < b.width; next_x += n) {
        int64_t x = ndi_min(next_x, b.width - n);
        for (int64_t next_y = 0; next_y < b.height; next_y += n) {
            int64_t y = ndi_min(next_y, b.height - n);
            transpose_square(b.to + y * b.to_y + x * size, b.to_y, b.from + x * b.from_x + y * size,
                             b.from_x, size);
        }
    }
}

static bool transpose_in_registers(const block *b) {
    if (b->to_x != b->size || b->from_y != b->size ||
        ndi_min(b->width, b->height) * b->size < VECTOR)
        return false;
    switch (b->size) {
    case 1: transpose_squares(*b, 1); return true;
    case 2: transpose_squares(*b, 2); return true;
    case 4: transpose_squares(*b, 4); return true;
    case 8: transpose_squares(*b, 8); return true;
    default: return false;
    }
}
#else
static bool transpose_in_registers(const block *b) {
    (void)b;
    return false;
}
#endif

static void copy_block(const block *b) {
    if (transpose_in_registers(b)) return;
    if (b->height < NARROW && b->height < b->width) {
        for (int64_t y = 0; y < b->height; y++)
            ndi_cpu_copy_runs(b->to + y * b->to_y, b->to_x, b->from + y * b->from_y, b->from_x,
                              b->width, b->size);
    } else {
        for (int64_t x = 0; x < b->width; x++)
            ndi_cpu_copy_runs(b->to + x * b->to_x, b->to_y, b->from + x * b->from_x, b->from_y,
                              b->height, b->size);
    }
}

static void copy_through_buffer(const block *b) {
    _Alignas(64) char buffer[BUFFER_BYTES];
    int64_t row_bytes = b->width * b->size;
    block inward = *b;
    inward.to = buffer;
    inward.to_x = b->size;
    inward.to_y =
        (row_bytes + 63) / 64 * 64 | 64; /* An odd number of lines spreads over all sets. */
    copy_block(&inward);
    for (int64_t y = 0; y < b->height; y++) {
        const char *row = buffer + y * inward.to_y;
        if (b->to_x == b->size)
            memcpy(b->to + y * b->to_y, row, (size_t)row_bytes);
        else
            ndi_cpu_copy_runs(b->to + y * b->to_y, b->to_x, row, b->size, b->width, b->size);
    }
}

static void copy_blocks(const void *context, int64_t begin, int64_t end) {
    const blocking *all = context;
    for (int64_t i = begin; i < end; i++) {
        int64_t y = i % all->down * all->height, x = i / all->down % all->across * all->width;
        int64_t plane = i / all->down / all->across;
        block b = all->whole;
        b.to = ndi_piece(&all->to, plane, 1).data + x * b.to_x + y * b.to_y;
        b.from = ndi_piece(&all->from, plane, 1).data + x * b.from_x + y * b.from_y;
        b.width = ndi_min(all->width, b.width - x);
        b.height = ndi_min(all->height, b.height - y);
        if (ndi_min(b.width, b.height) <= NARROW || b.width * b.size < 64 || b.to_y <= ROW_BYTES)
            copy_block(&b);
        else
            copy_through_buffer(&b);
    }
}

void ndi_cpu_transpose(const ndi_copy_plan *plan) {
    int x = plan->to.rank - 1, y = plan->cross_axis;
    blocking all = {.to = plan->to,
                    .from = plan->from,
                    .whole = {.size = plan->to.size,
                              .width = plan->to.dim[x],
                              .height = plan->to.dim[y],
                              .to_x = plan->to.stride[x],
                              .to_y = plan->to.stride[y],
                              .from_x = plan->from.stride[x],
                              .from_y = plan->from.stride[y]}};
    int64_t size = all.whole.size, runs = BUFFER_BYTES / 2 / size;
    all.height = ndi_min(all.whole.height, ndi_min(ROW_BYTES / size, 128));
    all.width = ndi_min(all.whole.width, runs / all.height);
    if (all.width <= NARROW) all.height = ndi_min(all.whole.height, runs / all.width);
    all.across = ndi_ceil_div(all.whole.width, all.width);
    all.down = ndi_ceil_div(all.whole.height, all.height);
    ndi_drop_axis(&all.to, x);
    ndi_drop_axis(&all.to, y);
    ndi_drop_axis(&all.from, x);
    ndi_drop_axis(&all.from, y);
    ndi_cpu_share(ndi_count(&all.to) * all.across * all.down, ndi_bytes(&plan->to), copy_blocks,
                  &all);
}
