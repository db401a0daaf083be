#include "support.h"

SUITE(ragged);

static nd_ragged keep_ragged(nd_ragged ragged) {
    OK(ragged.status);
    keep(ragged.values);
    keep(ragged.offsets);
    return ragged;
}

static const char repeat_source[] = "void k(auto i, auto emit, auto counts, int base) {"
                                    "  for (int n = 0; n < counts[i]; n++) emit(base + n); }";

Test(ragged, rows_follow_the_domain_in_row_major_order) {
    nd_kernel repeat = kernel_of(repeat_source);
    for (int round = 0; round < 8; round++) {
        nd_view counts = scrambled(nd_u8, round ? random_extent(5000) : ND_EXTENT(150, 250), NULL);
        OK(nd_random_integers(counts, &(nd_rng){round, 0}, 0, round == 1 ? 1 : 6));
        const uint8_t *lengths = contents(counts);
        int64_t rows = nd_size(counts), *offsets = keep_memory(8 * (rows + 1)), total = 0;
        int16_t *values = keep_memory(10 * rows);
        for (int64_t r = 0; r < rows; offsets[++r] = total)
            for (int n = 0; n < lengths[r]; n++) values[total++] = (int16_t)(10 + n);
        nd_ragged result = keep_ragged(nd_emit(repeat, nd_i16, counts.extent, counts, 10));
        HOLDS_BYTES(result.offsets, offsets, 8 * (rows + 1));
        HOLDS_BYTES(result.values, values, 2 * total);
    }
    nd_array none = field(nd_u8, ND_EXTENT(3, 0));
    nd_ragged empty = nd_emit(repeat, nd_i16, none.extent, none, 0);
    HOLDS(empty.offsets, int64_t, 0);
    OK(nd_ragged_free(empty));
    FAILS(nd_ragged_free(empty), ND_ERR_FREED, "freed");
}

Test(ragged, kernels_read_rows_of_structs) {
    typedef struct Edge {
        int32_t from, to;
    } Edge;
    const nd_type *edge = ND_STRUCT(Edge, ND_MEMBER(from, nd_i32), ND_MEMBER(to, nd_i32));
    nd_ragged divisors = keep_ragged(nd_emit(
        kernel_of("void k(nd::index<1> i, nd::emitter<Edge> &emit) {"
                  "  for (int n = 1; n < i[0]; n++) if (i[0] % n == 0) emit({int(i[0]), n}); }"),
        edge, ND_EXTENT(7)));
    nd_array sums = field(nd_i32, ND_EXTENT(7));
    OK(nd_for_each(kernel_of("void k(nd::index<1> i, auto sums, auto edges, auto offsets) {"
                             "  auto own = nd::row(edges, offsets, i[0]); for (int n = 0; n < "
                             "own.size(); n++) sums[i] += own(n).to; }"),
                   sums.extent, sums, divisors.values, divisors.offsets));
    HOLDS(sums, int32_t, 0, 0, 1, 1, 3, 1, 6);
    OK(nd_reduce_rows(sums, ND_ARGMAX, nd_member(divisors.values, "to"), divisors.offsets));
    HOLDS(sums, int32_t, -1, -1, 0, 0, 1, 0, 2);
}

Test(ragged, rows_of_any_length_are_reduced) {
    nd_kernel repeat = kernel_of(repeat_source);
    for (int64_t longest = 3; longest < 10000; longest *= 7) {
        nd_array counts = field(nd_i32, ND_EXTENT(3, 1 + 3000 / longest)),
                 wanted = field(nd_i64, counts.extent);
        nd_view sums = scrambled(nd_i64, counts.extent, NULL);
        OK(nd_random_integers(counts, &(nd_rng){1, 0}, 0, longest));
        nd_ragged rows = keep_ragged(nd_emit(repeat, nd_i32, counts.extent, counts, 1));
        OK(nd_reduce_rows(sums, ND_SUM, rows.values, rows.offsets));
        OK(nd_eval(wanted, "a * (a + 1) / 2", counts));
        HOLDS_BYTES(sums, contents(wanted), 8 * nd_size(sums));
    }
}

Test(ragged, mistakes_are_reported) {
    nd_array a = counting(ND_EXTENT(3)),
             offsets = array_of(nd_i32, ND_EXTENT(4), (int32_t[]){0, 3, 3, 4});
    FAILS(nd_emit(kernel_of("void k(auto i, auto emit, auto v) { v[i] = 1; }"), nd_f32, a.extent, a)
              .status,
          ND_ERR_COMPILE, "k(index<1>, emitter<f32>, view<const i32, 1>)");
    FAILS(nd_emit(kernel_of(repeat_source), nd_i32, a.extent, a, 0.5).values.status, ND_ERR_COMPILE,
          "argument 2 is floating");
    FAILS(nd_reduce_rows(a, ND_SUM, a, a), ND_ERR_EXTENT, "one offset more");
    nd_status status = nd_reduce_rows(a, ND_SUM, a, offsets);
    FAILS(status ? status : nd_wait(ND_DEFAULT_QUEUE), ND_ERR_BOUNDS, "row 2");
    HOLDS(a, int32_t, 3, 0, 2);

    nd_ragged unsteady =
        nd_emit(kernel_of("void k(auto, auto emit) { emit(1); if (emit.row) emit(2); }"), nd_i32,
                ND_EXTENT(1));
    FAILS(unsteady.status ? unsteady.status : nd_wait(ND_DEFAULT_QUEUE), ND_ERR_BOUNDS,
          "gave 2 elements");
    OK(nd_ragged_free(unsteady));
}
