/* Turns one public call into a step of one open tape. A failure abandons the tape. */
#ifndef NDI_GRAD_NOTING_H
#define NDI_GRAD_NOTING_H

#include "grad/tape.h"
#include "runtime/observer.h"

/* A view that a call has opened. */
typedef struct ndi_use_of {
    nd_view view;
    bool writes, has_run; /* The second says that a command has written to its storage. */
} ndi_use_of;

/* What one tape has made of the call so far. It starts with only the tape. */
typedef struct ndi_noting {
    ndi_tape *tape;
    const struct ndi_rule *rule;
    ndi_step step;
    bool is_told, is_followed; /* The second says that the step has a derivative to use. */
    const char *obstacle;
} ndi_noting;

/* These come as the observer hears of them. */
void ndi_note_arguments(ndi_noting *own, const ndi_told *told);
void ndi_note_use(ndi_noting *own, const nd_view *view, const ndi_operand *operand);
void ndi_note_end(ndi_noting *own, const ndi_text *uses);

#endif
