/* Failures, and how all ranks come to share them. */
#ifndef NDM_AGREE_H
#define NDM_AGREE_H

#include "ndcuda_mpi.h"

#include <string.h>

/* Records a failure of this rank. The arguments may point into the previous message. */
void ndm_record_failure(nd_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
#define ndm_fail(status, ...) (ndm_record_failure(status, __VA_ARGS__), (nd_status)(status))

/* Turns MPI's code into `status`, unless there is a failure `so_far`, which stays. */
nd_status ndm_note(nd_status so_far, int code, nd_status status);

/* Fails, on this rank alone, unless MPI is running and `comm` can be used. */
nd_status ndm_check_comm(const char *call, MPI_Comm comm);

/* nd_mpi_agree, with a message that starts with `call`. */
nd_status ndm_agree(const char *call, MPI_Comm comm, nd_status status);

/* The same, and it is also a failure if the ranks' texts, which describe their arguments, differ.
 */
nd_status ndm_agree_on(const char *call, MPI_Comm comm, nd_status status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

typedef struct ndm_text {
    char text[256];
} ndm_text;
ndm_text ndm_show(int rank, const int64_t *values);
#define NDM_SHOW(extent) (ndm_show((extent).rank, (extent).dim).text)

/* A name that differs between any two types, since pointers mean nothing to another rank. */
ndm_text ndm_show_type(const nd_type *type);

#endif
