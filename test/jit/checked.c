#include "scenario.h"

#include <signal.h>

SUITE(checked);

static nd_kernel checked(const char *source) {
    return keep_kernel(nd_kernel_from_file(write_temporary("stray.cu", source), "k",
                                           &(nd_kernel_options){.checked = true}));
}

/* A GPU reports at the next wait. */
static nd_status after_wait(nd_status status) {
    return status ? status : nd_wait(ND_DEFAULT_QUEUE);
}

Test(checked, a_stray_access_is_skipped_and_named) {
    nd_kernel shift = checked("void k(nd::index<2> i, auto to, auto from, int by) {\n"
                              "  auto x = from[i];\n"
                              "  to(i[0], i[1] + by) = x + 10;\n}");
    nd_array whole = counting(ND_EXTENT(1, 4)), from = counting(ND_EXTENT(1, 3));
    nd_view to = nd_section(whole, ND_INDEX(0, 0), from.extent);
    FAILS(after_wait(nd_for_each(shift, from.extent, to, from, 1)), ND_ERR_BOUNDS,
          "stray.cu:3: index (0, 3) is outside extent (1, 3), at domain index (0, 2)");
    HOLDS(whole, int32_t, 0, 10, 11, 3);
    FAILS(after_wait(nd_for_each(shift, from.extent, to, from, -1)), ND_ERR_BOUNDS,
          "index (0, -1)");
    OK(after_wait(nd_for_each(shift, from.extent, to, from, 0)));
    HOLDS(whole, int32_t, 10, 11, 12, 3);
}

Test(checked, every_way_into_a_view_is_watched) {
    nd_kernel kernel =
        checked("int helper(nd::view<const int, 1> v) { return v[3]; }\n"
                "void k(nd::index<0>, nd::view<int, 2> v, auto offsets, auto out, int way) {\n"
                "  if (way == 3) out() = v[{2, 0}];\n"
                "  if (way == 4) out() = v[nd::vec<int, 2>{0, -7}];\n"
                "  if (way == 5) out() = v.section({0, 0}, {1, 2})(0, 2);\n"
                "  if (way == 6) out() = v.section({1, 1}, {1, 3})(0, 0);\n"
                "  if (way == 7) out() = v.project(0, 2).project(0, 0)();\n"
                "  if (way == 8) out() = v.view_as(6)(INT64_MAX);\n"
                "  if (way == 9) out() = nd::atomic_add(&v(5, 5), 1);\n"
                "  if (way == 10) out() = nd::row(v.project(0, 0), offsets, 1).size();\n"
                "  if (way == 1) out() = helper(v.project(0, 1));\n"
                "  if (way == 2) out() = v.section({1, 1}, {1, 2})(0, 1) + v({1, 0}) + "
                "v.project(1, 2)[1];\n}");
    nd_array whole = counting(ND_EXTENT(2, 3)), out = field(nd_i32, ND_SCALAR),
             offsets = counting(ND_EXTENT(2));
    for (int way = 1; way <= 10; way++) {
        char place[32];
        sprintf(place, "stray.cu:%d:", way);
        OK(nd_fill(out, 99));
        FAILS(after_wait(nd_for_each(kernel, ND_SCALAR, whole, offsets, out, way)),
              way == 2 ? ND_OK : ND_ERR_BOUNDS, way == 2 ? "" : place);
        HOLDS(out, int32_t, way == 2 ? 13 : 0);
    }
    HOLDS(whole, int32_t, 0, 1, 2, 3, 4, 5);
}

Test(checked, the_variable_checks_every_kernel_and_poisons) {
    setenv("NDCUDA_CHECK", "1", 1);
    nd_array a = keep(nd_allocate(nd_i32, ND_EXTENT(2), &(nd_options){.uninitialized = true}));
    HOLDS(a, int32_t, -1, -1);
    nd_status status = after_wait(
        nd_for_each(kernel_of("void k(auto i, auto v) { v[i] = i[0]; }"), ND_EXTENT(100000), a));
    FAILS(status, ND_ERR_BOUNDS, "<source>:1:");
    long long index = 0, place = 1;
    sscanf(strstr(nd_last_error(), "index"),
           "index (%lld) is outside extent (2), at domain index (%lld)", &index, &place);
    cr_assert_eq(index, place, "%s", nd_last_error());
    HOLDS(a, int32_t, 0, 1);
    FAILS(nd_emit(kernel_of("void k(auto i, auto emit, auto v) { if (v[i]) emit(1); }"), nd_i32,
                  ND_EXTENT(3), a)
              .status,
          ND_ERR_BOUNDS, "index (2)");
}

Test(checked, it_costs_nothing_when_off) {
    nd_array a = field(nd_i32, ND_EXTENT(2));
    for (int on = 0; on < 2; on++) {
        nd_kernel kernel = keep_kernel(nd_kernel_from_source(
            "void k(auto i, auto v) { v[i] = 1; }", "k", &(nd_kernel_options){.checked = on}));
        FAILS(nd_kernel_describe(kernel, &(nd_kernel_info){0}), ND_ERR_ARGUMENT,
              "until it is launched");
        OK(nd_for_each(kernel, a.extent, a));
        char *source = nd_kernel_source(kernel), *assembly = nd_kernel_assembly(kernel);
        cr_assert(strstr(source, "v[i] = 1;") &&
                  strstr(assembly, on_gpu() ? ".entry nd_kernel_k" : "nd_kernel_k:"));
        cr_assert_eq(strstr(assembly, "access_mode6report") != NULL, on);
        free(source);
        free(assembly);
    }
}

Test(checked, a_kernel_that_ran_on_the_cpu_can_be_compiled_for_a_gpu) {
    nd_array a = field_in(ND_HOST, nd_i32, ND_EXTENT(1));
    nd_kernel good = kernel_of("void k(auto i, auto v) { v[i] = 1; }"),
              bad = kernel_of("#include <sys/types.h>\nvoid k(auto, auto) {}");
    OK(nd_for_each(good, a.extent, a));
    OK(nd_for_each(bad, a.extent, a));
    FAILS(nd_kernel_ptx(good, 0) ? ND_OK : nd_last_status(), ND_ERR_ARGUMENT, "capability");
    require_part("cuda");
    char *ptx = nd_kernel_ptx(good, 80);
    cr_assert(ptx && strstr(ptx, ".target sm_80") && strstr(ptx, ".entry nd_kernel_k"));
    free(ptx);
    FAILS(nd_kernel_ptx(good, 20) ? ND_OK : nd_last_status(), ND_ERR_UNSUPPORTED, "too old");
    FAILS(nd_kernel_ptx(bad, 90) ? ND_OK : nd_last_status(), ND_ERR_COMPILE,
          "does not compile for a GPU");
}

static volatile sig_atomic_t signals;

static void count_signal(int number) { signals += number == SIGFPE; }

Test(checked, a_division_that_would_trap_is_named_and_no_signal_is_raised) {
    signal(SIGFPE, count_signal);
    nd_kernel kernel = checked("void k(nd::index<2> i, auto to, auto by, int way) {\n"
                               "  if (way == 2) to[i] = 12 / by[i];\n"
                               "  if (way == 3) to[i] = 12UL % by[i];\n"
                               "  if (way == 4) to[i] = (INT32_MIN + way - 4) / (by[i] - 1);\n"
                               "  if (way == 5) to[i] = by[i] + INT32_MAX != 0;\n}");
    nd_array to = field(nd_i32, ND_EXTENT(2, 1000)), by = field(nd_i32, to.extent);
    OK(nd_fill(by, 5));
    OK(nd_set(by, ND_INDEX(1, 998), &(int32_t){0}, 4));
    static const char *const faults[] = {
        "stray.cu:2: an integer division by zero, at domain index (1, 998)",
        "stray.cu:3: an integer division by zero, at domain index (1, 998)",
        "stray.cu:4: an integer division of the least value by -1, at domain index (1, 998)"};
    for (int way = 2; way <= 4; way++) {
        OK(nd_fill(to, 99));
        FAILS(after_wait(nd_for_each(kernel, to.extent, to, by, way)),
              on_gpu() ? ND_OK : ND_ERR_BOUNDS, on_gpu() ? "" : faults[way - 2]);
        const int32_t *got = contents(to);
        cr_assert(got[1999] == (way == 4 ? INT32_MIN / 4 : 2) && (on_gpu() || got[1998] == 99));
    }
    OK(after_wait(nd_for_each(kernel, to.extent, to, by, 5)));

    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    OK(nd_for_each(kernel, to.extent, to, by, 2));
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    FAILS(after_wait(nd_replay(recording)), on_gpu() ? ND_OK : ND_ERR_BOUNDS,
          on_gpu() ? "" : faults[0]);
    OK(nd_recording_free(recording));
    cr_assert(signals == 0 && raise(SIGFPE) == 0 && signals == 1);
}

STEP(launch_checked) {
    const nd_kernel_options options = {
        .defines = (const char *[]){"UNUSED=1", NULL},
        .include_dirs = (const char *[]){"/usr", NULL},
        .types =
            (const nd_type *[]){nd_struct("Unused", 4, &(nd_member_info){"a", nd_i32, 0, 0}, 1),
                                NULL},
        .checked = true};
    const nd_kernel kernel = nd_kernel_from_source(ADD_KERNEL, "k", &options);
    return freeing_kernel(kernel, nd_for_each(kernel, s->x.extent, s->x, nd_const(s->y)));
}

Test(checked, a_literal_zero_is_a_position) {
    nd_kernel kernel = checked("void k(nd::index<0>, auto out, auto v) {\n"
                               "  out[0] = v[{0, 2}], out(1) = v[{}], out[{2}] = v(0, 1);\n"
                               "  out(3) = v.section({0, 1}, {2, 2})[{1, 0}] + out(0);\n}");
    nd_array out = field(nd_i32, ND_EXTENT(4));
    OK(after_wait(nd_for_each(kernel, ND_SCALAR, out, counting(ND_EXTENT(2, 3)))));
    HOLDS(out, int32_t, 2, 0, 1, 6);
}
