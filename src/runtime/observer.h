/* Lets a layer above the operations follow what the public calls do to arrays. It hears of each
 * view that a call uses and of each command, with no help from the operation. An operation may also
 * tell its arguments. While there is no observer, each of these costs one test. */
#ifndef NDI_OBSERVER_H
#define NDI_OBSERVER_H

#include "ndcuda.h"

struct ndi_device;
struct ndi_operand;

/* The arguments of a public call. */
typedef struct ndi_told {
    const char *text;                  /* An expression, or a function's or variable's name. */
    const struct ndi_program *program; /* A user's, or NULL. */
    int count;
    const nd_arg *args;
    int more_count; /* The variadic ones, which follow. */
    const nd_arg *more;
    const nd_view *more_views; /* Or these. */
} ndi_told;

typedef struct ndi_observer_calls {
    /* Before any write. The arguments may not have been checked. */
    void (*tell)(const ndi_told *told);
    /* The operand is open, and has the layout that will be used. */
    void (*use)(const nd_view *view, const struct ndi_operand *operand);
    /* The user has been given its address. */
    void (*loan)(const nd_view *view, const struct ndi_operand *operand);
    void (*run)(int count, const struct ndi_operand *operands);
    /* An allocation has failed. True if the observer has freed memory for it. */
    bool (*give_way)(const struct ndi_device *device, int64_t bytes);
} ndi_observer_calls;

extern const ndi_observer_calls *_Atomic ndi_observer;

/* With some members of an ndi_told. */
#define NDI_TELL(...)                                                                              \
    do {                                                                                           \
        const ndi_observer_calls *ndi_own = ndi_observer;                                          \
        if (ndi_own) ndi_own->tell(&(ndi_told){__VA_ARGS__});                                      \
    } while (0)

/* The members for some arguments, each of which ND_ARG takes. */
#define NDI_NOTED(...) NDI_NOTED_AS(ND_ARGS_(~, __VA_ARGS__))
#define NDI_NOTED_AS(...) NDI_NOTED_IN(__VA_ARGS__)
#define NDI_NOTED_IN(first, count_, ...) .count = (count_), .args = __VA_ARGS__

static inline void ndi_notice_use(const nd_view *view, const struct ndi_operand *operand) {
    const ndi_observer_calls *own = ndi_observer;
    if (own) own->use(view, operand);
}

/* True if the observer may have queued a copy of the array, which the borrower must wait for. */
static inline bool ndi_notice_loan(const nd_view *view, const struct ndi_operand *operand) {
    const ndi_observer_calls *own = ndi_observer;
    if (own) own->loan(view, operand);
    return own;
}

static inline void ndi_notice_run(int count, const struct ndi_operand *operands) {
    const ndi_observer_calls *own = ndi_observer;
    if (own) own->run(count, operands);
}

static inline bool ndi_ask_for_memory(const struct ndi_device *device, int64_t bytes) {
    const ndi_observer_calls *own = ndi_observer;
    return own && own->give_way(device, bytes);
}

#endif
