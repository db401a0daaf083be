/* Users' kernels. */
#include "traffic.h"

static const char source[] =
    "void twice(auto i, auto to, auto from) { to[i] = from[i] * 2; }\n"
    "void bump(auto i, auto a) { a[i] += 1; }\n"
    "void axpy(auto i, auto y, auto x) { y[i] += 3 * x[i]; }\n"
    "void stencil(nd::index<2> i, auto out, auto u) {\n"
    "    auto y = i[0] + 1, x = i[1] + 1;\n"
    "    out(y, x) = u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * u(y, x);\n"
    "}\n"
    "void look_up(auto i, auto a, auto table) { a[i] *= table.weights[i[0] % 64]; }\n";

static nd_kernel kernel(const char *function) {
    static nd_kernel latest;
    nd_kernel_free(latest);
    return latest = nd_kernel_from_source(source, function, NULL);
}

static void twice(nd_view to, nd_view from) {
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_for_each(kernel("twice"), to.extent, to, from));
}

static void line(const nd_type *type) { twice(any(type, LINE), any(type, LINE)); }
static void plane(const nd_type *type) { twice(any(type, PLANE), any(type, PLANE)); }

static void image(const nd_type *type) {
    const nd_extent extent = ND_EXTENT(1181 * STRETCH, 1183 * STRETCH, 3);
    twice(any(type, extent), any(type, extent));
}

static void same_twice(const nd_type *type) {
    const nd_array a = any(type, PLANE);
    twice(a, a);
}

static void in_place(const nd_type *type) {
    const nd_array a = any(type, PLANE);
    count_from_here(2 * bytes_of(a));
    ND_CHECK(nd_for_each(kernel("bump"), a.extent, a));
}

static void axpy(const nd_type *type) {
    const nd_array y = any(type, PLANE), x = any(type, PLANE);
    count_from_here(3 * bytes_of(y));
    ND_CHECK(nd_for_each(kernel("axpy"), y.extent, y, x));
}

static void stencil(const nd_type *type) {
    const nd_array out = any(type, PLANE), u = any(type, PLANE);
    count_from_here(2 * bytes_of(u));
    ND_CHECK(nd_for_each(kernel("stencil"), ND_EXTENT(ROWS - 2, COLUMNS - 2), out, u));
}

static void by_value(const nd_type *type) {
    typedef struct Table {
        float weights[64];
    } Table;
    const nd_type *table_type = ND_STRUCT(Table, ND_MEMBER(weights, nd_vector(nd_f32, 64)));
    const nd_array a = any(type, LINE);
    const Table table = {{1}};
    count_from_here(2 * bytes_of(a));
    ND_CHECK(nd_for_each(kernel("look_up"), a.extent, a, ND_VALUE(table_type, &table)));
}

/* It reads down columns. The gate fails unless this is past its limits. */
static void planted(const nd_type *type) {
    twice(any(type, PLANE), nd_transpose(any(type, ND_EXTENT(COLUMNS, ROWS))));
}

const traffic_case traffic_kernels[] = {
    {"kernel/line", line, "u8 f16 f32 f64"},  {"kernel/plane", plane, "u8 f32"},
    {"kernel/image", image, "u8 f32"},        {"kernel/in-place", in_place, "u8 u16 f32 f64"},
    {"kernel/same-twice", same_twice, "f32"}, {"kernel/axpy", axpy, "f32"},
    {"kernel/stencil", stencil, "f32"},       {"kernel/struct", by_value, "f32"},
    {"planted/uncoalesced", planted, "f32"},  {0}};
