#include "scenario.h"

#include <complex.h>
#include <sys/stat.h>

SUITE(kernel);

Test(kernel, visits_each_index_exactly_once) {
    nd_kernel visit =
        kernel_of("template <int N> void k(nd::index<N> i, nd::view<int, N> v) {\n"
                  "  int64_t position = 0;\n"
                  "  for (int a = 0; a < N; a++) position = position * v.extent(a) + i[a];\n"
                  "  nd::atomic_add(&v[i], int(position) + 1); }");
    const nd_extent domains[] = {ND_SCALAR,
                                 ND_EXTENT(1),
                                 ND_EXTENT(70001),
                                 ND_EXTENT(1, 100000, 1),
                                 ND_EXTENT(70000, 2, 2),
                                 ND_EXTENT(203, 333),
                                 ND_EXTENT(3, 70, 257),
                                 ND_EXTENT(2, 3, 2, 3, 2, 3, 2, 3)};
    for (size_t d = 0; d < sizeof domains / sizeof *domains; d++) {
        nd_extent reversed = nd_transpose(nd_broadcast(field(nd_u8, ND_SCALAR), domains[d])).extent;
        const nd_view views[] = {field(nd_i32, domains[d]), nd_transpose(field(nd_i32, reversed))};
        for (int v = 0; v < 2; v++) {
            OK(nd_for_each(visit, domains[d], views[v]));
            const int32_t *got = contents(views[v]);
            int64_t i = 0, count = nd_size(views[v]);
            while (i < count && got[i] == i + 1) i++;
            cr_assert_eq(i, count, "domain %zu, layout %d", d, v);
        }
    }
}

Test(kernel, takes_views_of_any_layout) {
    nd_kernel copy = kernel_of("void k(auto i, auto to, auto from) { to[i] = from[i]; }");
    const nd_type *types[] = {nd_u8, nd_f64, nd_vector(nd_f32, 4)};
    for (int round = 0; round < 9; round++) {
        nd_extent extent = ND_EXTENT(random_in(1, 5), random_in(1, 40), random_in(1, 9));
        nd_view to = scrambled(types[round % 3], extent, NULL),
                from = scrambled(to.type, extent, NULL);
        OK(nd_for_each(copy, extent, to, nd_const(from)));
        HOLDS_BYTES(to, contents(from), nd_size(to) * nd_type_size(to.type));
    }
}

Test(kernel, does_not_assume_more_alignment_than_there_is) {
    nd_kernel twice = kernel_of("void k(nd::index<1> i, auto v) { v[i] = v[i] * 2; }");
    nd_array a = counting(ND_EXTENT(6));
    for (int start = 0; start < 3; start++)
        OK(nd_for_each(
            twice, ND_EXTENT(1),
            nd_reinterpret_as(nd_section(a, ND_INDEX(start), ND_EXTENT(4)), nd_vector(nd_i32, 4))));
    HOLDS(a, int32_t, 0, 4, 16, 24, 16, 10);
}

Test(kernel, takes_every_kind_of_argument) {
    nd_array out = field(nd_f64, ND_EXTENT(12));
    nd_kernel gather = kernel_of("void k(nd::index<0>, nd::view<double, 1> o, bool b, int8_t c, "
                                 "uint16_t s, int64_t l, float f, double d,\n"
                                 "       nd::complex<double> z, nd::vec<float, 3> v, nd::index<2> "
                                 "at, nd::extent<1> e, nd::f16 h, auto any) {\n"
                                 "  double all[] = {1. * b, 1. * c, 1. * s, 1. * l, f, d, z.im, "
                                 "v.z, 1. * at[1], 1. * e[0], h, sizeof any};\n"
                                 "  for (int n = 0; n < 12; n++) o(n) = all[n]; }");
    OK(nd_for_each(gather, ND_SCALAR, out, (bool)true, (int8_t)-2, (uint16_t)60000, 1LL << 40, 0.25,
                   3, 1.0 + 4.0 * I, ND_VALUE(nd_vector(nd_f32, 3), (float[]){1, 2, 3}),
                   ND_INDEX(5, 6), ND_EXTENT(7), 1.5f, 1.0f));
    HOLDS(out, double, 1, -2, 60000, 0x1p40, 0.25, 3, 4, 3, 6, 7, 1.5, 4);
    OK(nd_for_each(kernel_of("void k(nd::index<1>) {}"), ND_EXTENT(3)));
}

Test(kernel, wrong_arguments_are_compile_errors_that_name_them) {
    nd_kernel scale =
        kernel_of("void k(nd::index<2> i, nd::view<float, 2> v, int n) { v[i] *= n; }");
    nd_array a = array_of(nd_f32, ND_EXTENT(1, 1), (float[]){3});
    FAILS(nd_for_each(scale, a.extent, field(nd_i32, a.extent), 2), ND_ERR_COMPILE,
          "k(index<2>, view<i32, 2>, i32)");
    FAILS(nd_for_each(scale, a.extent, a), ND_ERR_COMPILE, "k(index<2>, view<f32, 2>)");
    FAILS(nd_for_each(scale, a.extent, nd_const(a), 2), ND_ERR_COMPILE, "view<const f32, 2>");
    FAILS(nd_for_each(scale, ND_EXTENT(1), a, 2), ND_ERR_COMPILE, "k(index<1>,");
    FAILS(nd_for_each(scale, a.extent, a, 2.5), ND_ERR_COMPILE, "argument 2 is floating");
    FAILS(nd_for_each(kernel_of("void other() {}"), a.extent), ND_ERR_COMPILE,
          "has no function named k");
    FAILS(nd_for_each(scale, ND_EXTENT(-1, 1), a, 2), ND_ERR_EXTENT, "(-1, 1)");
    FAILS(nd_for_each(scale, a.extent, a, ND_VALUE(nd_i32, NULL)), ND_ERR_ARGUMENT, "argument 2");
    FAILS(nd_for_each((nd_kernel){0}, a.extent), ND_ERR_ARGUMENT, "zeroed");
    OK(nd_for_each(scale, a.extent, a, 2));
    HOLDS(a, float, 6);
}

Test(kernel, one_array_may_be_two_arguments) {
    nd_kernel chain =
        kernel_of("void k(nd::index<1> i, nd::view<int, 1> a, nd::view<const int, 1> b) {"
                  "  int before = b[i]; a[i] = before + 1; a[i] = b[i] * 10 + before; }");
    nd_array a = counting(ND_EXTENT(3)), b = counting(a.extent);
    OK(nd_for_each(chain, a.extent, a, nd_const(b)));
    HOLDS(a, int32_t, 0, 11, 22);
    OK(nd_for_each(chain, b.extent, b, nd_const(b)));
    HOLDS(b, int32_t, 10, 21, 32);
}

Test(kernel, files_work_as_people_save_them) {
    cr_assert_eq(mkdir(temporary("a \"b\" $c #d\u00e9"), 0700), 0);
    cr_assert_eq(mkdir(temporary("a \"b\" $c #d\u00e9/lib"), 0700), 0);
    write_temporary("a \"b\" $c #d\u00e9/lib/inner.h",
                    "\xef\xbb\xbf#pragma once\r\nconstexpr int inner = 4;");
    write_temporary("a \"b\" $c #d\u00e9/lib/outer.h",
                    "\xef\xbb\xbf#include \"inner.h\"\r\n#define OUTER \\\r\n 3\r\n");
    const char *path = write_temporary(
        "a \"b\" $c #d\u00e9/it's.cu",
        "\xef\xbb\xbf#include \"lib/outer.h\"\r\n// caf\xc3\xa9\r\n"
        "void k(nd::index<0>, auto v) {\r\n  v() = OUTER + inner;\r\n} // no newline");
    nd_kernel seven = keep_kernel(nd_kernel_from_file(path, "k", NULL));
    nd_array out = field(nd_i32, ND_SCALAR);
    OK(nd_for_each(seven, ND_SCALAR, out));
    HOLDS(out, int32_t, 7);
    cr_assert_str_empty(nd_last_error());
    FAILS(nd_for_each(seven, ND_SCALAR, nd_const(out)), ND_ERR_COMPILE,
          on_gpu() ? "$c #d\u00e9/it's.cu(4)" : "$c #d\u00e9/it's.cu:4:");
}

Test(kernel, unusable_sources_are_refused_at_once) {
    FAILS(nd_for_each(nd_kernel_from_file("no/such.cu", "k", NULL), ND_SCALAR), ND_ERR_IO,
          "\"no/such.cu\": No such file");
    FAILS(nd_kernel_from_file("/", "k", NULL).status, ND_ERR_IO, "directory");
    FAILS(nd_kernel_from_file("/proc/self/exe", "k", NULL).status, ND_ERR_IO, "UTF-8");
    FAILS(nd_kernel_from_source(NULL, "k", NULL).status, ND_ERR_ARGUMENT, "NULL");
    FAILS(nd_kernel_from_source("", "k(); exit", NULL).status, ND_ERR_ARGUMENT, "not the name");
    FAILS(nd_kernel_from_source("", "k",
                                &(nd_kernel_options){.defines = (const char *[]){"A=1\nB", NULL}})
              .status,
          ND_ERR_ARGUMENT, "one line");
    FAILS(nd_kernel_from_source(
              "", "k", &(nd_kernel_options){.include_dirs = (const char *[]){"no/such", NULL}})
              .status,
          ND_ERR_IO, "no/such");
    FAILS(nd_for_each(kernel_of("#include <absent.h>"), ND_SCALAR), ND_ERR_COMPILE,
          on_gpu() ? "CUDA_HOME" : "absent.h");
}

Test(kernel, a_missing_compiler_is_named) {
    setenv("NDCUDA_CXX", "/no/such/c++", 1);
    nd_array a = field_in(ND_HOST, nd_i32, ND_SCALAR);
    FAILS(nd_for_each(kernel_of("void k(auto, auto) {}"), ND_SCALAR, a), ND_ERR_COMPILE,
          "\"/no/such/c++\" was not found");
    OK(nd_fill(a, 2));
    HOLDS(keep(nd_clone(a)), int32_t, 2);
}

Test(kernel, defines_and_names_cannot_upset_the_library) {
    const char *source =
        "using namespace nd;\n#define domain 1\n#define index(x) x\n"
        "namespace mine { template <int M> void k(auto, view<T, 0> v) { v() = N * M + FLAG; } }";
    nd_kernel_options options = {.defines = (const char *[]){"N=5", "T=int", "FLAG", NULL}};
    nd_array out = field(nd_i32, ND_SCALAR);
    OK(nd_for_each(keep_kernel(nd_kernel_from_source(source, "mine::k<2>", &options)), ND_SCALAR,
                   out));
    HOLDS(out, int32_t, 11);
}

Test(kernel, own_structs_are_checked_against_the_host) {
    typedef struct Cell {
        int32_t a, b;
    } Cell;
    nd_array cells = array_of(ND_STRUCT(Cell, ND_MEMBER(a, nd_i32), ND_MEMBER(b, nd_i32)),
                              ND_SCALAR, &(Cell){1, 2});
    const char *source = "struct Cell { int FIELDS; int sum() const { return a + b; } };\n"
                         "void k(nd::index<0>, nd::view<Cell, 0> v) { v().a = v().sum(); }";
    nd_kernel_options options = {.own_structs = true,
                                 .defines = (const char *[]){"FIELDS=a, b", NULL}};
    OK(nd_for_each(keep_kernel(nd_kernel_from_source(source, "k", &options)), ND_SCALAR, cells));
    options.defines = (const char *[]){"FIELDS=b, a", NULL};
    FAILS(nd_for_each(keep_kernel(nd_kernel_from_source(source, "k", &options)), ND_SCALAR, cells),
          ND_ERR_COMPILE, "Cell.a has offset 0");
    HOLDS(cells, int32_t, 3, 2);
}

Test(kernel, arithmetic_gives_the_hosts_bits_and_math_is_close) {
    enum { COUNT = 1000 };
    float x[COUNT];
    for (int i = 0; i < COUNT; i++) x[i] = (float)random_in(1, 1 << 24) / (1 << 21);
    const char *source = "void k(nd::index<1> i, auto o, auto v) { float x = v[i];"
                         "  o[i] = {sqrt(x * x + 0.1f) / (x - 9) * x + x, sin(x), exp(x), log(x), "
                         "pow(x, 1.5f), tanh(x), rsqrtf(x)}; }";
    nd_array in = array_of(nd_f32, ND_EXTENT(COUNT), x),
             out = field(nd_vector(nd_f32, 7), in.extent);
    for (int fast = 0; fast < 2; fast++) {
        OK(nd_for_each(keep_kernel(nd_kernel_from_source(source, "k",
                                                         &(nd_kernel_options){.fast_math = fast})),
                       in.extent, out, in));
        const float(*got)[7] = contents(out);
        for (int i = 0; i < COUNT; i++) {
            double v = x[i];
            const double wanted[] = {sqrtf(x[i] * x[i] + 0.1f) / (x[i] - 9) * x[i] + x[i],
                                     sin(v),
                                     exp(v),
                                     log(v),
                                     pow(v, 1.5),
                                     tanh(v),
                                     1 / sqrt(v)};
            for (int f = 0; f < 7; f++) {
                double allowed =
                    fast ? 1e-4 * (1 + fabs(wanted[f])) : (f > 0) * 4 * 0x1p-23 * fabs(wanted[f]);
                if (!(fabs(got[i][f] - wanted[f]) <= allowed))
                    cr_assert_fail("function %d of %a, fast %d", f, v, fast);
            }
        }
    }
}

Test(kernel, atomics_lose_no_update) {
    enum { COUNT = 2000 };
    nd_kernel add = kernel_of("void k(nd::index<1> i, auto v) { using T = decltype(v)::value_type;"
                              "  nd::atomic_add(&v(i[0] % 3), T(i[0] < 300)); }");
    const nd_type *types[] = {nd_i8,   nd_u16, nd_i32, nd_i64, nd_f16,
                              nd_bf16, nd_f32, nd_f64, nd_c64, nd_vector(nd_f32, 3)};
    for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
        nd_array sums = field(types[t], ND_EXTENT(3)), wanted = field(types[t], sums.extent);
        OK(nd_for_each(add, ND_EXTENT(COUNT), sums));
        OK(nd_fill(wanted, 100));
        HOLDS_BYTES(sums, contents(wanted), 3 * nd_type_size(types[t]));
    }
    nd_array ints = array_of(nd_i32, ND_EXTENT(7), (int32_t[]){0, 0, -1, 0, 0, 0, 0}),
             floats = field(nd_f32, ND_EXTENT(2));
    OK(nd_for_each(
        kernel_of(
            "void k(nd::index<1> i, auto v, auto f) { int n = i[0];\n"
            "  nd::atomic_min(&v(0), -n); nd::atomic_max(&v(1), n); nd::atomic_and(&v(2), ~(n & "
            "12));\n"
            "  nd::atomic_or(&v(3), n); nd::atomic_sub(&v(4), 2); nd::atomic_min(&f(0), -n); "
            "nd::atomic_max(&f(1), n);\n"
            "  if (nd::atomic_compare_exchange(&v(5), 0, 7) == 0) nd::atomic_add(&v(6), 1); }"),
        ND_EXTENT(COUNT), ints, floats));
    HOLDS(ints, int32_t, 1 - COUNT, COUNT - 1, ~12, 2047, -2 * COUNT, 7, 1);
    HOLDS(floats, float, 1 - COUNT, COUNT - 1);
}

STEP(launch_raw) {
    const nd_kernel kernel =
        nd_kernel_from_source("__global__ void k(float *x) { x[threadIdx.x] = 0; }", "k", NULL);
    return freeing_kernel(kernel, nd_launch(kernel, ND_EXTENT(1), ND_EXTENT(32), 0, s->x));
}

STEP(variables) {
    const nd_kernel kernel = nd_kernel_from_source(
        "__device__ float v[150];\n"
        "__global__ void k(const float *) { __syncwarp(); v[threadIdx.x]++; }",
        "k", NULL);
    nd_status status = nd_kernel_set(kernel, "v", row(s->x));
    if (!status) status = nd_launch(kernel, ND_EXTENT(1), ND_EXTENT(32), 0, s->x);
    return freeing_kernel(kernel, status ? status : nd_kernel_get(kernel, "v", row(s->y)));
}

/* To disassemble takes too long to be done at each point of failure. */
STEP(machine_code) {
    (void)s;
    char *text = nd_kernel_sass((nd_kernel){0}, 0);
    return text || nd_last_status() != ND_ERR_ARGUMENT ? freeing_text(text) : ND_OK;
}

STEP(inspect) {
    static nd_kernel kernel;
    if (!kernel.handle_) kernel = nd_kernel_from_source("void k(auto, auto) {}", "k", NULL);
    nd_status status = nd_for_each(kernel, ND_SCALAR, s->x);
    if (!status) status = nd_kernel_describe(kernel, &(nd_kernel_info){0});
    if (!status) status = freeing_text(nd_kernel_warnings(kernel));
    if (!status) status = freeing_text(nd_kernel_source(kernel));
    if (status) return status;
    return freeing_text(strstr(nd_build_parts(), "+cuda") && !nd_queue_stream(s->queue)
                            ? nd_kernel_ptx(kernel, 90)
                            : nd_kernel_assembly(kernel));
}

/* A CPU's loop in vectors would load both of b's elements before the store to `a`. */
Test(kernel, sees_its_own_store_through_another_view) {
    const nd_array all = counting(ND_EXTENT(64));
    OK(nd_for_each(kernel_of("void k(auto i, auto a, auto b) {\n"
                             "    a[i].x *= b(2 * i[0] + 1), b(2 * i[0]) += a[i].x;\n"
                             "}"),
                   ND_EXTENT(32), nd_reinterpret_as(all, nd_vector(nd_i32, 2)), all));
    const int32_t *got = contents(all);
    for (int i = 0; i < 64; i += 2) cr_assert_eq(got[i], 2 * i * (i + 1));
}
