/* Whether a call's argument can be a copy, in a text that has reference parameters. */
#ifndef NDI_GRAD_PASSING_H
#define NDI_GRAD_PASSING_H

#include "grad/source/binding.h"

/* What stands before an opening bracket. */
typedef struct ndi_callee {
    ndi_token before, name;
} ndi_callee;

typedef enum ndi_passing {
    NDI_PASSES_PLACE, /* Only the variable itself will do. */
    NDI_PASSES_LOAN,  /* The callee may change it, and has no other way to it. */
    NDI_PASSES_VALUE
} ndi_passing;

/* For the argument at `position`, which the binder has reached. A negative one stands for all. */
ndi_passing ndi_passing_to(const ndi_binder *binder, ndi_callee callee, int position);

#endif
