/* A kernel's `at` and `sample`, against NumPy and SciPy. */
#include "support.h"

SUITE(edges);

#define MODES "modes = ['constant', 'edge', 'wrap', 'symmetric']\n"

static const char look_up[] =
    "void k(nd::index<1> i, auto out, auto u, auto at, int first, int second) {\n"
    "    out[i] = u.at(at[i], first, second); }";

Test(edges, at_is_right_for_any_index_and_any_two_rules) {
    enum { COUNT = 300 };
    static const int64_t far[] = {
        INT64_MIN,        INT64_MIN + 1,          INT64_MAX, INT64_MAX - 1, INT32_MIN,
        INT64_C(1) << 32, (INT64_C(1) << 32) + 1, -1000003};
    int64_t at[COUNT][2];
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 2; k++)
            at[i][k] = random_in(0, 5) ? random_in(-25, 30) : far[random_in(0, 7)];
    const nd_array places = array_of(nd_vector(nd_i64, 2), ND_EXTENT(COUNT), at),
                   out = field(nd_i32, ND_EXTENT(4, 4, COUNT));
    const nd_kernel kernel = kernel_of(look_up);
    const nd_view views[] = {
        nd_flip(nd_slice(counting(ND_EXTENT(6, 7)), 0, 1, 5, 1), 0),
        nd_section(counting(ND_EXTENT(2, 2)), ND_INDEX(1, 1), ND_EXTENT(1, 1))};
    for (int v = 0; v < 2; v++) {
        for (int rules = 0; rules < 16; rules++)
            OK(nd_for_each(kernel, places.extent,
                           nd_project(nd_project(out, 0, rules / 4), 0, rules % 4), views[v],
                           places, rules / 4, rules % 4));
        for_oracle("at", out, views[v], places);
    }
    numpy(
        MODES
        "for out, u, places in cases('at', 2):\n"
        "  for rules in np.ndindex(4, 4):\n"
        "    wide = u\n"
        "    for axis in 0, 1:\n"
        "      wide = np.pad(wide, [(70 * (k == axis),) * 2 for k in (0, 1)], modes[rules[axis]])\n"
        "    def near(i, rule): return 70 + (int(i) % 70 if rule > 1 else np.clip(i, -9, 9))\n"
        "    wanted = [wide[near(y, rules[0]), near(x, rules[1])] for y, x in places]\n"
        "    assert (out[rules] == wanted).all(), rules");

    OK(nd_fill(out, 9));
    for (int rule = 0; rule < 5; rule++) {
        const nd_view row =
            nd_slice(nd_view_as(out, ND_EXTENT(ND_REST)), 0, 2 * (int64_t)rule, 2, 1);
        OK(nd_for_each(kernel, row.extent, row,
                       rule < 4 ? nd_slice(views[0], 1, 0, 0, 1) : views[0],
                       array_of(places.type, ND_EXTENT(2), (int64_t[]){-1, 0, 5, 9}), rule, rule));
        HOLDS(row, int32_t, 0, 0);
    }
}

/* A large launch knows where its index is, and the CPU takes the ends of each row apart. */
Test(edges, stencils_match_a_padded_copy) {
    const nd_kernel kernel = kernel_of(
        "const int dy[7] = {0, -1, 4, 0, -4, 5, 2}, dx[7] = {1, 0, -4, 4, -1, -5, 40};\n"
        "void k(nd::index<2> i, auto out, auto u, auto small, int first, int second) {\n"
        "    int y = i[0], x = i[1], total = small.at(i, ND_EDGE_WRAP);\n"
        "    for (int k = 0; k < 7; k++) total = 3 * total + u.at({y + dy[k], x + dx[k], k - 2}, "
        "first, second, ND_EDGE_CLAMP);\n"
        "    out[i] = total + u.project(2, 0).section({1, 1}).at(i - 1, ND_EDGE_ZERO); }");
    static const int64_t shapes[][2] = {{37, 41}, {4, 300}, {300, 4}, {150, 9}, {1, 1100}, {5, 6}};
    for (int s = 0; s < 6; s++)
        for (int rules = s % 2; rules < 16; rules += 5) {
            const int64_t rows = shapes[s][0], columns = shapes[s][1];
            const nd_view u = counting(ND_EXTENT(rows + (rules > 8), columns + (rules > 8), 3)),
                          small = counting(ND_EXTENT(2, 3)),
                          out = s == 3 ? nd_transpose(field(nd_i32, ND_EXTENT(columns, rows)))
                                       : field(nd_i32, ND_EXTENT(rows, columns));
            OK(nd_for_each(kernel, out.extent, out, u, small, rules / 4, rules % 4));
            for_oracle("stencil", out, u,
                       array_of(nd_i32, ND_EXTENT(2), (int[]){rules / 4, rules % 4}));
        }
    numpy(
        MODES
        "for out, u, rules in cases('stencil', 21):\n"
        "  y, x = np.indices(out.shape)\n"
        "  wide = np.pad(u, [(50, 50), (0, 0), (0, 0)], modes[rules[0]])\n"
        "  wide = np.pad(wide, [(0, 0), (50, 50), (0, 0)], modes[rules[1]])\n"
        "  total = y % 2 * 3 + x % 3\n"
        "  for k, (dy, dx) in enumerate(zip([0, -1, 4, 0, -4, 5, 2], [1, 0, -4, 4, -1, -5, 40])):\n"
        "    total = 3 * total + wide[y + dy + 50, x + dx + 50, np.clip(k - 2, 0, 2)]\n"
        "  assert (out == total + u[y, x, 0] * (y > 0) * (x > 0)).all(), (out.shape, rules)");
}

Test(edges, sample_matches_scipy) {
    require_module("scipy");
    const nd_kernel kernel = kernel_of(
        "void k(auto i, auto out, auto u, auto at, int rule) { out[i] = u.sample(at[i], rule); }");
    const nd_extent extents[] = {ND_EXTENT(5), ND_EXTENT(4, 6), ND_EXTENT(3, 2, 4)};
    const nd_type *const types[] = {nd_f64, nd_u8, nd_f32};
    for (int e = 0; e < 3; e++) {
        const nd_array u = field(types[e], extents[e]),
                       at = field(nd_vector(e ? nd_f32 : nd_f64, e + 1), ND_EXTENT(500)),
                       out = field(nd_f64, ND_EXTENT(4, 500));
        OK(nd_eval(u, "a * a % 251", counting(u.extent)));
        OK(nd_random_uniform(at, &(nd_rng){3, 0}, -9, 12));
        OK(nd_random_uniform(nd_slice(at, 0, 0, 200, 1), &(nd_rng){4, 0}, -1, 4));
        for (int rule = 0; rule < 4; rule++)
            OK(nd_for_each(kernel, at.extent, nd_project(out, 0, rule), u, at, rule));
        for_oracle("sample", out, u, at);
    }
    numpy(
        "from scipy.ndimage import map_coordinates\n"
        "for out, u, at in cases('sample', 3):\n"
        "  for got, mode in zip(out, ['grid-constant', 'nearest', 'grid-wrap', 'reflect']):\n"
        "    wanted = map_coordinates(u.astype(float), at.T, order=1, mode=mode)\n"
        "    assert np.allclose(got, wanted, 0, 1e-12 if u.ndim == 1 else 3e-4), (u.shape, mode)");
}

Test(edges, sample_is_safe_and_exact_at_the_extremes) {
    check_in_kernel(
        "float cells[6] = {3, 0.1f, 0.1f, INFINITY, 7, 8};\n"
        "const nd::view<float, 1> u({(char *)cells, 6, 4, {}});\n"
        "const float nan = NAN * one, inf = INFINITY * one;\n"
        "for (int rule = 0; rule < 4; rule++) {\n"
        "    REQUIRE(isnan(u.sample(nan, rule)) && u.sample(2 * one, rule) == 0.1f);\n"
        "    REQUIRE(u.sample(1.37f * one, rule) == 0.1f && u.sample(3.5f * one, rule) == inf);\n"
        "    REQUIRE(u.section(6).sample(one, rule) == 0);\n"
        "}\n"
        "REQUIRE(u.sample(inf, ND_EDGE_CLAMP) == 8 && u.sample(-1e30 * one, ND_EDGE_CLAMP) == 3);\n"
        "REQUIRE(u.sample(-inf, ND_EDGE_ZERO) == 0 && isnan(u.sample(inf, ND_EDGE_WRAP)));\n"
        /* 2^100 is 4 more than a multiple of 12, and 2^41 is 8 more. */
        "REQUIRE(u.sample(0x1p100f * one, ND_EDGE_WRAP) == 7 && u.sample(-0x1p100 * one, "
        "ND_EDGE_WRAP) == 0.1f);\n"
        "REQUIRE(u.sample(-0x1p100f * one, ND_EDGE_SYMMETRIC) == inf);\n"
        "REQUIRE(u.sample(0x1p41 * one + 2.25, ND_EDGE_WRAP) == 7.25);\n"
        "const auto pairs = u.section(4).reinterpret_as<nd::vec<float, 2>>();\n"
        "REQUIRE(pairs.sample(0.5f * one, ND_EDGE_ZERO) == nd::vec{3.5f, 4.f});\n"
        "const auto waves = u.section(4).reinterpret_as<nd::complex<float>>();\n"
        "REQUIRE(waves.sample(-0.5f * one, ND_EDGE_ZERO).im == 4);\n"
        "nd::mat<float, 2, 2> m{1, 2, 3, 4};\n"
        "const nd::view<decltype(m), 1> matrices({(char *)&m, 1, 16, {}});\n"
        "REQUIRE(matrices.sample(0.5f * one, ND_EDGE_ZERO)(1, 1) == 2);\n"
        "nd::f16 halves[2] = {1, 2};\n"
        "REQUIRE(nd::view<nd::f16, 1>({(char *)halves, 2, 2, {}}).sample(0.25f * one, "
        "ND_EDGE_WRAP) == 1.25f);");
}

Test(edges, a_wrong_number_of_rules_is_explained) {
    const nd_array u = field(nd_f32, ND_EXTENT(2, 2, 2));
    FAILS(nd_for_each(kernel_of("void k(auto i, auto u) { u.at(i, ND_EDGE_WRAP, ND_EDGE_ZERO); }"),
                      u.extent, u),
          ND_ERR_COMPILE, "give one edge rule, or one for each axis");
}

/* Only a kernel that calls it pays for the second loop. */
Test(edges, at_is_found_through_helpers_macros_and_headers) {
    write_temporary("help.h", "#define EAST(u, i) \\\n u.at(i + 1, ND_EDGE_WRAP)\n"
                              "namespace own { template <class T = int> auto east(auto u, auto i) "
                              "{ return EAST(u, i); } }\n");
    const char *path = write_temporary(
        "k.cu", "#include \"help.h\"\nvoid plain(auto i, auto to, auto u) { to[i] = u[i]; }\n"
                "void shifted(auto i, auto to, auto u) { to[i] = own::east(u, i); }\n");
    const nd_array u = counting(ND_EXTENT(2000)), to = field(nd_i32, u.extent);
    for (int shifts = 0; shifts < 2; shifts++) {
        const nd_kernel kernel =
            keep_kernel(nd_kernel_from_file(path, shifts ? "shifted" : "plain", NULL));
        OK(nd_for_each(kernel, u.extent, to, u));
        HOLDS(nd_slice(to, 0, 1998, 2, 1), int32_t, 1998 + shifts, shifts ? 0 : 1999);
        char *source = nd_kernel_source(kernel);
        cr_assert_eq(strstr(source, "ND_VICINITY") != NULL, shifts);
        free(source);
    }
}
