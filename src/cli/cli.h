/* The subcommands of the ndcuda tool. Each gets its own name as argv[0] and returns the exit code.
 */
#ifndef NDI_CLI_H
#define NDI_CLI_H

#include <ndcuda.h>

enum { CLI_USAGE = 2 };

int cli_info(int argc, char **argv);
int cli_bench(int argc, char **argv);

#endif
