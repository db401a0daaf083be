/* A radix sort, one byte at a time from the lowest. Many rows are shared among the threads whole; a
 * long row is cut into slices that count, and then move, their keys at the same time. */
#include "cpu/cpu.h"

enum { DIGITS = 256, MAX_SLICES = 64, SLICE_KEYS = 1 << 16 };

typedef struct buffers {
    char *codes;
    uint32_t *order;
} buffers;

/* One pass over one row. */
typedef struct pass {
    buffers from, to;
    int64_t length, slices;
    int code_bytes, byte;
    uint32_t (*places)[DIGITS]; /* For each slice and digit: first a count, then where they go. */
} pass;

static int64_t slice_start(const pass *p, int64_t slice) { return p->length * slice / p->slices; }

static void count_digits(const void *context, int64_t begin, int64_t end) {
    const pass *p = context;
    const unsigned char *digits = (const unsigned char *)p->from.codes + p->byte;
    for (int64_t slice = begin; slice < end; slice++) {
        uint32_t counts[DIGITS] = {0};
        for (int64_t i = slice_start(p, slice), stop = slice_start(p, slice + 1); i < stop; i++)
            counts[digits[i * p->code_bytes]]++;
        memcpy(p->places[slice], counts, sizeof counts);
    }
}

static inline __attribute__((always_inline)) void move_slice(pass p, int64_t slice, size_t bytes) {
    uint32_t next[DIGITS];
    memcpy(next, p.places[slice], sizeof next);
    for (int64_t i = slice_start(&p, slice), stop = slice_start(&p, slice + 1); i < stop; i++) {
        const char *code = p.from.codes + (size_t)i * bytes;
        uint32_t place = next[(unsigned char)code[p.byte]]++;
        memcpy(p.to.codes + place * bytes, code, bytes);
        p.to.order[place] = p.from.order[i];
    }
}

static void move_keys(const void *context, int64_t begin, int64_t end) {
    const pass *p = context;
    for (int64_t slice = begin; slice < end; slice++) {
        if (p->code_bytes == 4)
            move_slice(*p, slice, 4);
        else
            move_slice(*p, slice, 8);
    }
}

/* Turns counts into places. False if all keys have one digit, so that the pass would move nothing.
 */
static bool assign_places(const pass *p) {
    uint32_t next = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        uint32_t start = next;
        for (int64_t slice = 0; slice < p->slices; slice++) {
            uint32_t count = p->places[slice][digit];
            p->places[slice][digit] = next;
            next += count;
        }
        if (next - start == p->length) return false;
    }
    return true;
}

/* `spare_row` is the part of the workspace to use. */
static void sort_row(const ndi_sort *job, int64_t row, int64_t spare_row, int64_t slices) {
    uint32_t places[MAX_SLICES][DIGITS];
    int64_t first = row * job->length, spare = spare_row * job->length,
            bytes = job->length * job->code_bytes;
    void *spare_order = job->workspace + job->rows * bytes;
    pass p = {.from = {(char *)job->codes + first * job->code_bytes, job->order + first},
              .to = {job->workspace + spare * job->code_bytes, (uint32_t *)spare_order + spare},
              .length = job->length,
              .slices = slices,
              .code_bytes = job->code_bytes,
              .places = places};
    for (; 8 * p.byte < job->bits; p.byte++) {
        ndi_cpu_share(slices, bytes, count_digits, &p);
        if (!assign_places(&p)) continue;
        ndi_cpu_share(slices, bytes, move_keys, &p);
        buffers done = p.to;
        p.to = p.from;
        p.from = done;
    }
    if (p.from.order != job->order + first)
        memcpy(job->order + first, p.from.order, (size_t)job->length * sizeof(uint32_t));
}

static void sort_rows(const void *context, int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; row++) sort_row(context, row, begin, 1);
}

nd_status ndi_cpu_sort(ndi_stream stream, ndi_sort *job) {
    (void)stream;
    job->workspace_bytes = job->rows * job->length * (job->code_bytes + (int64_t)sizeof(uint32_t));
    if (!job->workspace) return ND_OK;
    int64_t slices = ndi_min(ndi_min(ndi_cpu_threads(), MAX_SLICES), job->length / SLICE_KEYS);
    if (slices > 1 && job->rows < 4 * slices)
        for (int64_t row = 0; row < job->rows; row++) sort_row(job, row, 0, slices);
    else
        ndi_cpu_share(job->rows, job->workspace_bytes, sort_rows, job);
    return ND_OK;
}
