#include "cli/cli.h"

static const char usage[] =
    "Usage: ndcuda cache [clear]\n"
    "Shows the cache of compiled kernels. With clear, or --clear, it is emptied first.\n"
    "NDCUDA_CACHE_DIR places the cache, and NDCUDA_CACHE_MB bounds it.\n";

int cli_cache(int argc, char **argv) {
    static const struct option options[] = {{"clear", no_argument, NULL, 'c'}, CLI_HELP, {0}};
    bool clears = false;
    for (int option; (option = cli_next_option(argc, argv, "", options, usage)) != -1;
         clears = true)
        if (option == CLI_OPERAND && strcmp(optarg, "clear") != 0)
            cli_die(CLI_USAGE, "\"%s\" is not an action", optarg);
    if (clears) cli_check(nd_cache_clear());
    nd_cache_info cache;
    cli_check(nd_cache_describe(&cache));
    if (!*cache.directory)
        cli_die(EXIT_FAILURE,
                "there is none: NDCUDA_CACHE_DIR must name a directory that only you can write to");
    printf("directory %s\nkernels   %lld\nsize      %.1f of %.0f MiB\n", cache.directory,
           (long long)cache.entries, (double)cache.bytes / (1 << 20),
           (double)cache.limit / (1 << 20));
    return EXIT_SUCCESS;
}
