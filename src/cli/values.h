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

/* What some comparisons have found. */
typedef struct cli_verdict {
    bool is_quiet; /* Nothing is printed. */
    int compared;
    double greatest;      /* Of the differences. */
    char difference[512]; /* The first one beyond the tolerance, or "". */
} cli_verdict;

/* Says that two things differ beyond the tolerance, and adds that to the verdict. */
void cli_note_difference(cli_verdict *verdict, const char *text);

/* The index of an element by its number, as "2, 0". */
const char *cli_show_position(const nd_extent *extent, int64_t position);

/* Says how two arrays compare, under `title`, and adds that to the verdict. NaN equals NaN. */
void cli_compare(const char *title, nd_view got, nd_view expected, cli_tolerance tolerance,
                 cli_verdict *verdict);

#endif
