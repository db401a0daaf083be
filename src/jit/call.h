/* One launch of a program: its arguments are passed in order, and then it is run. */
#ifndef NDI_CALL_H
#define NDI_CALL_H

#include "jit/program.h"
#include "runtime/operand.h"

/* Large, so it is started with ndi_start_call and not by an initialiser. */
typedef struct ndi_call {
    ndi_signature signature;
    int operand_count, arg_count;
    ndi_operand operands[NDI_MAX_SLOTS];
    int64_t shapes[NDI_MAX_SLOTS][2 * ND_MAX_RANK];
    void *args[1 + 2 * NDI_MAX_SLOTS];
} ndi_call;

void ndi_start_call(ndi_call *call);

/* The view is const in the kernel unless the operand writes. */
void ndi_pass_view(ndi_call *call, const ndi_operand *operand);

/* These two keep the pointer, and read through it when the call is run. */
void ndi_pass_value(ndi_call *call, const nd_type *type, const void *element);
void ndi_pass_index(ndi_call *call, int rank, const int64_t *at);

void ndi_pass_constant(ndi_call *call, int value);
void ndi_pass_type(ndi_call *call, const nd_type *type);

/* Calls the function for each index of a checked extent. */
nd_status ndi_run_each(ndi_program *program, ndi_call *call, ndi_queue *queue, int rank,
                       const int64_t *dim);

/* Calls the function in each thread of a GPU grid of blocks of NDK_THREADS. There may be fewer
 * blocks than asked for. */
nd_status ndi_run_grid(ndi_program *program, ndi_call *call, ndi_queue *queue, int64_t blocks);

#endif
