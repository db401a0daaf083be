/* Heat spreads from a hot square: a stencil loop, with its kernel in heat.cu. */
#include "sample.h"

#include <math.h>

static double total_heat(nd_view field) {
    double total = 0;
    ND_CHECK(nd_read_reduce(field, ND_SUM, nd_f64, &total));
    return total;
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 128 : 4096), steps = simulated() ? 10 : 200;
    nd_array u = nd_field(nd_f32, ND_EXTENT(n, n)), next = nd_field(nd_f32, u.extent);
    nd_kernel step = nd_kernel_from_file(SAMPLES "heat.cu", "step", NULL);
    nd_extent interior = ND_EXTENT(n - 2, n - 2);

    /* A section is a view, so filling it writes into the field. */
    ND_CHECK(nd_fill(nd_section(u, ND_INDEX(n / 2 - 8, n / 2 - 8), ND_EXTENT(16, 16)), 100.0f));
    double before = total_heat(u);

    /* The first launch compiles the kernel, or finds it in the cache. */
    ND_CHECK(nd_for_each(step, interior, next, u, 0.2f));
    ND_CHECK(nd_wait(ND_DEFAULT_QUEUE));

    double start = seconds();
    for (int i = 0; i < steps; i++) {
        ND_CHECK(nd_for_each(step, interior, next, u, 0.2f));
        nd_array old = u; /* Assignment copies the handle, not the cells. */
        u = next;
        next = old;
    }
    ND_CHECK(nd_wait(ND_DEFAULT_QUEUE)); /* A GPU is still working when the loop ends. */
    double elapsed = seconds() - start;

    show("every 6th cell near the centre",
         nd_slice(nd_slice(u, 0, n / 2 - 12, 5, 6), 1, n / 2 - 12, 5, 6));
    printf("%d steps of %d x %d on %s", steps, n, n, nd_device_of(u));
    if (!simulated())
        printf(": %.3f s, %.1f GB/s", elapsed, 2.0 * sizeof(float) * n * n * steps / elapsed / 1e9);

    /* No heat has reached the edge, so none is lost; but the peak has dropped. */
    float centre = 0;
    ND_CHECK(nd_get(u, ND_INDEX(n / 2, n / 2), &centre, sizeof centre));
    double after = total_heat(u);
    printf("\ntotal heat: %.1f before, %.1f after\n", before, after);
    EXPECT(fabs(after - before) < 1e-4 * before);
    EXPECT(centre > 0 && centre < 100);
    draw("heat.png", nd_section(u, ND_INDEX(n / 2 - 48, n / 2 - 48), ND_EXTENT(96, 96)));

    nd_kernel_free(step);
    nd_free(u);
    nd_free(next);
    ND_CHECK(nd_trim());
}
