/* The ndcuda tool: finds the subcommand and runs it. */
#include "cli/cli.h"

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"info", "list the version, devices, compilers and optional parts", cli_info},
    {"bench", "measure speed, as ratios to plain code in the same run", cli_bench},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static void print_usage(FILE *stream) {
    fprintf(stream, "Usage: ndcuda COMMAND [ARGUMENT...]\n\nCommands:\n");
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-8s%s\n", commands[i].name, commands[i].summary);
    fprintf(stream, "\nOptions:\n  --help     show this text\n  --version  show the version\n");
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
        if (strcmp(name, commands[i].name) == 0) return commands[i].run(argc - 1, argv + 1);
    if (argc > 1) fprintf(stderr, "ndcuda: \"%s\" is not a command\n", name);
    print_usage(stderr);
    return CLI_USAGE;
}
