/* What the GPU's memory system is asked to do, as the simulator counts it. */
#include "cuda/trace.h"

TestSuite(traffic, .init = start_trace, .fini = clean_up, .timeout = 300);

/* Checks the work since the last look at the trace, and returns its bytes for each warp's store. */
static double check_coalesced(bool loads) {
    const char *trace = take_trace();
    if (loads) cr_assert_geq(efficiency_in(trace, "load"), 0.9, "%s", trace);
    cr_assert_geq(efficiency_in(trace, "store"), 0.9, "%s", trace);
    cr_assert_eq(total_in(trace, "local_bytes") + total_in(trace, "integer_divisions"), 0, "%s",
                 trace);
    return total_in(trace, "store_bytes") / total_in(trace, "store_requests");
}

static double check_copy(nd_view from) {
    nd_array to = field(from.type, from.extent);
    take_trace();
    OK(nd_copy(to, from));
    return check_coalesced(true);
}

Test(traffic, contiguous_and_section_copies_and_fills_use_16_byte_words) {
    nd_array a = field(nd_f32, ND_EXTENT(100, 512));
    nd_view section = nd_section(a, ND_INDEX(3, 8), ND_EXTENT(90, 256));
    cr_assert_eq(check_copy(a), 512);
    cr_assert_eq(check_copy(section), 512);
    cr_assert_gt(check_copy(nd_view_as(a, ND_EXTENT(50001))), 480);
    OK(nd_fill(section, 1.5f));
    cr_assert_eq(check_coalesced(false), 512);
    check_copy(nd_flip(a, 1));
}

Test(traffic, transposes_and_permutations_are_coalesced) {
    const nd_type *types[] = {
        nd_u8, nd_u16, nd_f32, nd_f64, nd_c128, nd_vector(nd_f32, 3), nd_vector(nd_u8, 3)};
    for (int t = 0; t < 7; t++) {
        double store_bytes = check_copy(nd_transpose(field(types[t], ND_EXTENT(256, 384))));
        if (t < 5) cr_assert_eq(store_bytes, 512);
        check_copy(nd_transpose(field(types[t], ND_EXTENT(160, 96))));
        check_copy(nd_permute(field(types[t], ND_EXTENT(64, 96, 3)), ND_INDEX(2, 0, 1)));
        check_copy(nd_permute(field(types[t], ND_EXTENT(3, 64, 96)), ND_INDEX(1, 2, 0)));
        check_copy(nd_transpose(field(types[t], ND_EXTENT(8, 4, 8, 4, 8, 4))));
    }
}

Test(traffic, kernels_are_coalesced_at_any_rank_and_order_of_axes) {
    nd_kernel twice = kernel_of("void k(auto i, auto to, auto from) { to[i] = from[i] * 2; }");
    const nd_extent extents[] = {ND_EXTENT(100000), ND_EXTENT(4096, 3), ND_EXTENT(200, 256),
                                 ND_EXTENT(5, 6, 7, 32)};
    for (int e = 0; e < 4; e++) {
        nd_array to = field(nd_f32, extents[e]), from = field(nd_f32, extents[e]);
        take_trace();
        OK(nd_for_each(twice, to.extent, to, from));
        check_coalesced(true);
        if (to.extent.rank == 2)
            OK(nd_for_each(twice, nd_transpose(to).extent, nd_transpose(to), nd_transpose(from)));
        if (to.extent.rank == 2) check_coalesced(true);
    }
    nd_array to = keep(nd_vector_field(nd_f32, 4, ND_EXTENT(1024))),
             from = field(to.type, to.extent);
    take_trace();
    OK(nd_for_each(twice, to.extent, to, from));
    cr_assert_eq(check_coalesced(true), 512);
}

Test(traffic, queues_wait_for_each_other_only_on_a_conflict) {
    nd_queue other = keep_queue(nd_queue_create(NULL));
    nd_array shared = field(nd_i32, ND_EXTENT(8, 8)), a = field(nd_i32, shared.extent),
             b = field(nd_i32, shared.extent);
    take_trace();
    for (int i = 0; i < 20; i++) OK(nd_copy(a, shared));
    OK(nd_copy(nd_on(b, other), shared));
    cr_assert_eq(count_in(take_trace(), "\"op\":\"event\""), 0);

    OK(nd_fill(nd_slice(a, 1, 0, 4, 2), 1));
    OK(nd_fill(nd_on(nd_slice(a, 1, 1, 4, 2), other), 2));
    cr_assert_eq(count_in(take_trace(), "\"op\":\"event\""), 0);

    OK(nd_fill(shared, 1));
    for (int i = 0; i < 20; i++) OK(nd_copy(nd_on(b, other), shared));
    cr_assert_eq(count_in(take_trace(), "\"op\":\"event\""), 1);
}

Test(traffic, work_on_the_second_gpu_makes_no_context_on_the_first) {
    require_gpus(2);
    OK(nd_fill(
        keep(nd_allocate(nd_i32, ND_EXTENT(4), &(nd_options){.queue = nd_default_queue("cuda:1")})),
        1));
    cr_assert_eq(count_in(take_trace(), "\"op\":\"context\""), 1);
}

/* The work since the last look read `input` once, give or take partial results, and read it well.
 */
static void check_read_once(nd_view input, int times) {
    const char *trace = take_trace();
    double bytes = times * (double)nd_size(input) * (double)nd_type_size(input.type);
    cr_assert_leq(total_in(trace, "load_bytes"), 1.1 * bytes, "%s", trace);
    cr_assert_geq(efficiency_in(trace, "load"), 0.9, "%s", trace);
    cr_assert_eq(total_in(trace, "local_bytes") + total_in(trace, "integer_divisions"), 0, "%s",
                 trace);
}

Test(traffic, eval_and_reductions_read_each_input_once) {
    for (int t = 0; t < 3; t++) {
        const nd_type *type = (const nd_type *[]){nd_u8, nd_f32, nd_f64}[t];
        nd_array a = field(type, ND_EXTENT(384, 512)), b = field(type, ND_EXTENT(512, 384)),
                 to = field(type, a.extent);
        const nd_array sums[] = {field(nd_f32, ND_SCALAR), field(nd_f32, ND_EXTENT(384, 1)),
                                 field(nd_f32, ND_EXTENT(1, 512))};
        take_trace();
        OK(nd_eval(to, "a + b", a, nd_transpose(b)));
        check_read_once(a, 2);
        for (int s = 0; s < 3; s++) {
            OK(nd_reduce(sums[s], ND_SUM, a));
            check_read_once(a, 1);
            OK(nd_reduce(sums[s], ND_MAX, nd_transpose(b)));
            check_read_once(a, 1);
        }
        OK(nd_reduce_eval(sums[0], ND_SUM, "a * b", a, to));
        check_read_once(a, 2);
    }
}

Test(traffic, operations_that_return_nothing_never_wait) {
    nd_array a = counting(ND_EXTENT(3000)), b = field(nd_i32, a.extent),
             count = field(nd_i32, ND_SCALAR);
    take_trace();
    OK(nd_random_integers(b, &(nd_rng){1, 0}, 0, 3000));
    OK(nd_sort_by_key(nd_view_as(b, ND_EXTENT(3, 1000)), nd_view_as(a, ND_EXTENT(3, 1000))));
    OK(nd_gather(a, a, b, 0));
    OK(nd_select_into(b, count, a, a));
    OK(nd_scan(a, ND_MAX, a, 0));
    OK(nd_histogram(b, a, 0, 3000));
    OK(nd_reduce(count, ND_SUM, b));
    const char *trace = take_trace();
    cr_assert_eq(count_in(trace, "\"op\":\"wait\""), 1, "%s", trace);
}
