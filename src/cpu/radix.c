/* Only the bits in which codes differ are looked at. If those are few, they go from the lowest
 * digit up. Otherwise the highest digit splits the records, and each part is sorted in turn. */
#include "cpu/radix.h"

enum { INSERTED = 24, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, CACHED = 1 << 17 };

typedef struct digit {
    uint64_t least;
    int shift, bits;
} digit;

NDI_INLINE uint64_t digit_of(uint64_t code, digit d) {
    return (code - d.least) >> d.shift & ((1U << d.bits) - 1);
}

static int width_of(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

NDI_INLINE void insert_all(ndi_records to, ndi_records from, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const uint64_t code = ndi_code_at(from, i);
        const uint32_t number = from.order ? from.order[i] : 0;
        int64_t place = i;
        for (; place > 0 && ndi_code_at(to, place - 1) > code; place--) {
            ndi_set_code(to, place, ndi_code_at(to, place - 1));
            if (to.order) to.order[place] = to.order[place - 1];
        }
        ndi_set_code(to, place, code);
        if (to.order) to.order[place] = number;
    }
}

/* All the bits in which the codes differ, as one digit. */
NDI_INLINE digit measure(ndi_records r, int64_t count) {
    uint64_t least = UINT64_MAX, most = 0;
    uint32_t narrow_least = UINT32_MAX, narrow_most = 0; /* Twice as many fit a vector. */
    for (int64_t i = 0; i < count; i++) {
        const uint64_t code = ndi_code_at(r, i);
        least = code < least ? code : least;
        most = code > most ? code : most;
        narrow_least = (uint32_t)code < narrow_least ? (uint32_t)code : narrow_least;
        narrow_most = (uint32_t)code > narrow_most ? (uint32_t)code : narrow_most;
    }
    if (r.bytes == 4) least = narrow_least, most = narrow_most;
    return (digit){least, 0, width_of(most - least)};
}

/* Leaves in `ends` where each digit's records end. */
NDI_INLINE void distribute(ndi_records to, ndi_records from, int64_t count, digit d,
                           uint32_t *ends) {
    memset(ends, 0, sizeof *ends << d.bits);
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) ends[digit_of(ndi_code_at(from, i), d)]++;
    for (uint32_t k = 0, start = 0; k < 1U << d.bits; k++) {
        const uint32_t own = ends[k];
        ends[k] = start;
        start += own;
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        const uint64_t code = ndi_code_at(from, i);
        const uint32_t place = ends[digit_of(code, d)]++;
        ndi_set_code(to, place, code);
        if (to.order) to.order[place] = from.order[i];
    }
}

NDI_INLINE void sort(ndi_records to, ndi_records from, ndi_records spare, int64_t count) {
    if (count <= INSERTED) {
        insert_all(to, from, count);
        return;
    }
    uint32_t ends[DIGITS];
    const digit all = measure(from, count);
    const int widest = (int)ndi_min(DIGIT_BITS, width_of((uint64_t)count)),
              passes = (all.bits + widest - 1) / widest;
    if (passes > (count > CACHED ? 1 : count > 256 ? 4 : 2)) {
        const int bits = count > CACHED ? 8 : widest;
        distribute(spare, from, count, (digit){all.least, all.bits - bits, bits}, ends);
        for (int64_t k = 0, start = 0; k < 1 << bits; start = ends[k++])
            if (ends[k] > start)
                ndi_radix_sort(ndi_records_from(to, start), ndi_records_from(spare, start),
                               ndi_records_from(from, start), ends[k] - start);
        return;
    }
    for (int pass = 0; pass < passes; pass++) {
        const int bits = (all.bits + passes - 1) / passes;
        const ndi_records done = spare;
        distribute(done, from, count, (digit){all.least, pass * bits, bits}, ends);
        spare = from;
        from = done;
    }
    if (to.codes != from.codes) memcpy(to.codes, from.codes, (size_t)(count * to.bytes));
    if (to.order && from.order && to.order != from.order)
        memcpy(to.order, from.order, (size_t)count * sizeof *to.order);
}

NDI_INLINE void sort_as(ndi_records to, ndi_records from, ndi_records spare, int64_t count,
                        int64_t bytes) {
    if (to.order)
        sort(ndi_records_of(to, bytes), ndi_records_of(from, bytes), ndi_records_of(spare, bytes),
             count);
    else
        sort((ndi_records){to.codes, NULL, bytes}, (ndi_records){from.codes, NULL, bytes},
             (ndi_records){spare.codes, NULL, bytes}, count);
}

void ndi_radix_sort(ndi_records to, ndi_records from, ndi_records spare, int64_t count) {
    to.bytes == 4 ? sort_as(to, from, spare, count, 4) : sort_as(to, from, spare, count, 8);
}
