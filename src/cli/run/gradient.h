/* --gradient-check. */
#ifndef NDI_CLI_GRADIENT_H
#define NDI_CLI_GRADIENT_H

#include "cli/run/launch.h"

/* It makes inputs of its own, like those of `ran`. */
void cli_check_gradient(const cli_launch *ran, cli_verdict *verdict);

#endif
