/* Copies and fills that go through the destination in order. */
#include "cpu/cpu.h"

enum { PIECE = 64 * 1024, SHORT_RUN = 64, STREAMED_RUN = 1024 };

/* One pass over a plan. A fill has a pattern, and its `from` is unused. */
typedef struct pass {
    ndi_layout to, from;
    const ndi_fill_plan *fill;
    const ndi_movers *movers;
    bool streams;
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

/* A run starts on a whole word, and the pattern repeats within one, so it suits any line too. */
static void do_run(const pass *work, char *to, const char *from, int64_t bytes) {
    const bool streams = work->streams && bytes >= STREAMED_RUN;
    if (!work->fill) {
        streams ? work->movers->stream(to, from, bytes) : (void)memcpy(to, from, (size_t)bytes);
    } else if (streams) {
        const int64_t head = (int64_t)(-(uintptr_t)to % NDI_LINE), tail = (bytes - head) % NDI_LINE;
        fill_bytes(to, head, work->fill);
        work->movers->stream_pattern(to + head, (const char *)work->fill->pattern,
                                     (bytes - head) / NDI_LINE);
        fill_bytes(to + bytes - tail, tail, work->fill);
    } else {
        fill_bytes(to, bytes, work->fill);
    }
}

static void do_row(const pass *work, char *to, const char *from, int64_t count) {
    const int last = work->to.rank - 1;
    const int64_t stride = work->to.stride[last], step = work->from.stride[last],
                  size = work->to.size;
    if (size >= STREAMED_RUN || (work->fill && size > (int64_t)sizeof work->fill->pattern))
        for (int64_t i = 0; i < count; i++) do_run(work, to + i * stride, from + i * step, size);
    else if (work->fill)
        work->movers->runs(to, stride, (const char *)work->fill->pattern, 0, count, size);
    else if (work->streams && stride == size && ndi_is_word(size) && count * size >= STREAMED_RUN &&
             (uintptr_t)to % (uintptr_t)size == 0)
        work->movers->stream_words(to, from, step, count, size);
    else
        work->movers->runs(to, stride, from, step, count, size);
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
    if (work->streams) work->movers->fence();
}

/* Handles pieces of long runs, so that a few runs still spread over all threads. */
static void do_pieces(const void *context, int64_t begin, int64_t end) {
    const pass *work = context;
    int64_t size = work->to.size, pieces = ndi_ceil_div(size, PIECE);
    while (begin < end) {
        int64_t first = begin % pieces, count = ndi_min(end - begin, pieces - first);
        int64_t offset = first * PIECE, bytes = ndi_min(count * PIECE, size - offset);
        do_run(work, ndi_piece(&work->to, begin / pieces, 1).data + offset,
               ndi_piece(&work->from, begin / pieces, 1).data + offset, bytes);
        begin += count;
    }
    if (work->streams) work->movers->fence();
}

static void run(pass *work) {
    int64_t runs = ndi_count(&work->to), size = work->to.size;
    const ndi_processor *processor = ndi_cpu_processor();
    work->movers = processor->movers;
    work->streams = ndi_outgrows_cache(runs * size, processor->cache_bytes);
    if (work->to.rank == 0 || size > PIECE)
        ndi_cpu_share(runs * ndi_ceil_div(size, PIECE), runs * size, do_pieces, work);
    else
        ndi_cpu_share(runs, runs * size, do_runs, work);
}

nd_status ndi_cpu_copy(ndi_stream stream, const ndi_copy_plan *plan) {
    (void)stream;
    if (plan->cross_axis < 0 || plan->to.size >= SHORT_RUN)
        run(&(pass){.to = plan->to, .from = plan->from});
    else if (!ndi_cpu_regroup(plan))
        ndi_cpu_transpose(plan);
    return ND_OK;
}

nd_status ndi_cpu_fill(ndi_stream stream, const ndi_fill_plan *plan) {
    (void)stream;
    run(&(pass){.to = plan->to, .from = plan->to, .fill = plan});
    return ND_OK;
}
