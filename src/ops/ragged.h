/* Ragged output for other operations. */
#ifndef NDI_RAGGED_H
#define NDI_RAGGED_H

#include "core/view.h"
#include "jit/program.h"

/* nd_emit of a built-in program. The first argument is a view, and gives the queue. */
nd_ragged ndi_emit_built_in(ndi_program *program, const nd_type *type, const nd_extent *domain,
                            int count, const nd_arg *args);

static inline nd_ragged ndi_failed_rows(nd_status status) {
    return (nd_ragged){
        .status = status, .values = ndi_failed_view(status), .offsets = ndi_failed_view(status)};
}

#endif
