/* Copies whose source and destination are dense along different axes.
 *
 * The axes that continue the destination's rows make side x of a plane, and those that continue the
 * source's make side y, so a permutation of many short axes is one transpose with long sides. The
 * plane is cut into tiles. Small copies go straight to the destination. Large ones are turned in a
 * buffer that stays in the cache, while the next rows are fetched and the last tile is streamed
 * out, so that memory sees long runs in both directions at once. */
#include "cpu/cpu.h"

enum {
    TO_ROW = 2048,  /* The bytes that a tile covers along the destination's rows, */
    FROM_ROW = 256, /* and at least along the source's. */
    SMALL_TILE = 16384,
    STRIP_BYTES = 4096, /* What is turned while as much is fetched. */
    MAX_SIDE = 1024
};

/* Axes that one number counts through, fastest first. They are `step` apart on their dense side,
 * and have `stride` on the other. */
typedef struct side {
    int rank;
    int64_t dim[ND_MAX_RANK], stride[ND_MAX_RANK];
    int64_t step, count;
    int64_t piece, pieces; /* A tile's share of `count`, and how many of those there are. */
} side;

typedef struct tiling {
    side x, y;
    ndi_layout to, from; /* The other axes. */
    const ndi_movers *movers;
    bool streams;
} tiling;

static void take_axis(side *own, tiling *all, int axis, bool is_x) {
    if (own->rank == 0) own->step = (is_x ? &all->to : &all->from)->stride[axis];
    own->count *= own->dim[own->rank] = all->to.dim[axis];
    own->stride[own->rank++] = (is_x ? &all->from : &all->to)->stride[axis];
    ndi_drop_axis(&all->to, axis);
    ndi_drop_axis(&all->from, axis);
}

static bool grow(tiling *all, bool is_x) {
    side *own = is_x ? &all->x : &all->y;
    for (int axis = 0; axis < all->to.rank; axis++) {
        if ((is_x ? &all->to : &all->from)->stride[axis] != own->step * own->count) continue;
        take_axis(own, all, axis, is_x);
        return true;
    }
    return false;
}

static void cut(side *own, int64_t most, int64_t multiple) {
    most = ndi_min(most, MAX_SIDE);
    own->pieces = ndi_ceil_div(own->count, most);
    own->piece = ndi_min(ndi_ceil_div(ndi_ceil_div(own->count, own->pieces), multiple) * multiple,
                         ndi_min(most, own->count));
    own->pieces = ndi_ceil_div(own->count, own->piece);
}

static void plan_tiles(const ndi_copy_plan *plan, tiling *all) {
    take_axis(&all->x, all, plan->to.rank - 1, true);
    take_axis(&all->y, all, plan->cross_axis, false);
    /* The shorter side has the first claim on an axis that would continue both. */
    while (grow(all, all->x.count <= all->y.count) || grow(all, all->x.count > all->y.count)) {
    }
    const int64_t size = plan->to.size, runs = SMALL_TILE / size,
                  line = NDI_LINE / ndi_widest_word((uint64_t)size);
    cut(&all->x, ndi_max(TO_ROW / size, runs / all->y.count), line);
    cut(&all->y, ndi_max(ndi_max(FROM_ROW / size, 16), runs / all->x.piece), line);
}

static void list_offsets(const side *own, int64_t first, int64_t count, int64_t *offsets) {
    while (count > 0) {
        int64_t rest = first, offset = 0;
        for (int k = 0; k < own->rank; rest /= own->dim[k++])
            offset += rest % own->dim[k] * own->stride[k];
        const int64_t run = ndi_min(count, own->dim[0] - first % own->dim[0]),
                      stride = own->stride[0];
        for (int64_t i = 0; i < run; i++) offsets[i] = offset + i * stride;
        offsets += run, first += run, count -= run;
    }
}

typedef struct placed_tile {
    ndi_tile tile;
    int64_t to_y[MAX_SIDE], from_x[MAX_SIDE];
} placed_tile;

static void place(const tiling *all, int64_t number, placed_tile *placed) {
    const side *x = &all->x, *y = &all->y;
    const int64_t top = number % y->pieces * y->piece,
                  left = number / y->pieces % x->pieces * x->piece;
    const int64_t plane = number / x->pieces / y->pieces, size = all->to.size;
    ndi_tile *t = &placed->tile;
    *t = (ndi_tile){.to = ndi_piece(&all->to, plane, 1).data + left * x->step,
                    .from = ndi_piece(&all->from, plane, 1).data + top * y->step,
                    .to_y = placed->to_y,
                    .from_x = placed->from_x,
                    .to_step = x->step,
                    .from_step = y->step,
                    .size = size,
                    .width = ndi_min(x->piece, x->count - left),
                    .height = ndi_min(y->piece, y->count - top)};
    t->to_is_packed = y->stride[0] == t->width * size && top % y->dim[0] + t->height <= y->dim[0];
    list_offsets(x, left, t->width, placed->from_x);
    list_offsets(y, top, t->height, placed->to_y);
}

/* The width of the strip that starts at `x`. The last takes in any narrower one. */
static int64_t strip_at(const ndi_tile *t, int64_t x, int64_t strip) {
    return t->width - x < 2 * strip ? t->width - x : strip;
}

static ndi_fetches rows_to_fetch(const ndi_tile *t, int64_t first, int64_t strip) {
    if (t->width == 0 || t->from_step != t->size) return (ndi_fetches){0};
    return (ndi_fetches){t->from, t->from_x + first, strip_at(t, first, strip),
                         t->height * t->size + NDI_LINE - 1, 0};
}

/* Writes rows of a tile from the buffer that it was turned in. */
static void write_rows(const tiling *all, const ndi_tile *t, const ndi_tile *turned, int64_t first,
                       int64_t end, ndi_fetches fetches) {
    const int64_t bytes = t->width * t->size;
    if (t->to_is_packed && first < end)
        all->movers->stream_fetching(t->to + t->to_y[first], turned->to + turned->to_y[first],
                                     (end - first) * bytes, &fetches);
    for (int64_t y = first; y < end && !t->to_is_packed; y++)
        all->movers->stream_fetching(t->to + t->to_y[y], turned->to + turned->to_y[y], bytes,
                                     &fetches);
    while (fetches.rows > 0) {
        ndi_fetch_next(&fetches);
        __asm__ volatile(""); /* GCC drops a loop that only prefetches. */
    }
}

/* The last tile is being written, this one turned, and the next fetched. */
typedef struct pipeline {
    placed_tile tiles[3];
    ndi_tile turned[2]; /* The same tiles, with a buffer as their destination. */
    int64_t rows[2][MAX_SIDE];
    char buffers[];
} pipeline;

/* An odd number of lines spreads a column over all sets of the cache. */
static int64_t pitch_of(int64_t row_bytes) {
    return (ndi_ceil_div(row_bytes, NDI_LINE) | 1) * NDI_LINE;
}

static int64_t buffer_bytes(const tiling *all) {
    return all->y.piece * pitch_of(all->x.piece * all->to.size);
}

static const ndi_tile *aim_at_buffer(const tiling *all, pipeline *p, const ndi_tile *t,
                                     int64_t which) {
    const int64_t pitch = t->to_is_packed ? t->width * t->size : pitch_of(t->width * t->size);
    for (int64_t y = 0; y < t->height; y++) p->rows[which][y] = y * pitch;
    p->turned[which] = *t;
    p->turned[which].to =
        p->buffers + -(uintptr_t)p->buffers % NDI_LINE + which * buffer_bytes(all);
    p->turned[which].to_y = p->rows[which];
    return &p->turned[which];
}

static void stream_tiles(const tiling *all, int64_t begin, int64_t end, pipeline *p) {
    static const ndi_tile none;
    const ndi_tile *last = &none, *last_turned = &none;
    place(all, begin, &p->tiles[begin % 3]);
    for (int64_t i = begin; i < end; i++) {
        if (i + 1 < end) place(all, i + 1, &p->tiles[(i + 1) % 3]);
        const ndi_tile *t = &p->tiles[i % 3].tile, *turned = aim_at_buffer(all, p, t, i % 2);
        const ndi_tile *next = i + 1 < end ? &p->tiles[(i + 1) % 3].tile : &none;
        const int64_t line = ndi_max(4, NDI_LINE / t->size),
                      strip = ndi_max(1, STRIP_BYTES / (line * t->height * t->size)) * line;
        for (int64_t x = 0, after = 0; x < t->width; x = after) {
            after = x + strip_at(t, x, strip);
            write_rows(all, last, last_turned, last->height * x / t->width,
                       last->height * after / t->width,
                       after < t->width ? rows_to_fetch(t, after, strip)
                                        : rows_to_fetch(next, 0, strip));
            ndi_tile part = *turned;
            part.to += x * t->size, part.from_x += x, part.width = after - x;
            all->movers->transpose(&part);
        }
        last = t, last_turned = turned;
    }
    write_rows(all, last, last_turned, 0, last->height, (ndi_fetches){0});
    all->movers->fence();
}

static void copy_tiles(const void *context, int64_t begin, int64_t end) {
    const tiling *all = context;
    pipeline *p =
        all->streams ? malloc(sizeof *p + (size_t)(2 * buffer_bytes(all) + NDI_LINE)) : NULL;
    if (p) stream_tiles(all, begin, end, p);
    for (int64_t i = begin; i < end && !p; i++) {
        placed_tile placed;
        place(all, i, &placed);
        all->movers->transpose(&placed.tile);
    }
    free(p);
}

void ndi_cpu_transpose(const ndi_copy_plan *plan) {
    const ndi_processor *processor = ndi_cpu_processor();
    const int64_t bytes = ndi_bytes(&plan->to);
    tiling all = {.x.count = 1,
                  .y.count = 1,
                  .to = plan->to,
                  .from = plan->from,
                  .movers = processor->movers};
    plan_tiles(plan, &all);
    all.streams = all.x.step == plan->to.size && ndi_outgrows_cache(bytes, processor->cache_bytes);
    ndi_cpu_share(ndi_count(&all.to) * all.x.pieces * all.y.pieces, bytes, copy_tiles, &all);
}
