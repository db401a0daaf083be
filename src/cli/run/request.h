/* What `ndcuda run` has been asked to do. */
#ifndef NDI_CLI_REQUEST_H
#define NDI_CLI_REQUEST_H

#include "cli/values.h"

/* Something to do with one array after the launch. */
typedef struct cli_action {
    int option, value;
    const char *text; /* "NAME=PATH" or "NAME", and then just the path. */
} cli_action;

/* An argument, what a variable is set to, or a member of a struct among those. */
typedef struct cli_value {
    const char *name; /* May be "". */
    const char *text;
    bool is_member;
    int holder; /* A member's struct. */
} cli_value;

/* A kernel and its launch, as typed. A per-element kernel has no sizes. */
typedef struct cli_subject {
    const char *path, *function, *grid, *block, *shared;
} cli_subject;

typedef struct cli_sweep {
    const char *name, **values;
    int count;
} cli_sweep;

typedef struct cli_request {
    char **words; /* The command line, from "run" on. */
    cli_subject own, against;
    const char *device, *json;
    cli_value *values; /* The arguments, then the variables, then members. */
    int argument_count, value_count;
    nd_kernel_options options;
    nd_extent domain; /* The rank is -1 if none was given. */
    uint64_t seed;
    cli_sweep *sweeps;
    int sweep_count, combinations;
    cli_action *actions;
    int action_count, rounds;
    double flops;
    cli_tolerance tolerance;
    bool has_tolerance, compares, checks_gradient, times, watches;
    bool shows_source, shows_assembly, shows_ptx, shows_sass, shows_info;
} cli_request;

enum { CLI_SAVE = 256, CLI_EXPECT, CLI_PRINT };

static inline bool cli_has_action(const cli_request *request, int option) {
    for (int i = 0; i < request->action_count; i++)
        if (request->actions[i].option == option) return true;
    return false;
}

static inline bool cli_is_variable(const cli_request *request, int value) {
    return value >= request->argument_count && !request->values[value].is_member;
}

static inline bool cli_shows_code(const cli_request *request) {
    return request->shows_source || request->shows_assembly || request->shows_ptx ||
           request->shows_sass;
}

#endif
