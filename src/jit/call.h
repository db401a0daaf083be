/* One launch of a program: its arguments are passed in order, and then it is run. */
#ifndef NDI_CALL_H
#define NDI_CALL_H

#include "jit/program.h"
#include "runtime/command.h"

/* Large, so it is started with ndi_start_call and not by an initialiser. */
typedef struct ndi_call {
    ndi_signature signature;
    bool only_loads; /* Running it gets the code ready, and launches nothing. */
    int operand_count, arg_count;
    ndi_operand operands[NDI_MAX_SLOTS];
    int64_t shapes[NDI_MAX_SLOTS][2 * ND_MAX_RANK];
    void *args[1 + 2 * NDI_MAX_SLOTS];
    int arg_bytes[1 + 2 * NDI_MAX_SLOTS];
} ndi_call;

void ndi_start_call(ndi_call *call, ndi_style style);

/* The view is const in the kernel unless the operand writes. */
void ndi_pass_view(ndi_call *call, const ndi_operand *operand);

/* These three keep the pointer, and read through it when the call is run. */
void ndi_pass_value(ndi_call *call, const nd_type *type, const void *element);
void ndi_pass_index(ndi_call *call, int rank, const int64_t *at);
void ndi_pass_pointer(ndi_call *call, const nd_type *type, const void *const *pointer);

/* A struct that host and kernel code both declare, as a type for ndi_pass_value. */
#define NDI_SHARED_STRUCT(tag)                                                                     \
    { .kind = NDI_UNSIGNED, .size = sizeof(tag), .name = #tag, .spelling = #tag }

void ndi_pass_constant(ndi_call *call, int value);

/* Calls the function for each index of a checked extent, which for NDI_BLOCKS has rank 1. */
nd_status ndi_run(ndi_program *program, ndi_call *call, ndi_queue *queue, int rank,
                  const int64_t *dim);

/* Launches the __global__ function of an NDI_RAW call. */
nd_status ndi_run_raw(ndi_program *program, ndi_call *call, ndi_queue *queue, const ndi_grid *grid);

/* Submits a launch of the variant, with the call's operands, as the program's latest. */
nd_status ndi_submit_launch(ndi_program *program, const ndi_variant *variant, const ndi_call *call,
                            ndi_queue *queue, ndi_launch *launch);

/* Calls the function for each index of the first view, with the views as its only arguments. */
nd_status ndi_run_on_views(ndi_program *program, ndi_queue *queue, int count,
                           const ndi_operand *views);

/* Gets the code ready for that, so that it will not fail after other work has changed data. */
nd_status ndi_load_for_views(ndi_program *program, ndi_queue *queue, int count,
                             const ndi_operand *views);

#endif
