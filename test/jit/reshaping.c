/* A kernel's views against the host's. */
#include "support.h"

SUITE(reshaping);

static nd_status after_wait(nd_status status) {
    return status ? status : nd_wait(ND_DEFAULT_QUEUE);
}

/* Each copies a new view to `out`, whose first element is the count. */
static const char source[] =
    "void list(auto v, auto out) {\n"
    "    out(0) = v.size();\n"
    "    for (int k = 0; k < v.size(); k++) out(1 + k) = v(k / v.extent(1), k % v.extent(1));\n"
    "}\n"
    "void k(nd::index<0>, auto out, auto from, int way, nd::index<2> a, nd::index<2> b) {\n"
    "    if (way == 0) list(from.view_as(a), out);\n"
    "    if (way == 1) list(from.view_as(a[0], a[1]), out);\n"
    "    if (way == 2) list(from.template reinterpret_as<int64_t>().template "
    "reinterpret_as<int>().view_as(1, ND_REST), out);\n"
    "    if (way == 3) list(from.section(b, a), out);\n"
    "    if (way == 4) list(from.section(b), out);\n"
    "}\n";

static int64_t some_size(int64_t most) { return random_in(0, 3) ? random_in(0, most) : ND_REST; }

Test(reshaping, a_kernel_takes_and_refuses_what_the_host_does) {
    const char *path = write_temporary("shape.cu", source);
    const nd_kernel plain = keep_kernel(nd_kernel_from_file(path, "k", NULL)),
                    checked = keep_kernel(
                        nd_kernel_from_file(path, "k", &(nd_kernel_options){.checked = true}));
    const nd_array whole = counting(ND_EXTENT(6, 4)), out = field(nd_i32, ND_EXTENT(25));
    int refusals = 0;
    for (int round = 0; round < 400; round++) {
        const int way = round % 5;
        const int64_t top = random_in(0, 2), left = random_in(0, 3) / 3;
        const nd_view from =
            nd_section(round % 7 == 0 ? nd_view_as(whole, ND_EXTENT(8, 3)) : whole,
                       ND_INDEX(top, left), ND_EXTENT(random_in(1, 4), round % 3 ? ND_REST : 2));
        const nd_index b = ND_INDEX(random_in(0, 1), random_in(0, 2));
        nd_extent a = ND_EXTENT(some_size(4), some_size(4));
        if (way < 2 && round % 31 == 0)
            a = round % 2 ? ND_EXTENT(-1, -2) : ND_EXTENT(INT64_C(1) << 32, INT64_C(1) << 32);
        const nd_view wanted =
            way < 2    ? nd_view_as(from, a)
            : way == 2 ? nd_reinterpret_as(nd_reinterpret_as(from, nd_i64), nd_i32)
                       : nd_section(from, b, way == 3 ? a : ND_EXTENT(ND_REST, ND_REST));
        char words[64];
        snprintf(words, sizeof words, "shape.cu:%d: %s", 6 + way,
                 way < 2    ? "view_as cannot see"
                 : way == 2 ? "reinterpret_as cannot see"
                            : "a section");
        FAILS(after_wait(nd_for_each(checked, ND_SCALAR, out, from, way, a, b)), wanted.status,
              wanted.status ? words : "");
        refusals += wanted.status != ND_OK;
        if (wanted.status && way > 2) continue;
        OK(nd_for_each(plain, ND_SCALAR, out, from, way, a, b));
        const int64_t count = wanted.status ? 0 : nd_size(wanted);
        HOLDS(nd_slice(out, 0, 0, 1, 1), int32_t, (int32_t)count);
        if (count) HOLDS_BYTES(nd_slice(out, 0, 1, count, 1), contents(wanted), 4 * count);
    }
    cr_assert(refusals > 80 && refusals < 320, "%d", refusals);
}

Test(reshaping, a_refusal_tells_the_layout_and_what_was_asked) {
    const nd_kernel kernel = keep_kernel(nd_kernel_from_source(
        "void k(nd::index<0>, nd::view<int, 2> v, int way) {\n"
        "    if (way) v.view_as(5);\n    else v.reinterpret_as<nd::vec<short, 5>>();\n}",
        "k", &(nd_kernel_options){.checked = true}));
    const nd_view turned = nd_transpose(counting(ND_EXTENT(2, 3)));
    FAILS(after_wait(nd_for_each(kernel, ND_SCALAR, turned, 1)), ND_ERR_VIEW,
          "<source>:2: view_as cannot see extent (3, 2) with strides (4, 12) as (5), at domain "
          "index (); the view was empty");
    FAILS(after_wait(nd_for_each(kernel, ND_SCALAR, turned, 0)), ND_ERR_VIEW,
          "<source>:3: reinterpret_as cannot see extent (3, 2) with strides (4, 12) as contiguous "
          "elements of 10 bytes, aligned to 2");
}

Test(reshaping, a_write_through_another_type_is_seen) {
    const nd_array values = array_of(nd_f32, ND_EXTENT(2), (float[]){1, 2});
    OK(nd_for_each(
        kernel_of("void k(auto i, nd::view<float, 1> v) {\n"
                  "    v[i] = 3; v.reinterpret_as<uint32_t>()[i] ^= 1U << 31; v[i] += 1; }"),
        values.extent, values));
    HOLDS(values, float, -2, -2);
    FAILS(nd_for_each(
              kernel_of(
                  "void k(auto i, nd::view<const float, 1> v) { v.reinterpret_as<int>()[i] = 0; }"),
              values.extent, values),
          ND_ERR_COMPILE, "");
}
