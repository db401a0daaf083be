/* What a tape knows about a public call, beyond which views it uses. */
#ifndef NDI_GRAD_RULE_H
#define NDI_GRAD_RULE_H

#include "grad/pass.h"

typedef struct ndi_rule {
    const char *call;
    /* Passes on the gradients of what the step wrote. NULL if there is no derivative, or if the
     * call tells no arguments. If it `is_total`, `taken` has those gradients, and it may change
     * them. */
    void (*reverse)(ndi_pass *pass, nd_view taken);
    /* Unless NULL, it may put another in this one's place, for the step's arguments. */
    const struct ndi_rule *(*refine)(const ndi_step *step);

    unsigned needs; /* A bit for each argument whose values it needs. Later ones follow bit 31. */
    bool needs_result; /* Those of the first, as they are after the step. */
    bool is_total;     /* It writes every element of its destination, and does not read that. */
    bool is_stepped;   /* Its derivative is zero wherever it has one. */
    bool takes_itself; /* Though it is total, `reverse` gets no gradients. */
    bool is_launch;    /* It may write to each view that is not const. Others write to the first. */
    bool has_result;   /* Its destination is a new array, which it has not told. */
    bool reads_to_host, writes_from_host;
} ndi_rule;

#endif
