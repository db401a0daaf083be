/* What is done with a launch that has run. */
#ifndef NDI_CLI_RESULTS_H
#define NDI_CLI_RESULTS_H

#include "cli/run/launch.h"

/* --source, --assembly, --ptx and --sass. */
void cli_print_code(const cli_launch *own);

/* --print. */
void cli_print_results(const cli_launch *own);

/* --compare, --expect and --gradient-check. */
void cli_check_results(const cli_launch *own, cli_verdict *verdict);

/* What the first two compare with, or NULL. */
const char *cli_name_checks(const cli_request *request);

/* --save. */
void cli_save_results(const cli_launch *own);

#endif
