/* Learns what a variable is, by compiling the program's source with a table of facts about it. */
#ifndef NDI_PROBE_H
#define NDI_PROBE_H

#include "jit/program.h"

/* Finds a variable that is to be copied to or from elements of `type`. The result lives as long as
 * the program. */
nd_status ndi_find_variable(ndi_program *program, const char *name, const nd_type *type,
                            const ndi_variable **variable);

/* Reads the start of the value that the source gives it. */
nd_status ndi_read_initial(const ndi_program *program, const ndi_variable *variable, void *data,
                           int64_t bytes);

/* Asks a rehearsal's device for the probe that a note tells of. The program's function is the
 * variable. */
nd_status ndi_rehearse_probe(ndi_program *program, const ndi_device *device, int count,
                             const nd_arg *types);

#endif
