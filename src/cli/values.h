/* The numbers in an array, looked at on the host, where that needs no compiler. */
#ifndef NDI_CLI_VALUES_H
#define NDI_CLI_VALUES_H

#include "cli/cli.h"

/* Prints the least, greatest, mean and deviation of each member. */
void cli_print_statistics(nd_view view);

void cli_print_values(const char *name, nd_view view);

/* A value may differ from the expected one by absolute + relative * |expected|. */
typedef struct cli_tolerance {
    double relative, absolute;
} cli_tolerance;

/* Says how two arrays compare, under `title`, and returns whether they agree. NaN equals NaN. */
bool cli_compare(const char *title, nd_view got, nd_view expected, cli_tolerance tolerance);

#endif
