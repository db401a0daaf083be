/* The arguments of a variadic call, checked and opened. */
#ifndef NDI_ARGUMENTS_H
#define NDI_ARGUMENTS_H

#include "jit/style.h"

typedef struct ndi_arguments {
    int count;
    const nd_arg *args;
    ndi_operand views[ND_MAX_ARGS]; /* Open where `args` has a view. */
    ndi_queue *queue;               /* The first view's, or NULL. */
    ndi_operand target;             /* Open after ndi_open_operands. */
    ndi_program *program;           /* The caller holds it. */
} ndi_arguments;

/* The status of the first argument that is a failed value, or ND_OK. It sets no message. */
nd_status ndi_first_failure(int count, const nd_arg *args);

/* Both fail unless all the views are on one device. Close the arguments either way. A launch with
 * no views gets the default queue. Operands are only read, and have a destination. */
nd_status ndi_open_program(ndi_program *program, const ndi_style *style, int count,
                           const nd_arg *args, ndi_arguments *opened);
nd_status ndi_open_operands(const nd_view *to, int count, const nd_arg *args,
                            ndi_arguments *opened);

/* The same for views that a built-in program only reads. */
nd_status ndi_open_built_in(ndi_program *program, int count, const nd_arg *args,
                            ndi_arguments *opened);

/* Returns `status`. */
nd_status ndi_close_arguments(ndi_arguments *opened, nd_status status);

/* `view` stands in for an argument that is one. */
void ndi_pass_argument(ndi_call *call, const nd_arg *arg, const ndi_operand *view);
void ndi_pass_arguments(ndi_call *call, const ndi_arguments *opened);

/* Fails if elements of `type` are too large for a kernel to compute on whole. */
nd_status ndi_check_computable(const nd_type *type);

#endif
