/* Planar fields, and a last axis as a vector. */
#include "scenario.h"

SUITE(components);

Test(components, a_planar_array_is_its_planes_one_after_another) {
    const nd_array planar = keep(nd_allocate_planar(nd_i32, 2, ND_EXTENT(2, 3), NULL));
    HAS_EXTENT(planar, ND_EXTENT(2, 3, 2));
    HOLDS(nd_project(planar, 0, 1), int32_t, 0, 0, 0, 0, 0, 0);
    OK(nd_copy(planar, counting(planar.extent)));
    HOLDS(nd_reinterpret_as(nd_permute(planar, ND_INDEX(2, 0, 1)), nd_i32), int32_t, 0, 2, 4, 6, 8,
          10, 1, 3, 5, 7, 9, 11);
    cr_assert(nd_is_contiguous(keep(nd_clone(planar))) && !nd_is_contiguous(planar));
    cr_assert_eq(nd_owner(nd_flip(planar, 0)).stride[2], 24);
    OK(nd_save(temporary("a.npy"), planar));
    HOLDS_BYTES(keep(nd_load(temporary("a.npy"), NULL)), contents(counting(planar.extent)), 48);

    cr_assert(nd_host_data(
        keep(nd_allocate_planar(nd_u8, 3, ND_SCALAR, &(nd_options){.memory = ND_HOST}))));
    cr_assert_eq(nd_size(keep(nd_allocate_planar(nd_u8, 3, ND_EXTENT(0, 2), NULL))), 0);
    FAILS(nd_allocate_planar(nd_u8, -1, ND_EXTENT(2), NULL).status, ND_ERR_EXTENT, "-1 planes");
    FAILS(nd_allocate_planar(nd_u8, 2, ND_EXTENT(1, 1, 1, 1, 1, 1, 1, 1), NULL).status,
          ND_ERR_EXTENT, "rank 7 at most");
    FAILS(nd_allocate_planar(nd_f64, INT32_MAX, ND_EXTENT(INT64_C(1) << 50), NULL).status,
          ND_ERR_EXTENT, "");
}

Test(components, one_kernel_gives_one_result_on_each_layout) {
    const nd_kernel kernel =
        kernel_of("void k(nd::index<2> i, auto to, auto from) {\n"
                  "    auto v = nd::load_components<4>(from, i);\n"
                  "    for (int k = 0; k < from.extent(2); k++) v.x += from(i[0], i[1], k);\n"
                  "    nd::store_components(to, i, v * nd::vec{1, 2, 3, 4}); }");
    enum { ROWS_HERE = 31, COLUMNS_HERE = 43, COUNT = 4 * ROWS_HERE * COLUMNS_HERE };
    int32_t *wanted = keep_memory(COUNT * sizeof *wanted);
    for (int i = 0; i < COUNT; i++) wanted[i] = i % 4 ? i * (i % 4 + 1) : 5 * i + 6;
    const nd_extent cells = ND_EXTENT(ROWS_HERE, COLUMNS_HERE),
                    all = ND_EXTENT(ROWS_HERE, COLUMNS_HERE, 4);
    for (int layout = 0; layout < 4; layout++) {
        nd_view both[2];
        for (int k = 0; k < 2; k++)
            both[k] =
                layout == 0   ? keep(nd_allocate_planar(nd_i32, 4, cells, NULL))
                : layout == 1 ? field(nd_i32, all)
                : layout == 2
                    ? nd_view_as(nd_slice(field(nd_i32, ND_EXTENT(COUNT + 1)), 0, 1, COUNT, 1), all)
                    : nd_slice(field(nd_i32, ND_EXTENT(ROWS_HERE, COLUMNS_HERE, 5)), 2, 0, 4, 1);
        OK(nd_copy(both[1], counting(all)));
        OK(nd_for_each(kernel, cells, both[0], both[1]));
        HOLDS_BYTES(both[0], wanted, COUNT * sizeof *wanted);
    }
}

Test(components, a_users_own_names_are_not_captured) {
    const nd_array out = field(nd_i32, ND_EXTENT(1));
    OK(nd_for_each(
        kernel_of(
            "struct point_grid { int n; }; struct neighbor {};\n"
            "template <int N> int load_components(auto, auto) { return N; }\n"
            "void store_components(auto to, auto i, auto v) { to[i] = v; }\n"
            "void k(auto i, auto out) { store_components(out, i, load_components<7>(out, i)); }"),
        out.extent, out));
    HOLDS(out, int32_t, 7);
}

Test(components, random_vectors_are_so_many_draws_in_order) {
    check_in_kernel(
        "nd::rng a(5, one), b = a;\n"
        "const auto v = a.uniform<nd::vec<float, 3>>();\n"
        "for (int k = 0; k < 3; k++) REQUIRE(v[k] == b.uniform());\n"
        "const auto w = a.normal<nd::vec<double, 5>>();\n"
        "for (int k = 0; k < 5; k++) REQUIRE(w[k] == b.normal<double>());\n"
        "const auto m = a.uniform<nd::mat<nd::f16, 2, 3>>();\n"
        "for (int k = 0; k < 6; k++) REQUIRE(m(k / 3, k % 3) == b.uniform<nd::f16>());\n"
        "REQUIRE(a.bits() == b.bits() && v.x != v.y);");
}

STEP(planar) {
    return copy_and_free(s->y, nd_allocate_planar(nd_f32, COLUMNS, ND_EXTENT(ROWS), NULL));
}
