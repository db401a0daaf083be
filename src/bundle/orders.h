/* The pieces of code that a draft's calls need, found by rehearsing each for each target. */
#ifndef NDI_ORDERS_H
#define NDI_ORDERS_H

#include "bundle/draft.h"

/* One variant for one target. */
typedef struct ndi_order {
    ndi_image image;      /* Its `recipe` is a source of the draft. */
    ndi_program *program; /* Held. */
    ndi_signature signature;
    bool is_needed; /* By a call that is not optional. */
    bool is_built, is_wanted;
    bool is_refused; /* It is sound, but its target cannot run it. */
} ndi_order;

typedef struct ndi_need {
    ndi_draft_call *call;
    ndi_order *order;
} ndi_need;

typedef struct ndi_orders {
    ndi_text all;   /* Of pointers to ndi_order. */
    ndi_text needs; /* Of ndi_need. */
    void *index;    /* A search tree. */
} ndi_orders;

/* Free the orders either way. */
nd_status ndi_find_orders(ndi_draft *draft, ndi_orders *orders);
void ndi_orders_free(ndi_orders *orders);

/* The order for the same variant and target as an image, or NULL. */
ndi_order *ndi_order_like(const ndi_orders *orders, const ndi_image *image);

#endif
