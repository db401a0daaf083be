/* Point grids, against a search of all pairs and against SciPy's tree. */
#include "scenario.h"

#include <float.h>

SUITE(point_grid);

typedef struct cloud {
    const nd_type *scalar;
    int axes;
    double radius;
    const double *period;
} cloud;

static double rounded(const cloud *c, double value) {
    return c->scalar == nd_f32 ? (float)value : value;
}

/* As docs/simulation.md defines it. A float's arithmetic is a double's, rounded. */
static bool are_near(const cloud *c, const double *point, const double *query) {
    double total = 0;
    for (int axis = 0; axis < c->axes; axis++) {
        const double length = c->period ? rounded(c, c->period[axis]) : 0,
                     p = rounded(c, point[axis]), q = rounded(c, query[axis]),
                     d = length ? remainder(rounded(c, fmod(p, length) - fmod(q, length)), length)
                                : rounded(c, p - q);
        total = rounded(c, total + rounded(c, d * d));
    }
    return total <= rounded(c, rounded(c, c->radius) * rounded(c, c->radius));
}

static nd_array points_of(const cloud *c, int64_t count, const double *values, nd_memory memory) {
    char *bytes = keep_memory(count * c->axes * 8);
    for (int64_t i = 0; i < count * c->axes; i++)
        if (c->scalar == nd_f32)
            ((float *)bytes)[i] = (float)values[i];
        else
            ((double *)bytes)[i] = values[i];
    const nd_array points = field_in(memory, nd_vector(c->scalar, c->axes), ND_EXTENT(count));
    OK(nd_write(points, bytes, count * nd_type_size(points.type)));
    return points;
}

static nd_ragged neighbors_in(nd_point_grid grid, nd_view queries) {
    const nd_ragged rows = nd_neighbors(grid, queries);
    keep(rows.values), keep(rows.offsets);
    return rows;
}

/* Returns the number of pairs. */
static int64_t compare(const cloud *c, nd_ragged rows, int64_t count, const double *points,
                       int64_t asked, const double *queries) {
    const int64_t *found = contents(rows.values), *offsets = contents(rows.offsets);
    char *times = keep_memory(count);
    for (int64_t q = 0; q < asked; q++) {
        memset(times, 0, count);
        for (int64_t k = offsets[q]; k < offsets[q + 1]; k++) times[found[k]]++;
        for (int64_t p = 0; p < count; p++)
            if (times[p] != are_near(c, points + p * c->axes, queries + q * c->axes))
                cr_assert_fail("query %d finds point %d %d times, in %d axes of %s with radius %g",
                               (int)q, (int)p, times[p], c->axes, nd_type_name(c->scalar),
                               c->radius);
    }
    return offsets[asked];
}

/* The points are the queries. The CPU gives the same order. */
static int64_t check(const cloud *c, int64_t count, const double *values) {
    nd_ragged rows[2];
    for (int on_host = 0; on_host <= on_gpu(); on_host++) {
        const nd_array points = points_of(c, count, values, on_host ? ND_HOST : ND_DEVICE);
        const nd_point_grid grid = nd_point_grid_create(points, c->radius, c->period);
        rows[on_host] = neighbors_in(grid, points);
        OK(nd_point_grid_free(grid));
        if (on_host)
            HOLDS_BYTES(rows[0].values, contents(rows[1].values), 8 * nd_size(rows[1].values));
    }
    return compare(c, rows[0], count, values, count, values);
}

static double *scattered(int64_t count, double low, double high) {
    double *values = keep_memory(3 * count * sizeof *values);
    for (int64_t i = 0; i < 3 * count; i++)
        values[i] = low + (high - low) * ldexp((double)(random_bits() >> 11), -53);
    return values;
}

#define FOR_EACH_KIND(c)                                                                           \
    for (int kind = 0; kind < 4; kind++)                                                           \
        for (cloud c = {kind / 2 ? nd_f64 : nd_f32, 2 + kind % 2, 1, NULL}; (c).axes;              \
             (c).axes = 0, clean_up())

Test(point_grid, finds_what_all_pairs_do_open_or_periodic) {
    static const double periods[][3] = {
        {0, 0, 0},     {7.3, 0, 5},     {0, 4.1, 0},          {2, 2, 2},
        {2.1, 3, 3.1}, {3.2, 2.5, 4.5}, {1026, 1025.5, 1027}, {1e30, 6, 1e12}};
    FOR_EACH_KIND(c)
    for (int p = 0; p < 8; p++) {
        c.period = periods[p];
        cr_assert_gt(check(&c, 300, scattered(300, p % 2 ? -40 : -4, 4)), 300);
    }
}

Test(point_grid, points_exactly_at_the_radius_and_on_the_cells_borders) {
    static const double radii[] = {1, 0.1, 5, 1e-3 / 3};
    FOR_EACH_KIND(c)
    for (int r = 0; r < 8; r++) {
        c.radius = radii[r % 4];
        const double step = r % 4 == 2 ? 1 : c.radius, side = r % 4 == 2 ? 10 : 4;
        c.period = r < 4 ? NULL : (double[]){side * step, 2 * c.radius, 3 * c.radius};
        double *values = scattered(200, -side, side);
        for (int i = 0; i < 600; i++) values[i] = floor(values[i]) * step;
        cr_assert_gt(check(&c, 200, values), 200);
    }
}

Test(point_grid, outliers_crowds_and_points_that_are_nowhere) {
    FOR_EACH_KIND(c)
    for (int periodic = 0; periodic < 2; periodic++) {
        c.period = periodic ? (double[]){9, 0, 11} : NULL;
        const double odd[] = {1e30, -FLT_MAX, 0x1p40, -0x1p31, 0x1p32, INFINITY, NAN, -1e-40};
        double *values = scattered(200, -3, 3);
        for (int i = 0; i < 48; i++) values[i * c.axes + i / 16 % c.axes] = odd[i % 8];
        memcpy(values + 48 * (int64_t)c.axes, values, 48 * c.axes * sizeof *values);
        check(&c, 200, values);
        cr_assert_eq(check(&c, 300, scattered(300, 0.2, 0.4)), 90000);
        cr_assert_eq(check(&c, 1, values + 500), 1);
        cr_assert_eq(check(&c, 0, values), 0);
    }
}

Test(point_grid, matches_scipys_tree) {
    require_module("scipy");
    const cloud c = {nd_f64, 3, 0.9, (double[]){20, 15, 12}};
    const nd_array points = points_of(&c, 6000, scattered(6000, -30, 30), ND_DEVICE),
                   queries = points_of(&c, 600, scattered(600, -99, 99), ND_DEVICE);
    const nd_point_grid grid = nd_point_grid_create(nd_flip(points, 0), c.radius, c.period);
    const nd_ragged rows = neighbors_in(grid, nd_view_as(queries, ND_EXTENT(20, 30)));
    for_oracle("tree", nd_flip(points, 0), queries, rows.values, rows.offsets);
    nd_point_grid_free(grid);
    numpy("from scipy.spatial import cKDTree\n"
          "(points, queries, found, offsets), = cases('tree', 1)\n"
          "box = np.array([20, 15, 12])\n"
          "wanted = cKDTree(points % box, boxsize=box).query_ball_point(queries % box, 0.9, "
          "return_sorted=True)\n"
          "assert len(found) > 2000 and [sorted(row) for row in np.split(found, offsets[1:-1])] == "
          "list(wanted)");
}

static const char visits[] =
    "void k(nd::index<1> i, auto out, auto x, nd::point_grid<float, 2> grid) {\n"
    "    out[i] = {0, 0, 0, grid.size()};\n"
    "    for (auto [j, d] : grid.near(x[i])) out[i] += nd::vec{float(j + 1), d.x, d.y, 0.f}; }";

/* Point 1 is outside the period, and point 2 is near point 0 across its end. */
static nd_array few_points(void) {
    return array_of(nd_vector(nd_f32, 2), ND_EXTENT(3), (float[]){0.25f, 0, 10.5f, 0.5f, 9.5f, 0});
}

Test(point_grid, a_kernel_gets_each_number_and_offset) {
    const nd_array x = few_points(), out = field(nd_vector(nd_f32, 4), x.extent);
    const nd_point_grid grid = nd_point_grid_create(x, 1, (double[]){10, 0});
    const nd_array queries = keep(nd_clone(x));
    OK(nd_fill(x, 0));
    for (int checks = 0; checks < 2; checks++) {
        OK(nd_for_each(keep_kernel(nd_kernel_from_source(visits, "k",
                                                         &(nd_kernel_options){.checked = checks})),
                       x.extent, out, queries, grid));
        HOLDS(out, float, 6, -0.5f, 0.5f, 3, 3, -0.25f, -0.5f, 3, 4, 0.75f, 0, 3);
    }
    const nd_array counts = field(nd_i32, x.extent);
    OK(nd_launch(kernel_of("__global__ void k(int *counts, const nd::vec<float, 2> *x, "
                           "nd::point_grid<float, 2> grid) {\n"
                           "    const auto i = grid.order(threadIdx.x);\n"
                           "    for (auto each : grid.near(x[i])) counts[i] += each.index != i; }"),
                 ND_EXTENT(1), ND_EXTENT(3), 0, counts, queries, grid));
    HOLDS(counts, int32_t, 2, 1, 1);
    OK(nd_for_each(kernel_of("void k(auto i, auto counts, auto grid) {\n"
                             "    for (auto a : grid.near({0, 0})) for (auto b : "
                             "grid.near(a.offset)) if (b.index == i[0]) { counts[i]++; break; } }"),
                   x.extent, counts, grid));
    HOLDS(counts, int32_t, 5, 3, 3);
    FAILS(nd_for_each(kernel_of("void k(auto, nd::point_grid<float, 3>) {}"), x.extent, grid),
          ND_ERR_COMPILE, "k(index<1>, point_grid<f32, 2>)");
    FAILS(nd_eval(counts, "a", grid), ND_ERR_TYPE, "only a kernel takes a point_grid<f32, 2>");
    OK(nd_point_grid_free(grid));
}

Test(point_grid, an_update_can_be_recorded_and_have_fewer_points) {
    const cloud c = {nd_f32, 3, 0.7, (double[]){0, 5, 6}};
    const nd_array points = points_of(&c, 400, scattered(400, -3, 3), ND_DEVICE);
    const nd_point_grid grid = nd_point_grid_create(points, c.radius, c.period);
    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    OK(nd_point_grid_update(grid, nd_slice(points, 0, 0, 150, 1)));
    FAILS(nd_point_grid_create(points, 1, NULL).status, ND_ERR_UNSUPPORTED, "being recorded");
    const nd_recording fewer = nd_record_end(ND_DEFAULT_QUEUE);
    for (int round = 0; round < 4; round++) {
        const double *values = scattered(400, -3, 3);
        const int64_t count = round % 2 ? 150 : 200 * round;
        OK(nd_copy(points, points_of(&c, 400, values, ND_DEVICE)));
        OK(round % 2 ? nd_replay(fewer)
                     : nd_point_grid_update(grid, nd_slice(points, 0, 0, count, 1)));
        compare(&c, neighbors_in(grid, points), count, values, 400, values);
    }
    OK(nd_point_grid_free(grid));
    OK(nd_recording_free(fewer));
}

Test(point_grid, bad_input_is_refused_and_changes_nothing) {
    const nd_array x = few_points();
    FAILS(nd_point_grid_create(field(nd_f32, ND_EXTENT(3, 2)), 1, NULL).status, ND_ERR_TYPE,
          "nd_as_elements");
    FAILS(nd_point_grid_create(field(nd_vector(nd_i32, 2), x.extent), 1, NULL).status, ND_ERR_TYPE,
          "f32 or f64");
    FAILS(nd_point_grid_create(nd_view_as(x, ND_EXTENT(1, 3)), 1, NULL).status, ND_ERR_EXTENT,
          "want rank 1");
    FAILS(nd_point_grid_create(nd_broadcast(nd_project(x, 0, 0), ND_EXTENT(INT64_C(1) << 31)), 1,
                               NULL)
              .status,
          ND_ERR_EXTENT, "at most 2147483647");
    const double radii[] = {0, -1, NAN, INFINITY, 1e-20, 1e20},
                 periods[] = {1.9, -5, NAN, INFINITY, 1e-60, 1e39};
    for (int i = 0; i < 6; i++) {
        FAILS(nd_point_grid_create(x, radii[i], NULL).status, ND_ERR_ARGUMENT, "the radius is");
        FAILS(nd_point_grid_create(x, 1, (double[]){0, periods[i]}).status, ND_ERR_ARGUMENT,
              "the period of axis 1");
    }
    const nd_point_grid grid = nd_point_grid_create(x, 1, NULL),
                        failed = nd_point_grid_create(x, 0, NULL);
    FAILS(nd_for_each(kernel_of(visits), x.extent, x, x, failed), ND_ERR_ARGUMENT,
          "nd_point_grid_create: the radius");
    FAILS(nd_neighbors(failed, x).offsets.status, ND_ERR_ARGUMENT,
          "nd_point_grid_create: the radius");
    FAILS(nd_point_grid_update(grid, field(x.type, ND_EXTENT(4))), ND_ERR_EXTENT, "at most 3");
    FAILS(nd_point_grid_update(grid, field(nd_vector(nd_f64, 2), x.extent)), ND_ERR_TYPE,
          "is a point_grid<f32, 2>");
    FAILS(nd_neighbors((nd_point_grid){0}, x).status, ND_ERR_ARGUMENT, "the grid is zeroed");
    if (on_gpu())
        FAILS(nd_point_grid_update(grid, field_in(ND_HOST, x.type, x.extent)), ND_ERR_DEVICE,
              "cpu");
    HOLDS(neighbors_in(grid, x).values, int64_t, 0, 1, 2);
    OK(nd_point_grid_free(failed));
    OK(nd_point_grid_free(grid));
    FAILS(nd_point_grid_free(grid), ND_ERR_FREED, "the grid has been freed");
    FAILS(nd_point_grid_update(grid, x), ND_ERR_FREED, "the grid has been freed");
    FAILS(nd_for_each(kernel_of(visits), x.extent, x, x, grid), ND_ERR_FREED, "freed");
}

STEP(point_grid) {
    const nd_view points = nd_reinterpret_as(s->x, nd_vector(nd_f32, 2));
    const nd_point_grid grid = nd_point_grid_create(points, 3, NULL);
    nd_status status = nd_point_grid_update(grid, nd_slice(points, 0, 0, 99, 1));
    const nd_ragged rows =
        status ? (nd_ragged){.status = status} : nd_neighbors(grid, nd_slice(points, 0, 0, 9, 1));
    status = rows.status ? rows.status
                         : nd_copy(nd_slice(nd_reinterpret_as(s->indices, nd_i64), 0, 0, 10, 1),
                                   rows.offsets);
    nd_ragged_free(rows);
    nd_point_grid_free(grid);
    return status;
}
