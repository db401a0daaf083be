/* The language and library that kernels see. `one` is 1.0f, unknown at compile time. */
#include "support.h"

SUITE(dialect);

Test(dialect, has_the_common_c_and_cuda_names) {
    check_in_kernel(
        "using nd::detail::same;\n"
        "REQUIRE(abs(-0.5f * one) == 0.5f && abs(-3) == 3 && abs(-0.25) == 0.25 && abs(-(1L << "
        "40)) == 1L << 40);\n"
        "static_assert(same<decltype(sqrt(one)), float> && same<decltype(sqrt(4)), double>);\n"
        "static_assert(same<decltype(pow(one, 2)), float> && same<decltype(pow(one, 2.0)), "
        "double>);\n"
        "static_assert(same<decltype(min(1, one)), float> && same<decltype(max(1, 2L)), long>);\n"
        "static_assert(same<decltype(atan2(1, one)), float> && same<decltype(fmax(one, 0)), "
        "float>);\n"
        "REQUIRE(min(2, 1.5f * one) == 1.5f && max(int64_t(3), 2) == 3 && clamp(5 * one, 0, 2.5) "
        "== 2.5);\n"
        "REQUIRE(min(NAN, one) == 1 && max(one, NAN) == 1 && isnan(NAN * one) && isinf(INFINITY * "
        "one));\n"
        "REQUIRE(near(rsqrtf(4 * one), 0.5) && near(cos(M_PI), -1) && floorf(-one / 2) == -1 && "
        "pow(2, 10) == 1024);\n"
        "int3 p = make_int3(1, 2, 3); float4 q{one, 2, 3, 4};\n"
        "REQUIRE(p.z == 3 && q.w == 4 && alignof(float4) == 16 && sizeof(uchar3) == 3);\n"
        "REQUIRE(uint8_t(257 + int(one)) == 2 && std::sqrt(9 * one) == 3 && FLT_MAX * (2 * one) == "
        "INFINITY);\n"
        "if (one == 0) printf(\"%d\", 1);");
}

Test(dialect, standard_headers_and_annotations_are_accepted) {
    nd_array out = field(nd_f32, ND_SCALAR);
    OK(nd_for_each(
        kernel_of(
            "#include <stdint.h>\n#include <math.h>\n#include <cmath>\n#include <stdio.h>\n"
            "__device__ __forceinline__ float half(float x) { return std::fabs(x) / 2; }\n"
            "__host__ __device__ inline uint8_t three() { return 3; }\n"
            "const float table[] = {1, 2}; __constant__ int bias = 1;\n"
            "__device__ void k(nd::index<0>, auto v) { v() = half(-three()) + table[bias]; }"),
        ND_SCALAR, out));
    HOLDS(out, float, 3.5f);
}

Test(dialect, global_tables_may_hold_the_librarys_types) {
    nd_array out = field(nd_f32, ND_EXTENT(2));
    OK(nd_for_each(
        kernel_of("const nd::vec<float, 2> ways[] = {{1, 2.5f}, nd::vec<float, 2>(3)};\n"
                  "const nd::index<2> steps[] = {{0, 10}, {20, 30}};\n"
                  "const nd::mat<float, 2, 2> turn{100, 200, 300, 400}, by_rows{{0, 1}, {2, 3}};\n"
                  "const nd::complex<float> roots[] = {{0, 1000}, 5};\n"
                  "void k(nd::index<1> i, auto v) {\n"
                  "    v[i] = ways[i.x].y + steps[i.x].y + turn(i.x, 1) * by_rows[i.x].y + "
                  "roots[i.x].im;\n"
                  "}"),
        out.extent, out));
    HOLDS(out, float, 1212.5f, 1233);
}

Test(dialect, vectors) {
    check_in_kernel(
        "using V = nd::vec<float, 3>; using I = nd::vec<int, 3>;\n"
        "V a{one, 2, 3}, b(4, 5, 6), zero{};\n"
        "static_assert(sizeof(V) == 12 && nd::detail::same<decltype(a * 0.5), V>);\n"
        "REQUIRE(a + b == V{5, 7, 9} && 2 * a - 1 == V{1, 3, 5} && -a / 2 == V{-0.5, -1, -1.5} && "
        "a != zero);\n"
        "REQUIRE(dot(a, b) == 32 && cross(a, b) == V{-3, 6, -3} && norm(V{3, 4, 0}) == 5 && a.z == "
        "a[2]);\n"
        "REQUIRE(near(norm(normalize(b)), 1) && cross(nd::vec{1, 0}, nd::vec{0, 2}) == 2);\n"
        "REQUIRE(nd::cast<int>(a * 1.5f) == I{1, 3, 4} && I{1, 2, 3} * 0.5f == a / 2 && I(7) % 4 "
        "== I(3));\n"
        "REQUIRE(sqrt(a * a) == a && abs(-a) == a && floor(a / 2) == V{0, 1, 1} && pow(a, 2) == a "
        "* a);\n"
        "REQUIRE(min(a, 2) == V{1, 2, 2} && max(a, b) == b && clamp(a, 1.5, 2.5) == V{1.5, 2, "
        "2.5});\n"
        "REQUIRE(all(a < b) && any(a > 2) && !any(a > 3) && lerp(a, b, 0.5f) == (a + b) / 2);\n"
        "a += b; a *= 2; a[int(one)] = 0; REQUIRE(a == V{10, 0, 18});\n"
        "nd::vec<uint8_t, 5> bytes(200); REQUIRE(sum(bytes + bytes) == 2000);\n"
        "nd::index<2> i{3, 4}; nd::index<2> j = i + nd::vec{1, -1}; REQUIRE(j[0] == 4 && (i - "
        "1)[1] == 3);");
}

Test(dialect, matrices) {
    check_in_kernel(
        "using M2 = nd::mat<float, 2, 2>; using M3 = nd::mat<double, 3, 3>; using M4 = "
        "nd::mat<double, 4, 4>;\n"
        "M2 a{one, 2, 3, 4}, b{{0, 1}, {1, 0}};\n"
        "REQUIRE(a * b == M2{2, 1, 4, 3} && a * nd::vec{1, 1} == nd::vec{3, 7} && nd::vec{1, 1} * "
        "a == nd::vec{4, 6});\n"
        "REQUIRE(a + b == M2{1, 3, 4, 4} && a * 2 - a == a && transpose(a)(0, 1) == 3 && a[1][0] "
        "== 3 && trace(a) == 5);\n"
        "REQUIRE(determinant(a) == -2 && inverse(a) == M2{-2, 1, 1.5, -0.5} && M2::identity() == b "
        "* b);\n"
        "REQUIRE(outer(nd::vec{1, 2}, nd::vec{1, 2, 3}) == nd::mat<int, 2, 3>{1, 2, 3, 2, 4, 6});\n"
        "M3 c{2, 0, one, 1, 3, 2, 1, 1, 4}; M4 d{0, 2, 0, one, 1, 0, 3, 0, 0, 1, 0, 4, 5, 0, 1, "
        "0};\n"
        "REQUIRE(determinant(c) == 18 && near(norm(c * inverse(c) - nd::identity<double, 3>()), 0, "
        "1e-14));\n"
        "REQUIRE(near(determinant(d), -98) && near(norm(d * inverse(d) - M4::identity()), 0, "
        "1e-14));\n"
        "REQUIRE(determinant(M4{}) == 0 && determinant(nd::cast<int>(d)) == -98);");
}

Test(dialect, svd_and_polar_rebuild_any_matrix) {
    enum { COUNT = 400 };
    nd_kernel check = kernel_of(
        "template <class T, int N> void k(nd::index<1> i, nd::view<double, 1> error, "
        "nd::view<const nd::mat<T, N, N>, 1> all, T scale) {\n"
        "  auto m = all[i], eye = nd::identity<T, N>();\n"
        "  auto [u, sigma, v] = svd(m * scale); auto [r, s] = polar(m);\n"
        "  double e = norm(u * diagonal(sigma / scale) * transpose(v) - m) + norm(r * s - m) + "
        "norm(s - transpose(s));\n"
        "  e = e / (1 + norm(m)) + norm(u * transpose(u) - eye) + norm(v * transpose(v) - eye) + "
        "abs(determinant(r) - 1);\n"
        "  for (int n = 1; n < N; n++) e += max(0, abs(sigma[n]) - sigma[n - 1]) / scale;\n"
        "  error[i] = e; }");
    nd_array errors = field(nd_f64, ND_EXTENT(COUNT));
    for (int n = 2; n <= 3; n++) {
        double doubles[COUNT * 9];
        float floats[COUNT * 9];
        /* Entries from -1 to 1 give many singular matrices and equal singular values. */
        for (int i = 0; i < COUNT * n * n; i++)
            doubles[i] = floats[i] =
                i < COUNT * n ? (float)random_in(-1, 1) : (float)random_in(-999, 999) / 64;
        for (int wide = 0; wide < 2; wide++) {
            nd_array all = array_of(nd_matrix(wide ? nd_f64 : nd_f32, n, n), errors.extent,
                                    wide ? (void *)doubles : floats);
            OK(nd_for_each(check, all.extent, errors, all, wide ? ND_ARG(1e200) : ND_ARG(1e-25f)));
            const double *got = contents(errors);
            for (int i = 0; i < COUNT; i++)
                cr_assert_lt(got[i], wide ? 1e-13 : 1e-5, "%dx%d number %d: %g", n, n, i, got[i]);
        }
    }
}

Test(dialect, complex_numbers) {
    check_in_kernel("using Z = nd::complex<float>; Z a{3 * one, 4}, b{1, -2};\n"
                    "REQUIRE(a * b == Z(11, -2) && a + 1 == Z(4, 4) && 2 * a - b == Z(5, 10) && "
                    "abs(a) == 5 && conj(a).imag() == -4);\n"
                    "REQUIRE(near(a * b / b, a) && near(1 / Z(0, 1), Z(0, -1)) && near(Z(1e30f, "
                    "1e30f) / Z(1e30f, 1e30f), 1));\n"
                    "REQUIRE(near(exp(log(a)), a) && near(sqrt(Z(-4)), Z(0, 2)) && near(sqrt(b) * "
                    "sqrt(b), b) && near(pow(b, 2), b * b));\n"
                    "a *= Z(0, 1); a /= 2; REQUIRE(a == Z(-2, 1.5));");
}

Test(dialect, half_floats_round_as_the_host_does) {
    enum { COUNT = 600 };
    double values[COUNT] = {0,         -0.0,     65504,
                            65519.9,   0x1p-25,  0x1.8p-24,
                            0x1p-14,   INFINITY, 1 + 0x1p-11 + 0x1p-40,
                            1 + 0x1p-8};
    for (int i = 10; i < COUNT; i++)
        values[i] = ldexp((double)random_in(-8191, 8191), (int)random_in(-40, 2));
    nd_array in = array_of(nd_f64, ND_EXTENT(COUNT), values);
    nd_kernel convert =
        kernel_of("void k(nd::index<1> i, auto to, auto from) { to[i] = from[i]; to[i] *= 1; }");
    for (int brain = 0; brain < 2; brain++) {
        nd_array got = field(brain ? nd_bf16 : nd_f16, in.extent),
                 wanted = field_in(ND_HOST, got.type, in.extent);
        for (int i = 0; i < COUNT; i++) OK(nd_fill(nd_project(wanted, 0, i), values[i]));
        OK(nd_for_each(convert, in.extent, got, in));
        HOLDS_BYTES(got, contents(wanted), COUNT * sizeof(uint16_t));
    }
    check_in_kernel("nd::f16 h = 70000 * one, nan = NAN * one; nd::bf16 b = 3; b += nd::f16(0.5);\n"
                    "REQUIRE(isinf(h) && isnan(nan) && b == 3.5 && sqrt(nd::f16(4)) == 2 && max(b, "
                    "1) == 3.5f && -b < 0);");
}

Test(dialect, views_inside_a_kernel) {
    nd_array out = field(nd_i64, ND_EXTENT(12));
    nd_view grid = nd_section(counting(ND_EXTENT(4, 6)), ND_INDEX(0, 1), ND_EXTENT(4, 4));
    OK(nd_for_each(
        kernel_of("template <class T> T corner(nd::view<const T, 2> v) { return v(0, 0); }\n"
                  "void k(nd::index<0>, auto o, auto v) {\n"
                  "  int64_t all[] = {v(1, 2), v[{2, 0}], v[nd::vec{3, 3}], v.extent(1), "
                  "v.contains({3, 3}), v.contains({-1, 0}),\n"
                  "    corner(v.section({1, 1}, {2, 2})), v.project(1, 2)[3], v.project(0, "
                  "1).project(0, 1)(),\n"
                  "    v.view_as(2, 2, 2, 2)(1, 1, 1, 0), v.view_as(16).size(), v.project(1, "
                  "0).view_as(1, 3)(0, 2)};\n"
                  "  for (int n = 0; n < 12; n++) o(n) = all[n]; }"),
        ND_SCALAR, out, grid));
    HOLDS(out, int64_t, 9, 13, 22, 4, 1, 0, 8, 21, 8, 21, 0, 13);
}
