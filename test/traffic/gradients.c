/* Backward passes of one launch and a sum. Each reads the results' gradients and zeroes them, and
 * adds to those of its inputs. */
#include "traffic.h"

#include <ndcuda_grad.h>

static const char source[] =
    "void stencil(nd::index<3> i, auto out, auto u) {\n"
    "    auto at = [&](int z, int y, int x) { return u.at(i + nd::index<3>{z, y, x}, "
    "ND_EDGE_ZERO); };\n"
    "    out[i] = u[i] * (at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) "
    "+\n"
    "                     at(0, 0, 1) - 6 * u[i]);\n"
    "}\n"
    "void branches(nd::index<3> i, auto out, auto u) {\n"
    "    for (int k = 0; k < 3 && u[i] > 0.25f * k; k++) out[i] += u[i] / (k + 2);\n"
    "}\n"
    "void reference(nd::index<3> i, auto out, auto u) {\n"
    "    constexpr int count = 2;\n"
    "    auto &own = out[i];\n"
    "    float powers[count];\n"
    "    for (int k = 0; k < count; k++) powers[k] = k ? u[i] * powers[0] : u[i];\n"
    "    own = powers[0] + powers[1];\n"
    "}\n"
    "void subscripts(nd::index<3> i, auto out, auto u) {\n"
    "    nd::vec<float, 2> v{u[i], 0.5f};\n"
    "    float table[3] = {1, 2, v.x};\n"
    "    v[i[2] & 1] *= table[i[1] & 2];\n"
    "    out[i] = v[v.x > v.y];\n"
    "}\n"
    "const float weights[19] = {1, 2, 3};\n"
    "float square(const float &x) { return x * x; }\n"
    "void scale(float &x, float by) { x *= by; }\n"
    "void entries(nd::index<3> i, auto out, auto u) {\n"
    "    const int r = i[2] & 1, c = i[1] & 1;\n"
    "    nd::mat<float, 2, 2> m(u[i], 2, 3, weights[i[2] & 15]);\n"
    "    scale(m(r, c), m[0].x);\n"
    "    m[c] = r ? m[0] : m[1];\n"
    "    (r ? m[0].x : m(c, 1)) *= m[1].y;\n"
    "    out[i] = square(m[r].x);\n"
    "}\n";

static void run(const char *function, const nd_type *type) {
    const nd_array u = noise(type, ND_EXTENT(63, 65, 129 * MORE)), out = any(type, u.extent),
                   loss = any(type, ND_SCALAR);
    const nd_kernel kernel = nd_kernel_from_source(source, function, NULL);
    const nd_tape tape = nd_tape_begin(&u, 1);
    ND_CHECK(nd_for_each(kernel, u.extent, out, nd_const(u)));
    ND_CHECK(nd_reduce(loss, ND_SUM, out));
    ND_CHECK(nd_tape_end(tape));
    ND_CHECK(nd_backward(tape, loss)); /* The first also counts the reads of some threads. */
    count_from_here(5 * bytes_of(u));
    ND_CHECK(nd_backward(tape, loss));
    nd_tape_free(tape);
    nd_kernel_free(kernel);
}

static void stencil(const nd_type *type) { run("stencil", type); }
static void branches(const nd_type *type) { run("branches", type); }
static void reference(const nd_type *type) { run("reference", type); }
static void subscripts(const nd_type *type) { run("subscripts", type); }
static void entries(const nd_type *type) { run("entries", type); }

const traffic_case traffic_gradients[] = {
    {"gradient/stencil", stencil, "f32 f64"}, {"gradient/branches", branches, "f32"},
    {"gradient/reference", reference, "f32"}, {"gradient/subscripts", subscripts, "f32"},
    {"gradient/entries", entries, "f32"},     {0}};
