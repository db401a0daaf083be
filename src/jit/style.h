/* A way to call a kernel's function. Each is one file of styles/, which decides what the function
 * is passed, what is generated around it, and how that is launched. */
#ifndef NDI_STYLE_H
#define NDI_STYLE_H

#include "jit/call.h"

#include <ndk/shared/domain.h>

/* What a launch covers. */
typedef struct ndi_shape {
    int rank;
    const int64_t *dim; /* A checked extent of indices, or the blocks. */

    /* Only where the user chooses the grid. */
    const nd_extent *threads;
    size_t shared_bytes;
} ndi_shape;

struct ndi_structs;

typedef struct ndi_style {
    const char *name;

    /* ---- Its parameters */
    bool writes_views; /* Those that the user has not made const. */
    bool takes_pointers;
    bool checks_numbers; /* One that is too large for its parameter is refused. */
    int own_slots;       /* So many first slots are for the entry point, and not the user's. */
    /* Prints the parameters that come before the user's, for a message. NULL if there are none. */
    void (*describe)(ndi_text *out, const ndi_signature *signature);

    /* ---- Its entry points */
    bool is_raw; /* See ndi_source. */
    /* These print what comes before the user's source, and after it. By then, slot K has the type
     * nd_tK. */
    void (*print_head)(ndi_text *out, const ndi_program *program, const ndi_signature *signature);
    void (*print_entry)(ndi_text *out, const ndi_program *program, const ndi_signature *signature);
    /* Unless NULL, this prints the structs and the user's source, in a form of its own. */
    void (*print_source)(ndi_text *out, const ndi_program *program, const ndi_signature *signature,
                         struct ndi_structs *structs);
    /* Either may be NULL. The second fails with its own message for a compiler's log. */
    nd_status (*find_entries)(const ndi_program *program, ndi_variant *variant);
    nd_status (*explain)(const ndi_program *program, const char *log);

    /* ---- Its launch */
    nd_status (*run)(ndi_program *program, ndi_call *call, ndi_queue *queue,
                     const ndi_shape *shape);

    /* The last two serve ndi_run_on_domain. This one, unless NULL, may swap in a faster variant. */
    nd_status (*refine)(ndi_program *program, const ndi_call *call, const int64_t *dim,
                        ndi_variant **variant);
    /* Returns the blocks of a grid. It may choose another entry point, and recut the domain. */
    int64_t (*shape_grid)(const ndi_variant *variant, ndk_domain *domain, int *entry);
} ndi_style;

/* Once for each index. */
extern const ndi_style ndi_each_style;

/* With a block's number, for a shape of rank 1: in each of the block's threads on a grid, and
 * otherwise once. */
extern const ndi_style ndi_blocks_style;

/* Once for each index, with an emitter: see styles/emit.h. */
extern const ndi_style ndi_emit_style;

/* It is a __global__ function, and is launched as it is. */
extern const ndi_style ndi_raw_style;

/* Compiles, caches, orders and records the call, as need be. */
static inline nd_status ndi_run(ndi_program *program, ndi_call *call, ndi_queue *queue,
                                const ndi_shape *shape) {
    return call->signature.style->run(program, call, queue, shape);
}

#endif
