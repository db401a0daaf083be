/* A call as a bundle keeps it, which jit/bundles/notes.c has encoded. */
#ifndef NDI_STORED_CALL_H
#define NDI_STORED_CALL_H

#include "core/wire.h"
#include "jit/bundles/notes.h"

/* Its views have made-up addresses and no storage, and its values are zero. */
typedef struct ndi_stored_call {
    const char *name, *text; /* These point into the bytes. */
    int count;
    nd_arg args[NDI_MAX_NOTED];
} ndi_stored_call;

/* False if the bytes are no call. */
bool ndi_decode_call(ndi_wire bytes, ndi_stored_call *call);

/* Makes the long axes so much longer that plans for large arrays apply, and keeps the kind of each
 * layout. False if they are that long already. The sizes may no longer suit the operation. */
bool ndi_enlarge_call(ndi_stored_call *call);

/* One line for a person: the kernel or operation, and the types of its arguments. */
void ndi_print_call(const ndi_stored_call *call, bool has_kernel, ndi_text *out);

#endif
