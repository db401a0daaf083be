/* How an operation makes do with a bundle's code, and how a bundle learns what code to hold.
 *
 * An operation's tuned plan depends on sizes and strides, and so does its kernel. Its general plan
 * takes one kernel for all: it has ND_MAX_RANK axes, and no constant that follows from a layout.
 *
 *     NDI_ATTEMPTS(attempt, queue, status)
 *         status = attempt.is_general ? run_generally(...) : run_tuned(...);
 *
 * The body is skipped if `status` is a failure. With no bundle, it runs once. With one, it is tried
 * on bundled code as tuned, then as general, and at last as tuned with a compiler. So a body that
 * fails must have changed nothing that it reads. It is left only at its end. */
#ifndef NDI_ATTEMPT_H
#define NDI_ATTEMPT_H

#include "jit/program.h"
#include "runtime/queue.h"

/* What makes a device one that runs nothing, and only reports the variants that it is asked for. */
typedef struct ndi_rehearsal {
    bool is_general; /* It takes every operation's general plan, and otherwise the tuned one. */
    bool drops_hints;
    nd_status (*collect)(struct ndi_rehearsal *own, ndi_program *program,
                         const ndi_signature *signature);
    ndi_variant latest; /* It has only its signature. */
} ndi_rehearsal;

/* If so, an operation takes no short cut that another size or layout would not allow. */
static inline bool ndi_rehearses_generally(const ndi_queue *queue) {
    return queue->device->rehearsal && queue->device->rehearsal->is_general;
}

typedef struct ndi_attempt {
    const ndi_queue *queue;
    int count; /* Of those that have begun. */
    int ways;  /* See ndi_choose. */
    bool is_general, holds_back;
} ndi_attempt;

#define NDI_ATTEMPTS(attempt, queue_, status)                                                      \
    for (ndi_attempt attempt = {.queue = (queue_)}; ndi_next_attempt(&(attempt), &(status));)

bool ndi_next_attempt(ndi_attempt *attempt, nd_status *status);

/* For a general plan that has several kernels: returns `own`, which is below `ways`. In a rehearsal
 * the body runs once for each way, and this returns that. */
int ndi_choose(ndi_attempt *attempt, int own, int ways);

/* Gives layouts the axes of a general plan, if the attempt is one. */
static inline void ndi_suit_attempt(const ndi_attempt *attempt, int count, ndi_layout *layouts) {
    for (int i = 0; i < count && attempt->is_general; i++)
        ndi_pad_axes(&layouts[i], 0, ND_MAX_RANK);
}

/* Whether this thread is in an attempt that must not compile. */
bool ndi_holds_back(void);

/* Takes all that a signature says of layouts out of it. */
void ndi_generalise(ndi_signature *signature);

#endif
