/* Memory that is lent to another library, whose work on it ndcuda cannot see. */
#ifndef NDI_LOAN_H
#define NDI_LOAN_H

#include "runtime/operand.h"

/* Orders a borrower after the work on an array. It may be called twice. */
typedef nd_status ndi_ordering(const ndi_operand *operand, struct CUstream_st *stream);

/* What must come before a view's address is given out. */
nd_status ndi_prepare_loan(const nd_view *view, const ndi_operand *operand, ndi_ordering *order,
                           struct CUstream_st *stream);

typedef struct ndi_loan {
    uint64_t storage;
    nd_memory memory; /* ND_HOST for anything on the CPU device. */
    int ordinal;
    int64_t host_shift; /* From a view's address to the host's. */
} ndi_loan;

/* Keeps the view's storage alive, and orders the borrower's CUDA `stream` after the work on it. */
nd_status ndi_lend(const nd_view *view, struct CUstream_st *stream, ndi_loan *loan);
void ndi_end_loan(ndi_loan loan);

#endif
