/* What the library costs in host memory. */
#include "allocations.h"
#include "support.h"

#include <malloc.h>

static void require_plain_malloc(void) {
    if (!watch_allocations()) cr_skip_test("the sanitizer replaces malloc");
}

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

Test(footprint, an_array_costs_its_bytes_and_a_small_constant) {
    field_in(ND_HOST, nd_u8, ND_SCALAR);
    for (int64_t bytes = 1; bytes < 1 << 26; bytes = bytes * 40 + 1) {
        struct mallinfo2 before = mallinfo2();
        field_in(ND_HOST, nd_u8, ND_EXTENT(bytes));
        struct mallinfo2 after = mallinfo2();
        cr_assert_leq(after.uordblks + after.hblkhd - before.uordblks - before.hblkhd,
                      (size_t)bytes + (bytes < 100000 ? 2048 : 12288));
    }
}
