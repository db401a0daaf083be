/* Every operation that needs compiled code, against plain loops.
 *
 *   shipped seen     one small, packed case of each, from which a bundle is made
 *   shipped others   other sizes, strides, alignments and overlaps, of the same types and ranks
 *   shipped far      views that span over 2 GiB
 *   shipped format1  one other case of those that the kept bundle of format 1 has */
#include "arrays.h"

#include <math.h>
#include <ndcuda_grad.h>

#define R trial.rows
#define C trial.columns
#define N (R * C)
#define PLANE(type) place(type, ND_EXTENT(R, C))
#define LINE(type, count) place(type, ND_EXTENT(count))
#define FOR(i, count) for (int64_t i = 0; i < (count); i++) // NOLINT(bugprone-macro-parentheses)

enum { IN_FORMAT_1 = 16 }; /* So many first checks, which therefore stay as they are. */

static bool is_seen, is_kept;

/* Axes that were not seen need no more code. */
#define FOR_AXES(axis)                                                                             \
    for (int axis = is_seen; axis < 2; axis++) // NOLINT(bugprone-macro-parentheses)

static nd_kernel kernel(const char *function) {
    static const char source[] =
        "void step(nd::index<2> i, auto to, auto from, int add) { to[i] = from[i] + add + i[1]; }\n"
        "void repeat(nd::index<2> i, nd::emitter<int> emit, auto counts) {\n"
        "    for (int k = 0; k < counts[i]; k++) emit(k + 1);\n"
        "}\n";
    static const char raw[] =
        "__constant__ float gain[1];\n"
        "__global__ void scale(nd::view<float, 2> v) {\n"
        "    for (long r = blockIdx.x; r < v.extent(0); r += gridDim.x)\n"
        "        for (long c = threadIdx.x; c < v.extent(1); c += blockDim.x) v(r, c) *= gain[0];\n"
        "}\n";
    return nd_kernel_from_source(strstr(raw, function) ? raw : source, function, NULL);
}

static void for_each(void) {
    const nd_view to = PLANE(nd_f32), from = PLANE(nd_f32);
    const nd_kernel step = kernel("step");
    double *wanted = draw(from, -9, 9);
    ND_CHECK(nd_for_each(step, to.extent, to, from, 2));
    if (!is_seen) ND_CHECK(nd_for_each(step, to.extent, to, to, -5));
    FOR(i, N) wanted[i] += is_seen ? 2 + (double)(i % C) : 2 * (double)(i % C) - 3;
    EXPECT(to, wanted);
    nd_kernel_free(step);
}

static void launch(void) {
    const nd_view values = PLANE(nd_f32), gain = own(nd_field(nd_f32, ND_EXTENT(1)));
    const nd_kernel scale = kernel("scale");
    double *wanted = draw(values, -9, 9);
    const double factor = *draw(gain, 2, 9);
    ND_CHECK(nd_kernel_set(scale, "gain", gain));
    ND_CHECK(nd_launch(scale, ND_EXTENT(1 + R % 5), ND_EXTENT(1 + C % 64), 0, values));
    FOR(i, N) wanted[i] *= factor;
    EXPECT(values, wanted);
    nd_kernel_free(scale);
}

static void ragged(void) {
    const nd_view counts = PLANE(nd_i32), sums = PLANE(nd_i32);
    const nd_kernel repeat = kernel("repeat");
    double *wanted = draw(counts, 0, N == 1 ? 0 : N < 30 ? 3000 : 3);
    const nd_ragged rows = nd_emit(repeat, nd_i32, counts.extent, counts);
    const nd_view offsets = LINE(nd_i64, N + 1);
    ND_CHECK(nd_copy(offsets, rows.offsets));
    ND_CHECK(nd_reduce_rows(sums, ND_SUM, rows.values, offsets));
    FOR(i, N) wanted[i] *= (wanted[i] + 1) / 2;
    EXPECT(sums, wanted);
    nd_ragged_free(rows);
    nd_kernel_free(repeat);
}

static void eval(void) {
    const nd_view a = PLANE(nd_f32), b = LINE(nd_u8, C),
                  to = is_seen || trial.way % 2 ? PLANE(nd_f32) : nd_flip(a, 0);
    const double *x = draw(a, -9, 9), *y = draw(b, 0, 9);
    double *wanted = zeros(N);
    ND_CHECK(nd_eval(to, "a * b + c + position[1]", a, b, 0.5));
    FOR(i, N) wanted[i] = x[i] * y[i % C] + 0.5 + (double)(i % C);
    EXPECT(to, wanted);
}

static void reduce(void) {
    const nd_view from = PLANE(nd_f32), total = place(nd_f32, ND_SCALAR);
    const double *x = draw(from, -3, 3);
    FOR_AXES(axis) {
        const nd_view sums = place(nd_f32, ND_EXTENT(axis ? R : 1, axis ? 1 : C));
        double *wanted = zeros(N);
        ND_CHECK(nd_reduce(sums, ND_SUM, from));
        FOR(i, N) wanted[axis ? i / C : i % C] += x[i];
        EXPECT(sums, wanted);
    }
    int64_t at = -1, greatest = 0;
    double squares = 0;
    ND_CHECK(nd_read_reduce(from, ND_ARGMAX, nd_i64, &at));
    ND_CHECK(nd_reduce_eval(total, ND_SUM, "a * a", from));
    FOR(i, N) squares += x[i] * x[i], greatest = x[i] > x[greatest] ? i : greatest;
    EXPECT(total, &(double){squares + (double)(at - greatest)});
}

static void scan(void) {
    FOR_AXES(axis) {
        const nd_view from = PLANE(nd_i32), to = is_seen || axis ? PLANE(nd_i32) : from,
                      before = PLANE(nd_f32);
        const double *x = draw(from, -3, 3);
        double *wanted = zeros(N), *less = zeros(N);
        const int64_t step = axis ? 1 : C;
        ND_CHECK(nd_scan_exclusive(before, ND_SUM, from, axis));
        ND_CHECK(nd_scan(to, ND_SUM, from, axis));
        FOR(i, N) {
            less[i] = (axis ? i % C : i / C) ? wanted[i - step] : 0;
            wanted[i] = less[i] + x[i];
        }
        EXPECT(to, wanted);
        EXPECT(before, less);
    }
}

static void histogram(void) {
    const int64_t bins = is_seen ? 8 : trial.way == FAR ? 4 : N == 21 ? 65536 : 1 << N % 10;
    const nd_view from = PLANE(nd_f32), counts = LINE(nd_i32, bins);
    const double *x = draw(from, 0, 63);
    double *wanted = zeros(bins);
    ND_CHECK(nd_histogram(counts, from, 0, 64));
    FOR(i, N) wanted[(int64_t)x[i] * bins / 64]++;
    EXPECT(counts, wanted);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void sort(void) {
    const nd_view keys = PLANE(nd_f32), again = PLANE(nd_f32), values = PLANE(nd_i32);
    double *wanted = draw(keys, -999, 999);
    store(again, wanted);
    store(values, wanted);
    ND_CHECK(nd_sort(keys));
    ND_CHECK(nd_sort_by_key(again, values));
    FOR(r, R) qsort(wanted + r * C, (size_t)C, sizeof *wanted, compare);
    EXPECT(keys, wanted);
    EXPECT(again, wanted);
    EXPECT(values, wanted);
}

static void sorted(void) {
    const nd_view from = PLANE(nd_f32), places = PLANE(nd_i32);
    double *x = draw(from, 0, 49), *wanted = zeros(50), rank[50], count = 0;
    FOR(i, N) wanted[(int)x[i]] = 1;
    FOR(value, 50) {
        rank[value] = count;
        if (wanted[value] != 0) wanted[(int)count++] = (double)value;
    }
    const nd_view distinct = own(nd_unique(from)), row = LINE(nd_f32, (int64_t)count);
    expect_near(distinct, wanted, (int64_t)count, 0);
    store(row, wanted);
    ND_CHECK(nd_search_sorted(places, row, from));
    FOR(i, N) x[i] = rank[(int)x[i]];
    EXPECT(places, x);
}

static void select_some(void) {
    const nd_view from = PLANE(nd_f32), mask = PLANE(nd_u8), to = LINE(nd_f32, N),
                  total = place(nd_i32, ND_SCALAR);
    double *wanted = draw(from, -9, 9);
    const double *keeps = draw(mask, 0, 1);
    int64_t count = 0;
    FOR(i, N) if (keeps[i] != 0) wanted[count++] = wanted[i];
    expect_near(own(nd_select(from, mask)), wanted, count, 0);
    ND_CHECK(nd_select_into(to, total, from, mask));
    EXPECT(nd_slice(to, 0, 0, count, 1), wanted);
    EXPECT(total, &(double){(double)count});
}

static void indexed(void) {
    FOR_AXES(axis) {
        const int64_t size = axis ? C : R;
        const nd_view from = PLANE(nd_f32), to = PLANE(nd_f32), indices = LINE(nd_i32, size);
        double *x = draw(from, -9, 9), *at = draw(indices, 0, (int)size - 1), *wanted = zeros(N);
#define PICKED(i) (axis ? (i) / C * C + (int64_t)at[(i) % C] : (int64_t)at[(i) / C] * C + (i) % C)
        ND_CHECK(nd_gather(to, from, indices, axis));
        FOR(i, N) wanted[i] = x[PICKED(i)];
        ND_CHECK(nd_scatter_add(to, from, indices, axis));
        FOR(i, N) wanted[PICKED(i)] += x[i];
        EXPECT(to, wanted);
        FOR(i, size) at[i] = (double)(size - 1 - i);
        store(indices, at);
        ND_CHECK(nd_scatter(to, from, indices, axis));
        EXPECT(nd_flip(to, axis), x);
    }
}

static void convert(void) {
    const nd_view line = LINE(nd_f32, N), from = PLANE(nd_i32), to = PLANE(nd_f32);
    double *wanted = zeros(N);
    ND_CHECK(nd_linspace(line, 0, (double)N - 1));
    FOR(i, N) wanted[i] = (double)i;
    EXPECT(line, wanted);
    const double *x = draw(from, -9, 9);
    ND_CHECK(nd_roll(to, from, ND_INDEX(0, 1)));
    FOR(i, N) wanted[i / C * C + (i + 1) % C] = x[i];
    EXPECT(to, wanted);
}

/* An infinity reaches only the outputs whose weights are over it. */
static void correlate(void) {
    const int64_t height = is_seen ? 3 : 1 + R % 4, width = is_seen ? 3 : 1 + (C + trial.way) % 11;
    const nd_view from = PLANE(nd_f32), to = PLANE(nd_f32),
                  weights = place(nd_f32, ND_EXTENT(height, width));
    double *x = draw(from, -9, 9), *w = draw(weights, 0, 3), *wanted = zeros(N);
    x[N / 2] = INFINITY;
    store(from, x);
    ND_CHECK(nd_correlate(to, from, weights, is_seen ? ND_EDGE_ZERO : ND_EDGE_WRAP));
    FOR(i, N) FOR(k, height * width) {
        const int64_t r = i / C + k / width - height / 2, c = i % C + k % width - width / 2;
        if (w[k] != 0 && (!is_seen || (r >= 0 && r < R && c >= 0 && c < C)))
            wanted[i] += w[k] * x[(r + 8 * R) % R * C + (c + 8 * C) % C];
    }
    EXPECT(to, wanted);
}

static void multiply(const nd_type *type) {
    const int64_t width = N > 10000 ? 3 : R < 100 ? R : 9;
    const nd_view a = PLANE(type), b = place(type, ND_EXTENT(C, width)),
                  to = place(type, ND_EXTENT(R, width));
    const double *x = draw(a, -3, 3), *y = draw(b, -3, 3);
    double *wanted = zeros(R * width);
    ND_CHECK(nd_matmul(to, a, b));
    FOR(i, N) FOR(k, width) wanted[i / C * width + k] += x[i] * y[i % C * width + k];
    EXPECT(to, wanted);
}

static void matmul(void) {
    multiply(nd_f32);
    multiply(nd_i32);
}

static void fft(void) {
    const nd_view signal = PLANE(nd_f32), again = PLANE(nd_f32),
                  spectrum = place(nd_c64, ND_EXTENT(R, C / 2 + 1));
    const double *x = draw(signal, -9, 9);
    const nd_status status = nd_fft(spectrum, signal, ND_INDEX(0, 1));
    if (status == ND_ERR_UNSUPPORTED) return; /* The device has no library for it. */
    ND_CHECK(status);
    ND_CHECK(nd_inverse_fft(again, spectrum, ND_INDEX(0, 1)));
    expect_near(again, x, N, 1e-3);
}

/* A part has the values of the whole, whatever its layout. */
static void draw_randomly(void) {
    const nd_extent extent = ND_EXTENT(R + 1, is_seen || trial.way % 2 ? C : C + 2);
    const nd_view whole = own(nd_field(nd_i32, extent)), part = PLANE(nd_i32);
    const nd_index origin = ND_INDEX(1, extent.dim[1] - C);
    ND_CHECK(nd_random_integers(whole, &(nd_rng){7, 0}, 0, 1000000));
    ND_CHECK(nd_random_part(part, &(nd_rng){7, 0}, &(nd_draw){ND_INTEGERS, .high = 1000000}, extent,
                            origin));
    const double *wanted = values_of(nd_section(whole, origin, part.extent));
    EXPECT(part, wanted);
    if (N > 1 && wanted[0] == wanted[1]) abort();
}

static void neighbors(void) {
    const int64_t count = N < 200 ? N : 200;
    const nd_view places = own(nd_field(nd_f32, ND_EXTENT(count, 2))),
                  points = LINE(nd_vector(nd_f32, 2), count);
    const double *x = draw(places, -9, 9);
    double *wanted = zeros(count + 1);
    ND_CHECK(nd_copy(nd_components(points), places));
    const nd_point_grid grid = nd_point_grid_create(points, 2, NULL);
    if (!is_seen) ND_CHECK(nd_point_grid_update(grid, points));
    const nd_ragged rows = nd_neighbors(grid, points);
    FOR(i, count) {
        wanted[i + 1] = wanted[i];
        FOR(k, count) wanted[i + 1] += hypot(x[2 * i] - x[2 * k], x[2 * i + 1] - x[2 * k + 1]) <= 2;
    }
    EXPECT(rows.offsets, wanted);
    nd_ragged_free(rows);
    nd_point_grid_free(grid);
}

/* Other trials make the kernel read more than duals hold, which the one that was seen did not. */
static void gradient(void) {
    const nd_view x = PLANE(nd_f32), y = PLANE(nd_f32), loss = place(nd_f32, ND_SCALAR);
    const nd_kernel square =
        nd_kernel_from_source("void square(nd::index<2> i, auto v, int times) {\n"
                              "    float total = 0;\n"
                              "    for (int k = 0; k < times; k++) total += v[i] * v[i];\n"
                              "    v[i] = total;\n"
                              "}\n",
                              "square", NULL);
    double *wanted = draw(x, -3, 3);
    const nd_tape tape = nd_tape_begin(&x, 1);
    ND_CHECK(nd_copy(y, x));
    ND_CHECK(nd_for_each(square, y.extent, y, is_seen ? 2 : 2 + trial.way * 5));
    ND_CHECK(nd_reduce_eval(loss, ND_SUM, "a * b", y, x));
    ND_CHECK(nd_tape_end(tape));
    ND_CHECK(nd_backward(tape, loss));
    FOR(i, N) wanted[i] *= 3 * wanted[i] * (is_seen ? 2 : 2 + trial.way * 5);
    EXPECT(nd_gradient(tape, x), wanted);
    nd_tape_free(tape);
    nd_kernel_free(square);
}

static void run_all(int64_t rows, int64_t columns, way first, bool is_mixed) {
#define CHECK(name)                                                                                \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } checks[] = {CHECK(for_each),  CHECK(launch),      CHECK(ragged),    CHECK(eval),
                  CHECK(reduce),    CHECK(scan),        CHECK(histogram), CHECK(sort),
                  CHECK(sorted),    CHECK(select_some), CHECK(indexed),   CHECK(convert),
                  CHECK(correlate), CHECK(matmul),      CHECK(fft),       CHECK(draw_randomly),
                  CHECK(neighbors), CHECK(gradient)};
    for (size_t i = 0; i < sizeof checks / sizeof *checks && (!is_kept || i < IN_FORMAT_1); i++) {
        trial = (struct trial){checks[i].name, rows, columns, first, is_mixed};
        checks[i].run();
        end_trial();
    }
}

int main(int argc, char **argv) {
    static const int64_t shapes[][2] = {{1, 1}, {3, 7}, {1, 2500}, {1500, 1}, {32, 64}, {37, 131}};
    const char *mode = argc > 1 ? argv[1] : "";
    is_seen = strcmp(mode, "seen") == 0;
    is_kept = strcmp(mode, "format1") == 0;
    if (is_kept) run_all(3, 7, REVERSED, true);
    if (is_seen) run_all(20, 24, PACKED, false);
    if (strcmp(mode, "far") == 0) run_all(3, 5, FAR, false);
    if (strcmp(mode, "others") == 0) {
        FOR(i, 6) FOR(each, FAR) run_all(shapes[i][0], shapes[i][1], (way)each, each > 0 && i % 2);
        run_all(260, 300, PACKED, false);
    }
    trial.name = NULL;
    end_trial();
    ND_CHECK(nd_trim());
    puts(trial.rows ? "passed" : "no such mode");
}
