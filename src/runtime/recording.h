/* Recordings: lists of commands that keep alive all that they name. */
#ifndef NDI_RECORDING_H
#define NDI_RECORDING_H

#include "runtime/command.h"

/* Copies a command into the queue's recording. False if another thread has just ended that. */
bool ndi_record(ndi_queue *queue, ndi_command command, int count, const ndi_operand *operands,
                nd_status *status);

#endif
