/* The arguments of a variadic call, checked and opened. */
#ifndef NDI_ARGUMENTS_H
#define NDI_ARGUMENTS_H

#include "jit/call.h"

typedef struct ndi_arguments {
    int count;
    const nd_arg *args;
    ndi_operand views[ND_MAX_ARGS]; /* Open where `args` has a view. */
    ndi_queue *queue;               /* The first view's, or NULL. */
} ndi_arguments;

/* The status of the first argument that is a failed value, or ND_OK. It sets no message. */
nd_status ndi_first_failure(int count, const nd_arg *args);

/* Fails unless all the views are on one device. Close the arguments either way. */
nd_status ndi_open_arguments(int count, const nd_arg *args, ndi_use use, ndi_arguments *opened);
void ndi_close_arguments(ndi_arguments *opened);

void ndi_pass_argument(ndi_call *call, const ndi_arguments *opened, int i);

/* Acquires the program of a user's kernel. Release it by the kernel's handle. */
nd_status ndi_acquire_kernel(nd_kernel kernel, ndi_program **program);

#endif
