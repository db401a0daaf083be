/* A flow in a periodic box, by a pseudo-spectral method: derivatives are products in Fourier space.
 * It follows a lattice of vortices whose drift and decay are known, and then lets random ones
 * merge. */
#include "sample.h"

#include <math.h>

static const double viscosity = 2e-3, wind_x = 0.2, wind_y = 0.1;

/* The velocity, and the slopes of the vorticity. */
enum { U, V, SLOPE_X, SLOPE_Y, TERMS };

typedef struct flow {
    nd_array x, y, kx, ky;   /* Rows for x, and columns for y. */
    nd_array picture, terms; /* In space. The rest are in Fourier space. */
    nd_array vorticity, stage, carried, waves;
    nd_array factors;     /* These turn vorticity into each term. */
    nd_array k2, is_kept; /* The upper third of the frequencies would alias, and is dropped. */
} flow;

static flow make_flow(int n) {
    const int half = n / 2 + 1;
    const nd_extent space = ND_EXTENT(n, n), spectrum = ND_EXTENT(n, half);
    const flow f = {nd_field(nd_f64, ND_EXTENT(n)),
                    nd_field(nd_f64, ND_EXTENT(n, 1)),
                    nd_field(nd_f64, ND_EXTENT(half)),
                    nd_field(nd_f64, ND_EXTENT(n, 1)),
                    nd_field(nd_f64, space),
                    nd_field(nd_f64, ND_EXTENT(TERMS, n, n)),
                    nd_field(nd_c128, spectrum),
                    nd_field(nd_c128, spectrum),
                    nd_field(nd_c128, spectrum),
                    nd_field(nd_c128, ND_EXTENT(TERMS, n, half)),
                    nd_field(nd_c128, ND_EXTENT(TERMS, n, half)),
                    nd_field(nd_f64, spectrum),
                    nd_field(nd_f64, spectrum)};
    const nd_view ky = nd_project(f.ky, 1, 0);
    ND_CHECK(nd_linspace(f.x, 0, 2 * M_PI * (n - 1) / n));
    ND_CHECK(nd_copy(nd_project(f.y, 1, 0), f.x));
    ND_CHECK(nd_linspace(f.kx, 0, half - 1));
    ND_CHECK(nd_linspace(ky, 0, n - 1));
    ND_CHECK(nd_linspace(nd_slice(ky, 0, half, ND_REST, 1), half - n, -1));
    ND_CHECK(nd_eval(f.k2, "a * a + b * b", f.kx, f.ky));
    ND_CHECK(nd_eval(f.is_kept, "a > 0 && 9 * a < b * b", f.k2, n));

    /* i * (ky / k2, -kx / k2, kx, ky) */
    const double weights[TERMS][4] = {{0, 1, 0, 0}, {-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
    for (int term = 0; term < TERMS; term++) {
        const double *w = weights[term];
        ND_CHECK(nd_eval(nd_project(f.factors, 0, term),
                         "nd::complex<double>(0, (d * a + e * b) / max(c, 1.0) + f * a + g * b)",
                         f.kx, f.ky, f.k2, w[0], w[1], w[2], w[3]));
    }
    return f;
}

static void release(const flow *f) {
    const nd_array all[] = {f->x,       f->y,         f->kx,     f->ky,      f->picture,
                            f->terms,   f->vorticity, f->stage,  f->carried, f->waves,
                            f->factors, f->k2,        f->is_kept};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) nd_free(all[i]);
    ND_CHECK(nd_trim());
}

/* A Runge-Kutta step of three stages. */
static void step(const flow *f, double dt) {
    for (int left = 3; left > 0; left--) {
        const nd_view from = left == 3 ? f->vorticity : f->stage,
                      to = left == 1 ? f->vorticity : f->stage;
        ND_CHECK(nd_eval(f->waves, "a * b", f->factors, from));
        ND_CHECK(nd_inverse_fft(f->terms, f->waves, ND_INDEX(1, 2)));
        ND_CHECK(nd_eval(f->picture, "(a + b) * c + (d + e) * f", nd_project(f->terms, 0, U),
                         wind_x, nd_project(f->terms, 0, SLOPE_X), nd_project(f->terms, 0, V),
                         wind_y, nd_project(f->terms, 0, SLOPE_Y)));
        ND_CHECK(nd_fft(f->carried, f->picture, ND_INDEX(0, 1)));
        ND_CHECK(nd_eval(to, "(a - b * (c + d * e * f)) * g", f->vorticity, dt / left, f->carried,
                         viscosity, f->k2, from, f->is_kept));
    }
}

static void run(const flow *f, double dt, int steps) {
    ND_CHECK(nd_record_begin(ND_DEFAULT_QUEUE));
    step(f, dt);
    const nd_recording one_step = nd_record_end(ND_DEFAULT_QUEUE);
    for (int i = 0; i < steps; i++) ND_CHECK(nd_replay(one_step));
    ND_CHECK(nd_recording_free(one_step));
    ND_CHECK(nd_inverse_fft(f->picture, f->vorticity, ND_INDEX(0, 1)));
}

/* Waves of one length do not disturb each other, so these only drift with the wind and fade. */
static void draw_lattice(const flow *f, nd_view to, double time) {
    ND_CHECK(nd_eval(to, "(sin(3 * (a - b)) * sin(4 * (c - d)) + cos(5 * (a - b))) * e", f->x,
                     wind_x * time, f->y, wind_y * time, exp(-25 * viscosity * time)));
}

int main(int argc, char **argv) {
    const int n = size_from(argc, argv, simulated() ? 16 : 128), steps = simulated() ? 4 : 50;
    const double dt = 0.02;
    const flow f = make_flow(n);
    const nd_view exact = nd_project(f.terms, 0, 0);

    draw_lattice(&f, f.picture, 0);
    const nd_status status = nd_fft(f.vorticity, f.picture, ND_INDEX(0, 1));
    if (status == ND_ERR_UNSUPPORTED) return release(&f), skip(nd_last_error());
    ND_CHECK(status);
    run(&f, dt, steps);
    draw_lattice(&f, exact, dt * steps);
    double error = 0;
    ND_CHECK(nd_eval(exact, "abs(a - b)", exact, f.picture));
    ND_CHECK(nd_read_reduce(exact, ND_MAX, nd_f64, &error));
    printf("%d x %d: greatest error %.1e after %d steps\n", n, n, error, steps);
    EXPECT(error < 1e-5);

    ND_CHECK(nd_random_normal(f.picture, &(nd_rng){.seed = 1}, 0, 0.15 * n));
    ND_CHECK(nd_fft(f.vorticity, f.picture, ND_INDEX(0, 1)));
    ND_CHECK(nd_eval(f.vorticity, "a * exp(-b / 60)", f.vorticity, f.k2));
    run(&f, dt, simulated() ? 1 : 500);
    draw("spectral.png", f.picture);
    release(&f);
}
