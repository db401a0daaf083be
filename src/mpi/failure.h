/* This thread's latest failure, in the name of the nd_mpi_ call that the user made. */
#ifndef NDM_FAILURE_H
#define NDM_FAILURE_H

#include "ndcuda_mpi.h"

#include <string.h>

enum { NDM_MESSAGE_BYTES = 8192 };

typedef struct ndm_call {
    const char *name;
    bool has_inherited; /* The latest failure was passed in. */
} ndm_call;

/* A public call starts with this, and makes no other nd_mpi_ call. One that starts inside it comes
 * from the user's release function, and has its own name until it returns. */
#define NDM_ENTER()                                                                                \
    const ndm_call ndm_outer __attribute__((cleanup(ndm_leave), unused)) = ndm_enter(__func__)
ndm_call ndm_enter(const char *name);
void ndm_leave(const ndm_call *outer);

const char *ndm_current_call(void);

/* Records a failure of this rank. The arguments may point into the previous message. */
void ndm_record_failure(nd_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define ndm_fail(status, ...) (ndm_record_failure(status, __VA_ARGS__), (nd_status)(status))
#define ndm_out_of_memory() ndm_fail(ND_ERR_MEMORY, "the host is out of memory")

/* Turns MPI's code into `status`, unless there is a failure `so_far`, which stays. */
nd_status ndm_note(nd_status so_far, int code, nd_status status);

/* Returns the status of a value that the user passed in. If that is a failure, its message names
 * the user's own call, and so stays whole. */
nd_status ndm_inherit(nd_status status);

/* These fail for a failed, zeroed or freed view, and for a NULL type. */
nd_status ndm_check_view(nd_view view);
nd_status ndm_check_type(const nd_type *type);

/* The latest message without the name of its call, unless it was inherited. */
const char *ndm_cause(void);

/* Unless `status` is ND_OK, puts the current call's name on the failure of an inner one. */
nd_status ndm_adopt(nd_status status);

/* Tells tapes that the view's values have come from another rank, in the current call. */
nd_status ndm_received(nd_view view);

#endif
