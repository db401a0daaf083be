/* One compilation for a GPU, as either compiler is given it. */
#ifndef NDI_CUDA_BUILD_H
#define NDI_CUDA_BUILD_H

#include "core/backend.h"

#include <limits.h>

typedef struct ndi_architecture {
    char name[16]; /* As "90" or "90a". */
    bool is_ptx;   /* The driver finishes the code. */
} ndi_architecture;

typedef struct ndi_gpu_build {
    const ndi_source *source;
    const char *scratch;
    char toolkit[PATH_MAX];
    ndi_architecture target;
    ndi_strings directories; /* Of the user's headers. */
    ndi_strings flags;       /* The user's that are for the compiler to see. */
} ndi_gpu_build;

/* Sorts the source's flags into the two lists. One that names an architecture replaces the target,
 * which was chosen for `chip`. */
nd_status ndi_take_flags(ndi_gpu_build *job, int chip);

/* `names` have no leading dashes, and each has a space on both sides. */
bool ndi_flag_in(const char *flag, const char *names);
bool ndi_has_flag(const ndi_gpu_build *job, const char *names);

static inline bool ndi_wants_ptx(const ndi_gpu_build *job) {
    return job->target.is_ptx || (job->source->for_reading && !job->source->disassembles);
}

/* Line information is for profilers, but its paths go into the PTX unescaped. */
bool ndi_allows_line_info(const ndi_gpu_build *job, const ndi_depends *includes);

#endif
