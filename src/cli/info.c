#include "cli/cli.h"

static void print_device(const char *id) {
    nd_device_info info;
    char compiler[1024];
    if (nd_device_describe(id, &info)) {
        printf("device    %s\n", nd_last_error());
        return;
    }
    printf("device    %s: %s, %d %s, %.1f GiB\n", info.id, info.model, info.processors,
           info.is_gpu ? "multiprocessors" : "threads", (double)info.memory_bytes / (1 << 30));
    printf("compiler  %s: %s\n", info.id,
           nd_compiler_describe(id, compiler, sizeof compiler) ? nd_last_error() : compiler);
}

int cli_info(int argc, char **argv) {
    if (argc > 1) {
        bool help = strcmp(argv[1], "--help") == 0;
        fprintf(help ? stdout : stderr, "Usage: ndcuda info\n");
        return help ? EXIT_SUCCESS : CLI_USAGE;
    }
    printf("version   %s\nparts     %s\n", nd_version(), nd_build_parts());
    for (int i = 0; i < nd_device_count(); i++) print_device(nd_device_id(i));
    nd_device_info info;
    if (nd_device_describe("cuda", &info))
        printf("no GPU    %s\n",
               strchr(nd_last_error(), '"') ? strchr(nd_last_error(), '"') : nd_last_error());
    nd_cache_info cache;
    ND_CHECK(nd_cache_describe(&cache));
    printf("cache     %s\n",
           *cache.directory
               ? cache.directory
               : "none (NDCUDA_CACHE_DIR must name a directory that only you can write to)");
    ND_CHECK(nd_device_describe(NULL, &info));
    printf("default   %s\n", info.id);
    return EXIT_SUCCESS;
}
