/** @file
 * Bundles: compiled kernels that ship with a program. Include ndcuda.h.
 *
 * `ndcuda bundle` makes one from a run of the program. With it, the program needs no compiler and
 * no source files. A bundle is code, to be trusted as a shared library is. */
#ifndef NDCUDA_API_BUNDLES_H
#define NDCUDA_API_BUNDLES_H

#include "types.h"

ND_BEGIN_API_

/** Adds a bundle to those in which this process seeks code and absent source files, as
 *  NDCUDA_BUNDLE does. ND_ERR_IO if it is unreadable, cut short or damaged, and ND_ERR_UNSUPPORTED
 *  if it is of a later format. Nothing of it is then used. */
nd_status nd_bundle_load(const char *path);

/** The same for one that is linked into the program. The bytes are copied. */
nd_status nd_bundle_load_memory(const void *bytes, size_t size);

/** Options of nd_bundle_make. Any may be zero. */
typedef struct nd_bundle_options {
    /** Such as "cpu,sm_80,sm_90". The default is those of the earlier bundle, or else "cpu". */
    const char *targets;
    /** Runs the programs whose calls are to be added, with NDCUDA_BUNDLE_NOTES set to `notes` in
     *  their environment. If it returns false, so that the run failed, nothing is changed. */
    bool (*run)(void *context, const char *notes);
    /** Told of each piece of code that has been built. The two are never called at once. */
    void (*progress)(void *context, int64_t done, int64_t total, const char *kernel);
    /** Told of each thing that is left out, such as a raw kernel that the CPU cannot run. */
    void (*warn)(void *context, const char *message);
    void *context;
    uint64_t reserved_[8];
} nd_bundle_options;

/** Makes a bundle, or adds to one and brings it up to date, on all cores. This is `ndcuda bundle`.
 *  It needs each target's compiler, and no GPU. A failure leaves an earlier bundle as it was. */
nd_status nd_bundle_make(const char *path, const nd_bundle_options *options);

/** A table of a bundle's kernels, targets and sizes, to be passed to free(), or NULL on failure. */
char *nd_bundle_describe(const char *path);

ND_END_API_

#endif
