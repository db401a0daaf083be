/* The inner loops of copies. They are built for each width of vector, and chosen at run time, so
 * that one binary suits every x86-64 processor. */
#ifndef NDI_MOVERS_H
#define NDI_MOVERS_H

#include "core/layout.h"

enum { NDI_LINE = 64 };

/* Runs of `size` bytes, where x counts along the destination's rows and y along the source's. The
 * run at (x, y) goes from from + from_x[x] + y * from_step to to + to_y[y] + x * to_step. */
typedef struct ndi_tile {
    char *to;
    const char *from;
    const int64_t *to_y, *from_x;
    int64_t to_step, from_step;
    int64_t size, width, height;
    bool to_is_packed; /* Each of its rows starts where the last ended. */
} ndi_tile;

static inline bool ndi_is_word(int64_t size) { return size <= 8 && (size & (size - 1)) == 0; }

/* Lines to ask for: those of `bytes` at each of `rows` offsets from `from`, of which `at` bytes of
 * the first are done. */
typedef struct ndi_fetches {
    const char *from;
    const int64_t *offsets;
    int64_t rows, bytes, at;
} ndi_fetches;

static inline void ndi_fetch_next(ndi_fetches *f) {
    if (f->rows == 0) return;
    __builtin_prefetch(f->from + *f->offsets + f->at, 0, 2);
    f->at += NDI_LINE;
    if (f->at >= f->bytes) f->at = 0, f->offsets++, f->rows--;
}

typedef struct ndi_movers {
    /* Copies `count` runs of `size` bytes, stepping by the given strides. */
    void (*runs)(char *to, int64_t to_stride, const char *from, int64_t from_stride, int64_t count,
                 int64_t size);
    void (*transpose)(const ndi_tile *tile);

    /* Moves words of `size` bytes between `n` planes, `pitch` apart, and `count` packed groups of
     * `n`, which is 2, 3 or 4. The groups are the destination if it `packs`. */
    void (*regroup)(char *to, const char *from, int64_t pitch, int64_t count, int n, int64_t size,
                    bool packs);

    /* Like memcpy, but whole lines go past the cache, which saves reading them first. The second
     * repeats 16 bytes over whole lines. Call `fence` before
     * another thread may read them. */
    void (*stream)(char *to, const char *from, int64_t bytes);
    void (*stream_pattern)(char *lines, const char *pattern, int64_t count);
    /* The same for `runs` of words, to a packed and aligned row of at least a line. */
    void (*stream_words)(char *to, const char *from, int64_t from_stride, int64_t count,
                         int64_t size);
    /* `stream`, with fetches between its lines, so that memory has reads and writes at once. */
    void (*stream_fetching)(char *to, const char *from, int64_t bytes, ndi_fetches *fetches);
    void (*fence)(void);
} ndi_movers;

extern const ndi_movers ndi_movers_16, ndi_movers_32, ndi_movers_64;

#endif
