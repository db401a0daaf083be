/* The ndcuda tool: its subcommands, and how they talk to the user. */
#ifndef NDI_CLI_H
#define NDI_CLI_H

#include <getopt.h>
#include <ndcuda.h>

enum { CLI_USAGE = 2 };

/* Each gets its own name as argv[0] and returns the exit code. */
int cli_bench(int argc, char **argv);
int cli_bundle(int argc, char **argv);
int cli_cache(int argc, char **argv);
int cli_info(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_show(int argc, char **argv);

/* Prints one message, under the subcommand's name, and exits. */
_Noreturn void cli_die(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints such a message, and goes on. */
void cli_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The library's latest message, without the name of its call. */
const char *cli_last_cause(void);

/* Dies with the library's message unless `status` is ND_OK. */
void cli_check(nd_status status);

/* Dies unless the array is valid. It is freed when the tool dies, if it has not been by then. */
nd_array cli_own(nd_array array);

/* Dies now if a file could not be saved there later. */
void cli_check_writable(const char *path);

/* Dies if `memory` is NULL. */
void *cli_need(void *memory);

/* Zeroed memory, and formatted text, that last as long as the process. */
void *cli_keep(size_t count, size_t size);
char *cli_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Shows what is being done on a terminal, until the next such call. "" clears it. */
void cli_progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

enum { CLI_OPERAND = 1 };

/* getopt_long, in order: an operand, negative numbers included, is CLI_OPERAND with its text in
 * optarg. It answers --help with `usage`, and dies on an unknown option. `options` includes
 * CLI_HELP. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options,
                    const char *usage);
#define CLI_HELP                                                                                   \
    { "help", no_argument, NULL, 'h' }

/* These die, naming `what`, unless all of `text` is such a number. */
double cli_real(const char *text, const char *what);
int64_t cli_integer(const char *text, const char *what, int64_t least, int64_t most);

/* "7x5", or "" for rank 0. */
nd_extent cli_extent(const char *text, const char *what);

/* Seconds with a fitting unit. */
typedef struct cli_duration {
    char text[24];
} cli_duration;
cli_duration cli_show_time(double seconds);

/* What to show a GPU's code for: the default device if that is a GPU, and otherwise an H100. */
static inline int cli_capability(void) {
    nd_device_info device;
    cli_check(nd_device_describe(NULL, &device));
    return device.capability ? device.capability : 90;
}

static inline char *cli_ptx(nd_kernel kernel) { return nd_kernel_ptx(kernel, cli_capability()); }

#endif
