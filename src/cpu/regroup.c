/* Transposes with a side of 2 to 4 words, such as images between channels last and channels first.
 */
#include "cpu/cpu.h"

enum { PIECE_BYTES = 1024 }; /* Of each plane. */

typedef struct regrouping {
    ndi_layout to, from; /* The other axes. */
    int64_t count, pitch, pieces;
    int n;
    bool packs, streams;
    const ndi_movers *movers;
} regrouping;

static void move_piece(const regrouping *job, char *to, const char *from, int64_t count) {
    const int64_t size = job->to.size;
    _Alignas(NDI_LINE) char buffer[4 * PIECE_BYTES];
    const int64_t pitch = job->streams && !job->packs ? PIECE_BYTES : job->pitch;
    job->movers->regroup(job->streams ? buffer : to, from, pitch, count, job->n, size, job->packs);
    if (!job->streams) return;
    int64_t ahead[4];
    for (int k = 0; k < job->n; k++)
        ahead[k] = job->packs ? k * job->pitch + 2L * PIECE_BYTES : (2L * job->n + k) * PIECE_BYTES;
    ndi_fetches fetches = {from, ahead, job->n, PIECE_BYTES, 0};
    if (job->packs) job->movers->stream_fetching(to, buffer, count * size * job->n, &fetches);
    for (int k = 0; !job->packs && k < job->n; k++)
        job->movers->stream_fetching(to + k * job->pitch, buffer + k * pitch, count * size,
                                     &fetches);
}

static void move_pieces(const void *context, int64_t begin, int64_t end) {
    const regrouping *job = context;
    const int64_t size = job->to.size, piece = PIECE_BYTES / size;
    while (begin < end) {
        const int64_t plane = begin / job->pieces, stop = ndi_min(end, (plane + 1) * job->pieces);
        char *to = ndi_piece(&job->to, plane, 1).data;
        const char *from = ndi_piece(&job->from, plane, 1).data;
        for (int64_t at = begin % job->pieces * piece; begin < stop; begin++, at += piece)
            move_piece(job, to + at * size * (job->packs ? job->n : 1),
                       from + at * size * (job->packs ? 1 : job->n),
                       ndi_min(piece, job->count - at));
    }
    job->movers->fence();
}

/* Whether `layout` holds packed groups that run along axis `inner`, one after another along
 * `outer`. */
static bool holds_groups(const ndi_layout *layout, int inner, int outer) {
    return layout->dim[inner] <= 4 && layout->stride[outer] == layout->dim[inner] * layout->size &&
           layout->dim[outer] >= 32;
}

bool ndi_cpu_regroup(const ndi_copy_plan *plan) {
    const int x = plan->to.rank - 1, y = plan->cross_axis;
    const int64_t size = plan->to.size, bytes = ndi_bytes(&plan->to);
    const bool packs = holds_groups(&plan->to, x, y);
    if (!ndi_is_word(size) || plan->to.stride[x] != size || plan->from.stride[y] != size ||
        !(packs || holds_groups(&plan->from, y, x)))
        return false;
    const ndi_processor *processor = ndi_cpu_processor();
    regrouping job = {.to = plan->to,
                      .from = plan->from,
                      .count = plan->to.dim[packs ? y : x],
                      .pitch = packs ? plan->from.stride[x] : plan->to.stride[y],
                      .n = (int)plan->to.dim[packs ? x : y],
                      .packs = packs,
                      .streams = ndi_outgrows_cache(bytes, processor->cache_bytes),
                      .movers = processor->movers};
    job.pieces = ndi_ceil_div(job.count * size, PIECE_BYTES);
    for (int i = 0; i < 2; i++) {
        ndi_drop_axis(&job.to, i ? y : x);
        ndi_drop_axis(&job.from, i ? y : x);
    }
    ndi_cpu_share(ndi_count(&job.to) * job.pieces, bytes, move_pieces, &job);
    return true;
}
