/* The parts of `ndcuda bench`: cases, the job that one case works on, and results. */
#ifndef NDI_CLI_BENCH_H
#define NDI_CLI_BENCH_H

#include "cli/bench/cub.h"
#include "cli/cli.h"

typedef struct bench_job bench_job;

enum { FREE = -1 }; /* A size that follows from the bytes asked for. */

typedef struct bench_case {
    const char *name;
    void (*prepare)(bench_job *job); /* Sets `bytes`, unless the case measures a latency. */
    nd_status (*run)(void *job);
    bool (*check)(bench_job *job); /* After one run. */
    const nd_type *scalar;
    nd_extent shape;
    nd_index order;                  /* For a permutation. */
    int components;                  /* If the elements are vectors. */
    int shrink;                      /* Slow work takes this much less data, if not 0. */
    nd_status (*plain)(void *job);   /* The same work in plain C, on the CPU. */
    bench_cub_work cub;              /* The same work in CUB, on a GPU. */
    bool needs_cuda;                 /* It is left out of a build without. */
    nd_status (*direct)(void *job);  /* The same work by a call of BLAS or an FFT, on any device. */
    const char *library;             /* It is skipped on a device that lacks "BLAS" or "FFT". */
    nd_status (*forward)(void *job); /* For a gradient: the program with no tape. */
    const char *function;            /* Its kernel. */
} bench_case;

/* Each list ends with a NULL name. */
extern const bench_case bench_layouts[], bench_kernels[], bench_raw[], bench_operations[],
    bench_everyday[], bench_simulation[], bench_products[], bench_transforms[], bench_tables[],
    bench_gradients[], bench_latencies[];

struct bench_job {
    const bench_case *what;
    bool on_gpu;
    const nd_type *type;
    nd_extent extent;
    int64_t count;    /* Of that extent. */
    double bytes;     /* What one run has to read and write, in whole 32-byte sectors. */
    double tolerance; /* Of a float in a check, relative to its size. */
    nd_view to, a, b;
    nd_view found;      /* A selection's count. */
    bench_cub_call cub; /* Its `work` is set once it is prepared. */
    nd_view copy_to, copy_from;
    nd_kernel kernel;
    nd_rng rng;
    void *state; /* The case's own, which bench_end passes to this: */
    void (*release)(void *state);
    char folder[32]; /* For files, once bench_path has made it. */
    int owned_count;
    nd_array owned[16];
};

/* Makes the case's arrays, of about `bytes` each. Free sizes are odd, or multiples of 32. */
void bench_begin(bench_job *job, const bench_case *what, int64_t bytes, bool aligned);
void bench_end(bench_job *job);

/* Arrays that last until bench_end: zeros; and floats in [0, 1) or random bits. */
nd_array bench_zeros(bench_job *job, const nd_type *type, nd_extent extent);
nd_array bench_noise(bench_job *job, const nd_type *type, nd_extent extent);

/* Makes `a` of noise and `to` of zeros, and counts their bytes. The second makes `to` like `a`. */
void bench_prepare(bench_job *job, const nd_type *result, nd_extent extent);
void bench_prepare_alike(bench_job *job);

/* A packed copy of a view on the host, which lasts as long. */
const void *bench_values(bench_job *job, nd_view view);

bool bench_is_near(const bench_job *job, double got, double wanted); /* By its tolerance. */

typedef struct bench_name {
    char text[64];
} bench_name;
bench_name bench_path(bench_job *job, const char *name);

/* A function of kernels.cu. */
nd_kernel bench_kernel(const char *function);

/* What the cases are measured against: a copy of `bytes`, and for a latency a bare launch on a GPU
 * or a fixed sum on the CPU. Neither goes through the library. */
void bench_prepare_yardstick(bench_job *job);
nd_status bench_yardstick(void *context);

/* The same on a GPU, in bare.cu. Each returns CUDA's error. */
int bench_bare_copy(void *to, const void *from, size_t bytes, struct CUstream_st *stream);
int bench_bare_launch(struct CUstream_st *stream);

/* Gets a case ready for CUB, and returns the array that takes the place of `to`. */
nd_view bench_prepare_cub(bench_job *job);
nd_status bench_run_cub(void *context);

typedef struct bench_result {
    const char *name;
    bool on_gpu;
    nd_extent extent;
    double bytes, of_plain, of_cub, of_direct, of_forward; /* Any may be 0. */
    nd_timing timing;
} bench_result;

/* What results depend on, beyond the code. */
typedef struct bench_setting {
    nd_device_info device;
    int64_t bytes;
    bool aligned;
} bench_setting;

/* Google Benchmark's JSON. These die in a build without Jansson, and on a bad file. */
void bench_need_json(void);
void bench_save(const char *path, const bench_setting *setting, const bench_result *results,
                int count);
void bench_load_baseline(const char *path, const bench_setting *setting);

/* A case's ratio and its spread in that baseline. False if it has no such case. */
bool bench_baseline_of(const char *name, double *ratio, double *spread);

#endif
