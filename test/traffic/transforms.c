/* What ndcuda's own kernels do for a transform. The work of cuFFT is not counted. */
#include "traffic.h"

/* Small factors keep the simulator's transform quick. */
enum { HEIGHT = 2025 * STRETCH, WAVES = 1024 * STRETCH + 1 };

/* The copy of the spectrum that divides by n. A real inverse also mends two of its planes. */
static void invert(const nd_type *type, nd_view spectrum) {
    const nd_array to = any(type, ND_EXTENT(HEIGHT, type == nd_c64 ? WAVES : 2 * (WAVES - 1)));
    count_from_here(2 * bytes_of(spectrum));
    ND_CHECK(nd_inverse_fft(to, spectrum, ND_INDEX(0, 1)));
}

static void inverse(const nd_type *type) { invert(type, any(nd_c64, ND_EXTENT(HEIGHT, WAVES))); }

static void inverse_transposed(const nd_type *type) {
    invert(type, nd_transpose(any(nd_c64, ND_EXTENT(WAVES, HEIGHT))));
}

const traffic_case traffic_transforms[] = {{"fft/inverse", inverse, "f32 c64"},
                                           {"fft/inverse-transposed", inverse_transposed, "f32"},
                                           {0}};
