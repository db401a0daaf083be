/* Kernels whose indices take different paths, in rows that are long enough for the CPU's vectors,
 * and enough of them for two workers. */
#include "gradients.h"

SUITE(gradients_of_branches);

#define KERNEL(function) kernel_in(BESIDE("branches.cu"), function, real)

enum { ROWS = 8, COLUMNS = 301 };

static void run_upwind(const nd_type *real, nd_view u) {
    const nd_array out = given(real, u.extent);
    OK(nd_for_each(KERNEL("upwind"), ND_EXTENT(ROWS - 1, COLUMNS - 2), out, nd_const(u),
                   nd_const(given(real, u.extent))));
    gives(out);
}

static void packed(const nd_type *real) { run_upwind(real, given(real, ND_EXTENT(ROWS, COLUMNS))); }

static void backwards_in_steps(const nd_type *real) {
    run_upwind(real, nd_flip(nd_project(given(real, ND_EXTENT(ROWS, COLUMNS, 2)), 2, 1), 1));
}

Test(gradients_of_branches, reach_what_each_index_read) {
    check_in_both_precisions(packed);
    check_gradient(backwards_in_steps);
}

static void again(const nd_type *real) {
    const nd_array out = given(real, ND_EXTENT(ROWS, COLUMNS));
    OK(nd_for_each(KERNEL("again"), out.extent, out, nd_const(given(real, out.extent)), 0));
    gives(out);
}

Test(gradients_of_branches, go_to_the_last_store_and_the_sums_after_it) { check_gradient(again); }

static void late(const nd_type *real) {
    const nd_array out = given(real, ND_EXTENT(ROWS, COLUMNS)), shared = given(real, ND_SCALAR);
    OK(nd_for_each(KERNEL("late"), out.extent, out, shared, nd_const(given(real, out.extent))));
    gives(out), gives(shared);
}

Test(gradients_of_branches, are_whole_when_an_index_needs_a_trail_after_a_store) {
    check_gradient(late);
}

static void skipping(const nd_type *real) {
    const nd_array out = given(real, ND_EXTENT(ROWS, COLUMNS));
    OK(nd_for_each(KERNEL("skipping"), out.extent, out, nd_const(given(real, out.extent))));
    gives(out);
}

Test(gradients_of_branches, are_whole_when_skipped_reads_take_lanes) { check_gradient(skipping); }

static void on_vectors(const nd_type *real, nd_kernel kernel) {
    const nd_array out = given(nd_vector(real, 3), ND_EXTENT(2, 101));
    OK(nd_for_each(kernel, out.extent, out, nd_const(given(out.type, out.extent))));
    gives(out);
}

static void chosen(const nd_type *real) { on_vectors(real, KERNEL("chosen")); }
static void bound(const nd_type *real) { on_vectors(real, KERNEL("bound")); }
static void entries(const nd_type *real) { on_vectors(real, KERNEL("entries")); }
static void loops(const nd_type *real) { on_vectors(real, KERNEL("loops")); }
static void either(const nd_type *real) { on_vectors(real, KERNEL("either")); }
static void passed(const nd_type *real) { on_vectors(real, KERNEL("passed")); }

Test(gradients_of_branches, follow_subscripts_that_only_the_launch_knows) {
    check_gradient(chosen);
}

Test(gradients_of_branches, follow_entries_and_rows_that_only_the_launch_knows) {
    check_gradient(entries);
}

Test(gradients_of_branches, follow_short_loops_however_they_end) { check_gradient(loops); }

Test(gradients_of_branches, reach_the_variable_that_a_test_chose) { check_gradient(either); }

Test(gradients_of_branches, see_writes_past_a_reference_to_such_a_subscript) {
    check_gradient(bound);
    check_gradient(passed);
}
