/* What the library costs in host memory. */
#include "allocations.h"
#include "support.h"

#include <malloc.h>

TestSuite(footprint, .init = require_plain_malloc, .fini = clean_up, .timeout = 300);

Test(footprint, views_and_cached_launches_allocate_nothing) {
    nd_kernel add = kernel_of("void k(nd::index<1> i, auto v, int n) { v[i] += n; }");
    nd_array a = field_in(ND_HOST, nd_i32, ND_EXTENT(2, 2));
    OK(nd_for_each(add, ND_EXTENT(1), nd_project(nd_transpose(a), 0, 1), 0));
    size_t before = own_allocations;
    cr_assert_gt(before, 0);
    before = own_allocations;
    for (int i = 0; i < 100; i++)
        OK(nd_for_each(add, ND_EXTENT(1), nd_project(nd_transpose(a), 0, 1), 1));
    size_t after = own_allocations;
    cr_assert_eq(after, before);
    HOLDS(a, int32_t, 0, 100, 0, 0);
}

static size_t heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

Test(footprint, an_array_costs_its_bytes_and_a_small_constant) {
    field_in(ND_HOST, nd_u8, ND_SCALAR);
    for (int64_t bytes = 1; bytes < 1 << 26; bytes = bytes * 40 + 1) {
        const size_t before = heap_bytes();
        field_in(ND_HOST, nd_u8, ND_EXTENT(bytes));
        cr_assert_leq(heap_bytes() - before, (size_t)bytes + (bytes < 100000 ? 2048 : 12288));
    }
}

Test(footprint, stays_flat_over_many_rounds) {
    const nd_kernel add =
        kernel_of("void k(nd::index<1> i, auto total, auto v) { total() += v[i] + 1; }");
    const nd_array total = field(nd_i32, ND_SCALAR);
    const nd_queue other = keep_queue(nd_queue_create(NULL));
    const int rounds = getenv("CUDASIM") ? 5000 : 1000000;
    size_t bytes = 0;
    long blocks = 0;
    for (int round = 1; round <= rounds; round++) {
        const nd_array a = nd_field(nd_i32, ND_EXTENT(1 + round % 100));
        if (nd_for_each(add, ND_EXTENT(1), round % 2 ? total : nd_on(total, other), a) ||
            nd_free(a))
            cr_assert_fail("%s", nd_last_error());
        if (round != 1000 && round != rounds) continue;
        HOLDS(total, int32_t, round);
        OK(nd_trim());
        if (round == 1000) bytes = heap_bytes(), blocks = live_allocations;
    }
    cr_assert_eq(live_allocations, blocks);
    if (!on_gpu()) cr_assert_leq(heap_bytes(), bytes + 16384); /* A driver's heap is its own. */
}

/* The simulated GPU has too little memory for a megabyte a step. */
Test(footprint, the_steps_of_a_recording_share_their_scratch) {
    setenv("CUDASIM_MEMORY_MB", "64", 1);
    const nd_array a = field(nd_i32, ND_EXTENT(1 << 18)), b = field(nd_i32, a.extent);
    const size_t before = heap_bytes();
    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    for (int step = 0; step < 200; step++) {
        const nd_view most = nd_slice(a, 0, 200 - step, ND_REST, 1);
        OK(nd_copy(most, nd_flip(most, 0)));
        OK(nd_sort(b));
    }
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    OK(recording.status);
    if (!on_gpu()) cr_assert_lt(heap_bytes() - before, 8 << 20);
    OK(nd_recording_free(recording));
}
