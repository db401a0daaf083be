#include "cli/bench/twins.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TUNED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define TUNED
#endif

TUNED void bench_triad(float *restrict out, const float *restrict a, const float *restrict b,
                       int64_t count) {
#pragma omp parallel for simd
    for (int64_t i = 0; i < count; i++) out[i] = a[i] + 0.2f * b[i];
}

TUNED void bench_stencil_2d(float *restrict out, const float *restrict u, const int64_t *dim) {
    const int64_t rows = dim[0], n = dim[1];
#pragma omp parallel for
    for (int64_t y = 1; y < rows - 1; y++) {
#pragma omp simd
        for (int64_t i = y * n + 1; i < y * n + n - 1; i++)
            out[i] = u[i - n] + u[i + n] + u[i - 1] + u[i + 1] - 4 * u[i];
    }
}

TUNED void bench_stencil_3d(float *restrict out, const float *restrict u, const int64_t *dim) {
    const int64_t planes = dim[0], rows = dim[1], n = dim[2], p = rows * n;
#pragma omp parallel for collapse(2)
    for (int64_t z = 1; z < planes - 1; z++)
        for (int64_t y = 1; y < rows - 1; y++) {
#pragma omp simd
            for (int64_t i = z * p + y * n + 1; i < z * p + y * n + n - 1; i++)
                out[i] = u[i - p] + u[i + p] + u[i - n] + u[i + n] + u[i - 1] + u[i + 1] - 6 * u[i];
        }
}

TUNED void bench_drift(Particle *particles, int64_t count) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) particles[i].position[k] += 0.2f * particles[i].velocity[k];
}

TUNED void bench_product(float *restrict c, const float *restrict a, const float *restrict b,
                         int64_t n) {
#pragma omp parallel for
    for (int64_t y = 0; y < n; y++)
        for (int64_t x = 0; x < n; x++) {
            float sum = 0;
            for (int64_t k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x];
            c[y * n + x] = sum;
        }
}

TUNED void bench_block_sums(float *restrict out, const float *restrict in, int64_t count,
                            int each) {
#pragma omp parallel for
    for (int64_t first = 0; first < count; first += each) {
        const int64_t end = first + each < count ? first + each : count;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t i = first; i < end; i++) sum += in[i];
        out[first / each] = sum;
    }
}

/* The steps between rows, cells and velocities are in floats. */
static inline __attribute__((always_inline)) void collide(float *restrict next,
                                                          const float *restrict f, int64_t row,
                                                          int64_t cell, int64_t velocity) {
    static const int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1}, cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    static const float w[9] = {4 / 9.f,  1 / 9.f,  1 / 9.f,  1 / 9.f, 1 / 9.f,
                               1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};
    float g[9], density = 0, uy = 0, ux = 0;
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        g[k] = f[k * velocity - cy[k] * row - cx[k] * cell];
        density += g[k], uy += (float)cy[k] * g[k], ux += (float)cx[k] * g[k];
    }
    uy /= density, ux /= density;
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++) {
        const float ahead = 3 * ((float)cy[k] * uy + (float)cx[k] * ux),
                    rest = w[k] * density *
                           (1 + ahead + 0.5f * ahead * ahead - 1.5f * (uy * uy + ux * ux));
        next[k * velocity] = g[k] + 1.5f * (rest - g[k]);
    }
}

/* Under `omp simd`, GCC would give each lane its own `g` in memory. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

TUNED void bench_planar_lattice(float *restrict next, const float *restrict f, const int64_t *dim) {
    const int64_t rows = dim[0], n = dim[1];
#pragma omp parallel for
    for (int64_t y = 1; y < rows - 1; y++) {
        INDEPENDENT
        for (int64_t i = y * n + 1; i < y * n + n - 1; i++)
            collide(next + i, f + i, n, 1, rows * n);
    }
}

TUNED void bench_packed_lattice(float *restrict next, const float *restrict f, const int64_t *dim) {
    const int64_t rows = dim[0], n = dim[1];
#pragma omp parallel for
    for (int64_t y = 1; y < rows - 1; y++) {
        INDEPENDENT
        for (int64_t i = y * n + 1; i < y * n + n - 1; i++)
            collide(next + 9 * i, f + 9 * i, 9 * n, 9, 1);
    }
}

typedef struct listed {
    float at[3];
    uint32_t number;
} listed;

/* The cube has `n` cells on a side, with an empty layer around it. */
static inline int64_t cell_at(const float *at, int64_t n) {
    return (((int64_t)at[0] + 1) * n + (int64_t)at[1] + 1) * n + (int64_t)at[2] + 1;
}

TUNED static void visit_cells(float *out, const float *points, const listed *sorted,
                              const uint32_t *starts, int64_t count, int64_t n, bool in_order) {
#pragma omp parallel for
    for (int64_t k = 0; k < count; k++) {
        const float *at = in_order ? sorted[k].at : points + 3 * k;
        const uint32_t *own = starts + cell_at(at, n);
        float total = 0;
        for (int row = 0; row < 9; row++) {
            const uint32_t *run = own + ((row / 3 - 1) * n + row % 3 - 1) * n;
            for (const listed *other = sorted + run[-1]; other < sorted + run[2]; other++) {
                const float x = other->at[0] - at[0], y = other->at[1] - at[1],
                            z = other->at[2] - at[2], square = x * x + y * y + z * z;
                if (square <= 1) total += 1 - square;
            }
        }
        out[in_order ? sorted[k].number : k] = total;
    }
}

/* A counting sort, and then three cells at a time. */
bool bench_cell_list(float *out, const float *points, int64_t count, double side, bool in_order) {
    const int64_t n = (int64_t)side + 3;
    uint32_t *starts = calloc((size_t)(n * n * n + 2), sizeof *starts);
    listed *sorted = calloc((size_t)count, sizeof *sorted);
    const bool has_room = starts && sorted;
    if (has_room) {
        for (int64_t i = 0; i < count; i++) starts[cell_at(points + 3 * i, n) + 2]++;
        for (int64_t cell = 2; cell < n * n * n + 2; cell++) starts[cell] += starts[cell - 1];
        for (int64_t i = 0; i < count; i++) {
            listed *place = &sorted[starts[cell_at(points + 3 * i, n) + 1]++];
            memcpy(place->at, points + 3 * i, sizeof place->at);
            place->number = (uint32_t)i;
        }
        visit_cells(out, points, sorted, starts, count, n, in_order);
    }
    free(starts);
    free(sorted);
    return has_room;
}
