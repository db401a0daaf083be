/* Runs ndcuda's own kernels on their jobs. */
#ifndef NDI_BUILT_IN_H
#define NDI_BUILT_IN_H

#include "jit/bundles/attempt.h"
#include "jit/job.h"

/* A built-in program: `function` in an embedded header. */
#define NDI_BUILT_IN(header, name) NDI_BUILT_IN_AS(header, name, false)
#define NDI_BUILT_IN_MOVE(header, name) NDI_BUILT_IN_AS(header, name, true)
#define NDI_BUILT_IN_AS(header, name, moves_)                                                      \
    {                                                                                              \
        .source = "#include \"ndk/" header "\"\n", .function = "nd::ops::" name,                   \
        .path = "<ndcuda>", .built_in = true, .moves = (moves_)                                    \
    }

typedef struct ndi_job {
    const ndi_job_form *form;
    const void *values;
} ndi_job;

/* A job from designated initialisers, which lives until its block ends, or from a pointer. */
#define NDI_JOB(tag, ...) NDI_JOB_AT(tag, (&(tag){__VA_ARGS__}))
#define NDI_JOB_AT(tag, pointer)                                                                   \
    ((ndi_job){&tag##_form, _Generic(pointer, tag * : pointer, const tag * : pointer)})

/* Starts a call with the job's fields. More arguments may follow them. */
nd_status ndi_start_job(ndi_call *call, ndi_job job);

/* Runs a job of the style `each` on a checked extent. */
nd_status ndi_run_job(ndi_program *program, ndi_job job, ndi_queue *queue, int rank,
                      const int64_t *dim);

/* Only gets the code ready for that, so that it will not fail after other work has changed data. */
nd_status ndi_load_job(ndi_program *program, ndi_job job, ndi_queue *queue, int rank,
                       const int64_t *dim);

/* Runs a job of the style `blocks`. */
static inline nd_status ndi_run_blocks(ndi_program *program, ndi_job job, ndi_queue *queue,
                                       int64_t blocks) {
    return ndi_run_job(program, job, queue, 1, &blocks);
}

#endif
