/* The ndcuda tool: finds the subcommand and runs it. */
#include "cli/cli.h"

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run a kernel on files and generated arrays, with no host code", cli_run},
    {"show", "print or draw what a file holds", cli_show},
    {"bench", "measure speed, as ratios to plain code in the same run", cli_bench},
    {"bundle", "compile a program's kernels ahead of time, to ship with it", cli_bundle},
    {"cache", "show or clear the cache of compiled kernels", cli_cache},
    {"info", "list the version, devices, compilers and optional parts", cli_info},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *stream) {
    fprintf(stream, "Usage: ndcuda COMMAND [ARGUMENT...]\n\nCommands:\n");
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fprintf(stream, "\nOptions:\n  --help     show this text, or that of a command\n  --version  "
                    "show the version\n");
}

static int finish(int code) {
    if (fflush(stdout) != 0 || ferror(stdout)) cli_die(EXIT_FAILURE, "cannot write the output");
    return code;
}

int main(int argc, char **argv) {
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(name, "--version") == 0) {
        printf("ndcuda %s\n", nd_version());
        return EXIT_SUCCESS;
    }
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0) return finish(commands[i].run(argc - 1, argv + 1));
    if (argc > 1) fprintf(stderr, "ndcuda: \"%s\" is not a command\n", name);
    print_usage(stderr);
    return CLI_USAGE;
}
