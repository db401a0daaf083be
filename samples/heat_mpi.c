/* heat.c on any number of ranks, with the same kernel:  mpirun -np 4 heat_mpi OUT.npy
 * The file has the same bytes however many ranks there are. */
#include "sample.h"

#include <math.h>
#include <ndcuda_mpi.h>

/* Updates `rows` by `columns` cells of the interior from (y, x). The kernel looks one cell around.
 */
static void update(nd_kernel step, nd_mpi_field next, nd_mpi_field u, int64_t y, int64_t x,
                   int64_t rows, int64_t columns) {
    const nd_index origin = ND_INDEX(y, x);
    const nd_extent around = ND_EXTENT(rows + 2, columns + 2);
    ND_CHECK(nd_for_each(step, ND_EXTENT(rows, columns), nd_section(next.block, origin, around),
                         nd_const(nd_section(u.block, origin, around)), 0.2f));
}

static double total_heat(nd_mpi_field field) {
    double total = 0;
    ND_CHECK(nd_mpi_reduce(field, ND_SUM, nd_f64, &total));
    return total;
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0}); /* The CPU device has threads. */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *path = argc > 1 ? argv[1] : "heat.npy";

    /* Each rank gets a block of the torus, on a GPU of its own if there are any. */
    const nd_mpi_options torus = {.halo = 1, .periodic = {true, true}};
    nd_mpi_field u = nd_mpi_allocate(MPI_COMM_WORLD, nd_f32, ND_EXTENT(101, 131), &torus);
    nd_mpi_field next = nd_mpi_allocate(MPI_COMM_WORLD, nd_f32, u.extent, &torus);
    nd_kernel step = nd_kernel_from_file(SAMPLES "heat.cu", "step", NULL);
    ND_CHECK(nd_mpi_random(u, &(nd_rng){.seed = 7}, &(nd_draw){ND_UNIFORM, .a = 0, .b = 100}));
    const double before = total_heat(u);

    const int64_t rows = u.interior.extent.dim[0], columns = u.interior.extent.dim[1];
    for (int i = 0; i < 20; i++) {
        /* The middle of the block needs no halo, so it is done while those travel. */
        ND_CHECK(nd_mpi_exchange_begin(u));
        update(step, next, u, 1, 1, rows - 2, columns - 2);
        ND_CHECK(nd_mpi_exchange_end(u));
        update(step, next, u, 0, 0, 1, columns);
        update(step, next, u, rows - 1, 0, 1, columns);
        update(step, next, u, 0, 0, rows, 1);
        update(step, next, u, 0, columns - 1, rows, 1);
        const nd_mpi_field old = u;
        u = next;
        next = old;
    }

    const double after = total_heat(u);
    EXPECT(fabs(after - before) < 1e-5 * before); /* A torus has no edge to lose heat through. */
    ND_CHECK(nd_mpi_save(path, u));
    if (rank == 0)
        printf("%d x %d ranks, the first on %s and sending %d bytes a step; total heat %.0f, then "
               "%.0f; saved %s\n",
               (int)u.grid.dim[0], (int)u.grid.dim[1], nd_device_of(u.block), (int)u.bytes_sent,
               before, after, path);

    nd_kernel_free(step);
    nd_mpi_free(u);
    nd_mpi_free(next);
    ND_CHECK(nd_trim());
    MPI_Finalize();
}
