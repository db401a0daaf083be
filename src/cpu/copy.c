/* Copies and fills that go through the destination in order. */
#include "cpu/cpu.h"

enum { PIECE = 64 * 1024, SHORT_RUN = 64 };

/* With a constant `size`, each memcpy becomes a move or two. */
static inline __attribute__((always_inline)) void copy_fixed(char *restrict to, int64_t to_stride,
                                                             const char *restrict from,
                                                             int64_t from_stride, int64_t count,
                                                             int64_t size) {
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

void ndi_cpu_copy_runs(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                       int64_t count, int64_t size) {
    switch (size) {
    case 1: copy_fixed(to, to_stride, from, from_stride, count, 1); break;
    case 2: copy_fixed(to, to_stride, from, from_stride, count, 2); break;
    case 3: copy_fixed(to, to_stride, from, from_stride, count, 3); break;
    case 4: copy_fixed(to, to_stride, from, from_stride, count, 4); break;
    case 6: copy_fixed(to, to_stride, from, from_stride, count, 6); break;
    case 8: copy_fixed(to, to_stride, from, from_stride, count, 8); break;
    case 12: copy_fixed(to, to_stride, from, from_stride, count, 12); break;
    case 16: copy_fixed(to, to_stride, from, from_stride, count, 16); break;
    case 24: copy_fixed(to, to_stride, from, from_stride, count, 24); break;
    case 32: copy_fixed(to, to_stride, from, from_stride, count, 32); break;
    default:
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
    }
}

/* One pass over a plan. A fill has a pattern, and its `from` is unused. */
typedef struct pass {
    ndi_layout to, from;
    const ndi_fill_plan *fill;
} pass;

static void fill_bytes(char *to, int64_t bytes, const ndi_fill_plan *plan) {
    if (ndi_fills_one_byte(plan)) {
        memset(to, plan->pattern[0], (size_t)bytes);
        return;
    }
    unsigned char pattern[sizeof plan->pattern];
    memcpy(pattern, plan->pattern, sizeof pattern);
    size_t whole = (size_t)bytes / sizeof pattern * sizeof pattern;
    for (size_t at = 0; at < whole; at += sizeof pattern) memcpy(to + at, pattern, sizeof pattern);
    memcpy(to + whole, pattern, (size_t)bytes - whole);
}

static void do_row(const pass *work, char *to, const char *from, int64_t count) {
    int last = work->to.rank - 1;
    int64_t stride = work->to.stride[last], size = work->to.size;
    if (!work->fill)
        ndi_cpu_copy_runs(to, stride, from, work->from.stride[last], count, size);
    else if (size <= (int64_t)sizeof work->fill->pattern)
        ndi_cpu_copy_runs(to, stride, (const char *)work->fill->pattern, 0, count, size);
    else
        for (int64_t i = 0; i < count; i++) fill_bytes(to + i * stride, size, work->fill);
}

/* Handles the runs from `begin` to `end` in row-major order. */
static void do_runs(const void *context, int64_t begin, int64_t end) {
    const pass *work = context;
    const ndi_layout *to = &work->to, *from = &work->from;
    int last = to->rank - 1;
    int64_t at[ND_MAX_RANK] = {0}, to_offset = 0, from_offset = 0, rest = begin;
    for (int axis = last; axis >= 0 && rest > 0; axis--) {
        at[axis] = rest % to->dim[axis];
        rest /= to->dim[axis];
        to_offset += at[axis] * to->stride[axis];
        from_offset += at[axis] * from->stride[axis];
    }
    while (begin < end) {
        int64_t step = ndi_min(end - begin, to->dim[last] - at[last]);
        do_row(work, to->data + to_offset, from->data + from_offset, step);
        begin += step;
        for (int axis = last; axis >= 0; axis--, step = 1) {
            bool wraps = at[axis] + step == to->dim[axis];
            if (wraps) step = -at[axis];
            at[axis] += step;
            to_offset += step * to->stride[axis];
            from_offset += step * from->stride[axis];
            if (!wraps) break;
        }
    }
}

/* Handles pieces of long runs, so that a few runs still spread over all threads. */
static void do_pieces(const void *context, int64_t begin, int64_t end) {
    const pass *work = context;
    int64_t size = work->to.size, pieces = ndi_ceil_div(size, PIECE);
    while (begin < end) {
        int64_t first = begin % pieces, count = ndi_min(end - begin, pieces - first);
        int64_t offset = first * PIECE, bytes = ndi_min(count * PIECE, size - offset);
        char *to = ndi_piece(&work->to, begin / pieces, 1).data + offset;
        if (work->fill)
            fill_bytes(to, bytes, work->fill);
        else
            memcpy(to, ndi_piece(&work->from, begin / pieces, 1).data + offset, (size_t)bytes);
        begin += count;
    }
}

static void run(const pass *work) {
    int64_t runs = ndi_count(&work->to), size = work->to.size;
    if (work->to.rank == 0 || size > PIECE)
        ndi_cpu_share(runs * ndi_ceil_div(size, PIECE), runs * size, do_pieces, work);
    else
        ndi_cpu_share(runs, runs * size, do_runs, work);
}

nd_status ndi_cpu_copy(ndi_stream stream, const ndi_copy_plan *plan) {
    (void)stream;
    if (plan->cross_axis >= 0 && plan->to.size < SHORT_RUN)
        ndi_cpu_transpose(plan);
    else
        run(&(pass){plan->to, plan->from, NULL});
    return ND_OK;
}

nd_status ndi_cpu_fill(ndi_stream stream, const ndi_fill_plan *plan) {
    (void)stream;
    run(&(pass){plan->to, plan->to, plan});
    return ND_OK;
}
