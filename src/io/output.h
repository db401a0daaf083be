/* A file that is written aside, and takes the place of any earlier one only when it is whole. */
#ifndef NDI_OUTPUT_H
#define NDI_OUTPUT_H

#include "ndcuda.h"

#include <limits.h>

typedef struct ndi_output {
    FILE *file;
    char aside[PATH_MAX], target[PATH_MAX];
} ndi_output;

/* An earlier file's permissions are kept, and a link to it stays a link. End the output either
 * way. */
nd_status ndi_begin_output(const char *path, ndi_output *output);
nd_status ndi_put(ndi_output *output, const void *bytes, size_t size);

/* Puts the file in place if `status` is ND_OK, and otherwise removes it. Returns the first
 * failure. */
nd_status ndi_end_output(ndi_output *output, nd_status status);

#endif
