/* The calling thread's latest failure. */
#ifndef NDI_ERROR_H
#define NDI_ERROR_H

#include "ndcuda.h"

#include <errno.h>

/* A public call starts with this. Until its block is left, this thread's messages and profile rows
 * have its `name`, unless it was made by another public call, whose name then stays. */
#define NDI_ENTER(name)                                                                            \
    ndi_entered *const ndi_owned_call __attribute__((cleanup(ndi_leave), unused)) = ndi_enter(name)

/* Something to do as the outermost call ends. */
typedef struct ndi_ending {
    void (*run)(struct ndi_ending *own);
} ndi_ending;

typedef struct ndi_entered {
    const char *name;
    ndi_ending *ending;
} ndi_entered;

/* NULL unless the call is the outermost. */
ndi_entered *ndi_enter(const char *name);

static inline void ndi_leave(ndi_entered *const *owned_call) {
    ndi_entered *own = *owned_call;
    if (!own) return;
    if (own->ending) own->ending->run(own->ending);
    *own = (ndi_entered){0};
}

/* This thread's outermost call. It has no name outside of one. */
ndi_entered *ndi_outermost(void);

/* Starts a block that runs the user's own code, whose calls are outermost again. */
#define NDI_CALL_BACK()                                                                            \
    const ndi_entered ndi_paused_call __attribute__((cleanup(ndi_resume), unused)) = ndi_pause()

ndi_entered ndi_pause(void);
void ndi_resume(const ndi_entered *paused_call);

/* The name of the outermost call. */
const char *ndi_current_call(void);

/* Records a failure. The arguments may point into the previous message. */
void ndi_record_failure(nd_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records a failure and is its status: a macro, so that analysers see that it is never ND_OK. */
#define ndi_fail(status, ...) (ndi_record_failure(status, __VA_ARGS__), (nd_status)(status))
#define ndi_out_of_memory() ndi_fail(ND_ERR_MEMORY, "the host is out of memory")

/* For a failed call on a file, whose errno value is `error`. */
#define ndi_fail_io(error, ...)                                                                    \
    ((error) == ENOMEM ? ndi_out_of_memory() : ndi_fail(ND_ERR_IO, __VA_ARGS__))

/* The latest failure's message, without the name of its call. */
const char *ndi_last_cause(void);

enum { NDI_MESSAGE_BYTES = 16384 }; /* Room for the start of a compiler's log. */

typedef struct ndi_failure {
    nd_status status;
    char message[NDI_MESSAGE_BYTES];
} ndi_failure;

/* For work whose failures are not the user's to see. Until this is called with NULL, the thread's
 * latest failure is the one in `aside`. */
void ndi_set_failures_aside(ndi_failure *aside);

/* Unless `status` is ND_OK, puts a file's path in the latest failure. */
nd_status ndi_blame_file(const char *path, nd_status status);

/* For a value that a failed call returns but that has no status of its own: a NULL type, or an
 * extent of rank -1. Keeps that call's status and message, or reports `problem` if there was none.
 */
nd_status ndi_inherit_failure(nd_status status, const char *problem);

/* A list of sizes or positions as "(4, 4)", for messages. */
typedef struct ndi_tuple {
    char text[24 * ND_MAX_RANK];
} ndi_tuple;
ndi_tuple ndi_show(int rank, const int64_t *values);
#define NDI_SHOW(shaped) (ndi_show((shaped).rank, (shaped).dim).text)
#define NDI_SHOW_INDEX(index) (ndi_show((index).rank, (index).at).text)

#endif
