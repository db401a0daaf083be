#include "ranks.h"

int rank, ranks;

void require(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: rank %d: %s does not hold; the last error is: %s\n", file, line, rank,
            condition, nd_last_error());
    MPI_Abort(WORLD, 1);
}

bool all_fail(nd_status got, nd_status wanted, const char *words) {
    char first[1024];
    snprintf(first, sizeof first, "%s", nd_last_error());
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, WORLD);
    return got == wanted && strstr(nd_last_error(), words) && strcmp(first, nd_last_error()) == 0;
}

nd_array whole_noise(const nd_type *type, nd_extent extent) {
    const nd_array array = nd_allocate(type, extent, &(nd_options){.memory = ND_HOST});
    unsigned char *bytes = nd_host_data(array);
    REQUIRE(bytes);
    static uint64_t state;
    for (size_t i = 0, size = nd_size(array) * nd_type_size(type); i < size; i++)
        bytes[i] = (state = state * 6364136223846793005 + 1) >> 56;
    return array;
}

bool hold_the_same(nd_view a, nd_view b) {
    const size_t bytes = nd_size(a) * nd_type_size(a.type);
    char *both = malloc(2 * bytes + 1);
    const bool same = !nd_read(a, both, bytes) && !nd_read(b, both + bytes, bytes) &&
                      memcmp(both, both + bytes, bytes) == 0;
    free(both);
    return same;
}

int main(int argc, char **argv) {
#define SCENARIO(name)                                                                             \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } all[] = {SCENARIO(halos),      SCENARIO(direct_halos), SCENARIO(awareness),
               SCENARIO(grids),      SCENARIO(operations),   SCENARIO(overflows),
               SCENARIO(statistics), SCENARIO(files),        SCENARIO(bad_fields),
               SCENARIO(bad_files),  SCENARIO(names),        SCENARIO(bounded_memory),
               SCENARIO(tapes)};
    const nd_status early = nd_mpi_allocate(WORLD, nd_f32, ND_EXTENT(9), NULL).status;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    ALL_FAIL(early, ND_ERR_ARGUMENT, "MPI is not running");
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (strcmp(argv[1], all[i].name) != 0) continue;
        all[i].run();
        if (rank == 0) puts("passed");
    }
    OK(nd_trim());
    MPI_Finalize();
}
