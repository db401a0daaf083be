/* Edges, components and point grids. */
#include "traffic.h"

#include <math.h>

static const char source[] =
    "void wrapped(nd::index<2> i, auto out, auto u) {\n"
    "    auto at = [&](int y, int x) { return u.at(i + nd::index<2>{y, x}, ND_EDGE_WRAP); };\n"
    "    out[i] = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i];\n"
    "}\n"
    "void advect(nd::index<2> i, auto out, auto u) {\n"
    "    out[i] = u.sample(nd::cast<float>(i) - 0.3f, ND_EDGE_WRAP);\n"
    "}\n"
    "void mix(nd::index<2> i, auto out, auto f) {\n"
    "    auto v = nd::load_components<4>(f, i);\n"
    "    nd::store_components(out, i, v + sum(v));\n"
    "}\n"
    "void crowding(nd::index<1> k, auto out, auto x, auto grid) {\n"
    "    const auto i = grid.order(k[0]);\n"
    "    float total = 0;\n"
    "    for (auto [j, d] : grid.near(x(i))) total += 1 - dot(d, d);\n"
    "    out(i) = total;\n"
    "}\n";

static nd_kernel kernel(const char *function) {
    static nd_kernel latest;
    nd_kernel_free(latest);
    return latest = nd_kernel_from_source(source, function, NULL);
}

static void run(const char *function, nd_view out, nd_view from) {
    count_from_here(2 * bytes_of(out));
    ND_CHECK(
        nd_for_each(kernel(function), ND_EXTENT(out.extent.dim[0], out.extent.dim[1]), out, from));
}

static void at(const nd_type *type) { run("wrapped", any(type, PLANE), any(type, PLANE)); }
static void sample(const nd_type *type) { run("advect", any(type, PLANE), any(type, PLANE)); }

static void packed(const nd_type *type) {
    const nd_extent extent = ND_EXTENT(ROWS / 2, COLUMNS / 2 + 1, 4);
    run("mix", any(type, extent), any(type, extent));
}

static void planar(const nd_type *type) {
    const nd_extent extent = ND_EXTENT(4, ROWS / 2, COLUMNS / 2 + 1);
    const nd_index last = ND_INDEX(1, 2, 0);
    run("mix", nd_permute(any(type, extent), last), nd_permute(any(type, extent), last));
}

/* Each of the points in a unit cube has about 30 neighbours. */
static nd_point_grid grid_of(nd_view points) {
    static nd_point_grid latest;
    nd_point_grid_free(latest);
    return latest = nd_point_grid_create(points, cbrt(7.0 / (double)nd_size(points)), NULL);
}

static void update(const nd_type *type) {
    const nd_array points = noise(type, ND_EXTENT(LENGTH / 16));
    const nd_point_grid grid = grid_of(points);
    count_from_here(2 * bytes_of(points));
    ND_CHECK(nd_point_grid_update(grid, points));
}

/* What it needs is each neighbour's position. */
static void near(const nd_type *type) {
    const nd_array points = noise(type, ND_EXTENT(LENGTH / 128)), out = any(nd_f32, points.extent);
    const nd_point_grid grid = grid_of(points);
    count_from_here(30 * bytes_of(points));
    ND_CHECK(nd_for_each(kernel("crowding"), points.extent, out, points, grid));
}

const traffic_case traffic_simulation[] = {{"simulation/at", at, "f32"},
                                           {"simulation/sample", sample, "f32"},
                                           {"simulation/packed", packed, "f32"},
                                           {"simulation/planar", planar, "f32"},
                                           {"simulation/update", update, "f32x3"},
                                           {"simulation/near", near, "f32x3"},
                                           {0}};
