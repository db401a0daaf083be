/* The work of the kernels' cases, in OpenMP C. */
#ifndef NDI_CLI_TWINS_H
#define NDI_CLI_TWINS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Particle {
    float position[3], velocity[3], mass, charge;
} Particle;

void bench_triad(float *restrict out, const float *restrict a, const float *restrict b,
                 int64_t count);
void bench_stencil_2d(float *restrict out, const float *restrict u, const int64_t *dim);
void bench_stencil_3d(float *restrict out, const float *restrict u, const int64_t *dim);
void bench_drift(Particle *particles, int64_t count);

/* `dim` has the rows and columns, with the halo. */
void bench_planar_lattice(float *restrict next, const float *restrict f, const int64_t *dim);
void bench_packed_lattice(float *restrict next, const float *restrict f, const int64_t *dim);

/* For points in a cube from 0 to `side`. False if there is no memory for it. */
bool bench_cell_list(float *out, const float *points, int64_t count, double side, bool in_order);

/* Of square matrices, by the textbook's three loops. */
void bench_product(float *restrict c, const float *restrict a, const float *restrict b, int64_t n);

/* The sum of each run of `each` values. */
void bench_block_sums(float *restrict out, const float *restrict in, int64_t count, int each);

#endif
