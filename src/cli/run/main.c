/* The command line of `ndcuda run`. */
#include "cli/argument.h"
#include "cli/file.h"
#include "cli/run/execute.h"
#include "cli/run/experiment.h"
#include "cli/run/json.h"
#include "cli/run/literal.h"
#include "cli/run/survey.h"
#include "cli/run/variant.h"
#include "cli/run/watch.h"

#include <ctype.h>
#include <math.h>
#include <sys/stat.h>

enum { MAX_COMBINATIONS = 10000 };

static const char usage[] =
    "Usage: ndcuda run FILE.cu FUNCTION [NAME=]ARGUMENT... [OPTION...]\n"
    "Runs a kernel with no host code. With nothing else to do, it prints the first array.\n\n"
    "  ndcuda run scale.cu scale out=zeros:f32:7x5 in=in.npy 0.5 --save out=out.npy\n\n"
    "Arguments, in the kernel's order after its index:\n"
    "  a.npy  a.png  a.csv  a.tsv        a file\n"
    "  a.npz:NAME  a.safetensors:NAME    one array of a file\n"
    "  a.raw:TYPE:EXTENT                 packed elements; also .bin\n"
    "  zeros:TYPE:EXTENT                 also ones and arange; full takes :VALUE\n"
    "  uniform:TYPE:EXTENT[:LOW:HIGH]    also normal[:MEAN:DEVIATION] and integers:LOW:HIGH\n"
    "  3  0.5  0.5f  true  f32x2:1,2     a number, typed as in C, or an element of a TYPE\n"
    "  null                              a null pointer, for a __global__ function\n"
    "  {n=3,x=0.5f,p=a.npy}              one of its structs; an array in it becomes a pointer\n"
    "  TYPE is like f32, u8, f32x3 or f64x2x2. EXTENT is like 7x5, or empty for rank 0.\n\n"
    "Launching:\n"
    "  --domain EXTENT      the indices to visit (default: the first array's extent)\n"
    "  --grid XxYxZ --block XxYxZ [--shared BYTES]   launch a __global__ function instead\n"
    "  --grid 1000/TILE,4   with commas, sizes are integer expressions of macros; / rounds up\n"
    "  --set VARIABLE=ARGUMENT   set a __constant__ or __device__ variable first\n"
    "  --device DEVICE      cpu, cuda or cuda:N\n"
    "  --check              skip and report indices that are out of range\n"
    "  --debug              on the CPU, compile unoptimised for a debugger\n"
    "  --fast-math          allow fused and approximate arithmetic\n"
    "  -D NAME[=VALUE], -I DIRECTORY\n"
    "  --gpu-flag FLAG      for a GPU's compiler, such as --maxrregcount=64\n"
    "  --seed N             for the random fills (default: 0)\n"
    "  --watch              run again whenever the source, or a header beside it, is saved\n\n"
    "Results, where NAME may also be an argument's number, from 1, or a variable that was set:\n"
    "  --print NAME         print an array\n"
    "  --save NAME=FILE     save it in any of those formats, or as .vti for ParaView\n"
    "  --expect NAME=FILE   compare it with a file\n"
    "  --compare            run on the CPU too, and compare every array with the GPU's\n"
    "  --gradient-check     compare the gradient for each array of floats with central "
    "differences\n"
    "  --tolerance X        set both of these:\n"
    "  --rtol X, --atol X   allow atol + rtol * |expected| (default: 1e-5 and 1e-8)\n"
    "  --time               time further launches, each from the same inputs, beside a copy\n"
    "  --repeat N           the same, in N rounds (default: 15, or fewer if they are slow)\n"
    "  --flops N            the same, with GFLOP/s for N operations a launch\n"
    "  --json FILE          save times, checks and resources\n"
    "  --source, --assembly print the generated C++, or what the device's compiler made of it\n"
    "  --ptx, --sass        print the PTX, or a GPU's machine code; neither needs a GPU\n"
    "  --info               print registers, shared memory and occupancy\n\n"
    "Experiments, which check and time each variant and print one table:\n"
    "  --sweep NAME=A,B,C   a variant for each value of a macro, and each combination of several\n"
    "  --against FILE.cu:FUNCTION   compare every array with that kernel's, and time it too\n"
    "  --against-grid, --against-block, --against-shared   its launch, where that differs\n"
    "  With nothing else to check against, the first variant that works is the reference.\n"
    "  What is printed or saved comes from the best variant.\n\n"
    "Exit status: 0 on success, 1 if any variant fails or differs, 2 on wrong usage.\n";

enum {
    DOMAIN = CLI_PRINT + 1,
    GRID,
    BLOCK,
    SHARED,
    DEVICE,
    CHECK,
    DEBUG,
    FAST_MATH,
    SEED,
    WATCH,
    COMPARE,
    GRADIENT_CHECK,
    TOLERANCE,
    RTOL,
    ATOL,
    TIME,
    REPEAT,
    SOURCE,
    ASSEMBLY,
    PTX,
    SASS,
    INFO,
    SET,
    GPU_FLAG,
    FLOPS,
    JSON,
    SWEEP,
    AGAINST,
    AGAINST_GRID,
    AGAINST_BLOCK,
    AGAINST_SHARED
};

static const struct option options[] = {{"domain", 1, NULL, DOMAIN},
                                        {"grid", 1, NULL, GRID},
                                        {"block", 1, NULL, BLOCK},
                                        {"shared", 1, NULL, SHARED},
                                        {"device", 1, NULL, DEVICE},
                                        {"check", 0, NULL, CHECK},
                                        {"debug", 0, NULL, DEBUG},
                                        {"fast-math", 0, NULL, FAST_MATH},
                                        {"seed", 1, NULL, SEED},
                                        {"watch", 0, NULL, WATCH},
                                        {"print", 1, NULL, CLI_PRINT},
                                        {"save", 1, NULL, CLI_SAVE},
                                        {"expect", 1, NULL, CLI_EXPECT},
                                        {"compare", 0, NULL, COMPARE},
                                        {"gradient-check", 0, NULL, GRADIENT_CHECK},
                                        {"tolerance", 1, NULL, TOLERANCE},
                                        {"rtol", 1, NULL, RTOL},
                                        {"atol", 1, NULL, ATOL},
                                        {"time", 0, NULL, TIME},
                                        {"repeat", 1, NULL, REPEAT},
                                        {"source", 0, NULL, SOURCE},
                                        {"assembly", 0, NULL, ASSEMBLY},
                                        {"ptx", 0, NULL, PTX},
                                        {"sass", 0, NULL, SASS},
                                        {"info", 0, NULL, INFO},
                                        {"set", 1, NULL, SET},
                                        {"gpu-flag", 1, NULL, GPU_FLAG},
                                        {"flops", 1, NULL, FLOPS},
                                        {"json", 1, NULL, JSON},
                                        {"sweep", 1, NULL, SWEEP},
                                        {"against", 1, NULL, AGAINST},
                                        {"against-grid", 1, NULL, AGAINST_GRID},
                                        {"against-block", 1, NULL, AGAINST_BLOCK},
                                        {"against-shared", 1, NULL, AGAINST_SHARED},
                                        CLI_HELP,
                                        {0}};

static int find_name(const cli_request *request, const char *name, size_t length) {
    for (int i = 0; i < request->value_count; i++)
        if (cli_is_word(name, length, request->values[i].name) ||
            (i < request->argument_count && cli_is_word(name, length, cli_text("%d", i + 1))))
            return i;
    return -1;
}

static void add_operand(cli_request *request, const char *word) {
    if (!request->own.path || !request->own.function) {
        *(request->own.path ? &request->own.function : &request->own.path) = word;
        return;
    }
    if (request->argument_count == ND_MAX_ARGS)
        cli_die(CLI_USAGE, "a kernel takes at most %d arguments", ND_MAX_ARGS);
    const size_t length = cli_name_length(word);
    const int namesake = length ? find_name(request, word, length) : -1;
    if (namesake >= 0 && namesake < request->argument_count)
        cli_die(CLI_USAGE, "two arguments are named %.*s", (int)length, word);
    cli_value *place = &request->values[request->argument_count];
    memmove(place + 1, place,
            (size_t)(request->value_count++ - request->argument_count++) * sizeof *place);
    *place = (cli_value){.name = cli_text("%.*s", (int)length, word),
                         .text = length ? word + length + 1 : word};
}

static void add_variable(cli_request *request, const char *word) {
    const char *equals = strchr(word, '=');
    if (!equals || equals == word)
        cli_die(CLI_USAGE, "\"%s\" is not of the form VARIABLE=ARGUMENT, in --set", word);
    const char *name = cli_text("%.*s", (int)(equals - word), word);
    for (int i = request->argument_count; i < request->value_count; i++)
        if (strcmp(request->values[i].name, name) == 0) cli_die(CLI_USAGE, "%s is set twice", name);
    request->values[request->value_count++] = (cli_value){.name = name, .text = equals + 1};
}

/* A comma in brackets is part of its value. */
static void add_sweep(cli_request *request, const char *word) {
    const size_t length = cli_name_length(word);
    if (!length || isdigit((unsigned char)*word))
        cli_die(CLI_USAGE, "\"%s\" is not of the form NAME=A,B,C, in --sweep", word);
    cli_sweep *sweep = &request->sweeps[request->sweep_count++];
    sweep->name = cli_text("%.*s", (int)length, word);
    sweep->values = cli_keep(strlen(word), sizeof *sweep->values);
    for (const char *at = word + length, *start; *at;) {
        int open = 0;
        for (start = ++at; *at && (*at != ',' || open > 0); at++)
            open += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (at == start) cli_die(CLI_USAGE, "\"%s\" has an empty value, in --sweep", word);
        sweep->values[sweep->count++] = cli_text("%.*s", (int)(at - start), start);
    }
    if (sweep->count > MAX_COMBINATIONS / request->combinations)
        cli_die(CLI_USAGE, "the sweeps have more than %d combinations", MAX_COMBINATIONS);
    request->combinations *= sweep->count;
}

/* Both the path and the function may hold colons, so the longest path that exists is taken. */
static void set_against(cli_request *request, const char *word) {
    const char *split = NULL, *guess = NULL;
    for (const char *at = word; *at; at++) {
        struct stat info;
        if (*at == '.' || *at == '/') guess = NULL;
        if (*at != ':') continue;
        if (!guess) guess = at;
        if (stat(cli_text("%.*s", (int)(at - word), word), &info) == 0 && !S_ISDIR(info.st_mode))
            split = at;
    }
    if (!split) split = guess;
    if (!split || split == word || !split[1])
        cli_die(CLI_USAGE, "\"%s\" is not of the form FILE.cu:FUNCTION, in --against", word);
    if (request->against.path) cli_die(CLI_USAGE, "there can be only one --against");
    request->against.path = cli_text("%.*s", (int)(split - word), word);
    request->against.function = split + 1;
}

static void set_flops(cli_request *request) {
    request->flops = cli_real(optarg, "--flops");
    if (!(request->flops > 0 && isfinite(request->flops)))
        cli_die(CLI_USAGE, "%s is not a count above 0, in --flops", optarg);
}

static void append(const char *const *list, const char *item) {
    while (*list) list++;
    *(const char **)list = item;
}

static void set_tolerance(cli_request *request, int option) {
    const double value = cli_real(optarg, "the tolerance");
    if (!(value >= 0)) cli_die(CLI_USAGE, "the tolerance %s is not 0 or more", optarg);
    request->has_tolerance = true;
    if (option != ATOL) request->tolerance.relative = value;
    if (option != RTOL) request->tolerance.absolute = value;
}

static void take_option(cli_request *request, int option) {
    switch (option) {
    case CLI_OPERAND: add_operand(request, optarg); break;
    case 'D': append(request->options.defines, optarg); break;
    case 'I': append(request->options.include_dirs, optarg); break;
    case DOMAIN: request->domain = cli_extent(optarg, "--domain"); break;
    case GRID: request->own.grid = optarg; break;
    case BLOCK: request->own.block = optarg; break;
    case SHARED: request->own.shared = optarg; break;
    case SET: add_variable(request, optarg); break;
    case GPU_FLAG: append(request->options.gpu_flags, optarg); break;
    case SWEEP: add_sweep(request, optarg); break;
    case AGAINST: set_against(request, optarg); break;
    case AGAINST_GRID: request->against.grid = optarg; break;
    case AGAINST_BLOCK: request->against.block = optarg; break;
    case AGAINST_SHARED: request->against.shared = optarg; break;
    case FLOPS: set_flops(request); break;
    case JSON: request->json = optarg; break;
    case DEVICE: request->device = optarg; break;
    case CHECK: request->options.checked = true; break;
    case DEBUG: request->options.debug = true; break;
    case FAST_MATH: request->options.fast_math = true; break;
    case SEED: request->seed = (uint64_t)cli_integer(optarg, "--seed", 0, INT64_MAX); break;
    case WATCH: request->watches = true; break;
    case COMPARE: request->compares = true; break;
    case GRADIENT_CHECK: request->checks_gradient = true; break;
    case TOLERANCE:
    case RTOL:
    case ATOL: set_tolerance(request, option); break;
    case REPEAT:
        request->rounds = (int)cli_integer(optarg, "--repeat", 1, 100000); /* Falls through. */
    case TIME: request->times = true; break;
    case SOURCE: request->shows_source = true; break;
    case ASSEMBLY: request->shows_assembly = true; break;
    case PTX: request->shows_ptx = true; break;
    case SASS: request->shows_sass = true; break;
    case INFO: request->shows_info = true; break;
    default: request->actions[request->action_count++] = (cli_action){option, -1, optarg};
    }
}

/* One mistyped output must not leave the others written. */
static void check_output(const char *path) {
    static const char formats[] = ".npy .png .vti " CLI_ARCHIVES " " CLI_TABLES " " CLI_RAW_FILES;
    if (!cli_ends_in(path, formats))
        cli_die(CLI_USAGE, "\"%s\" must end in one of %s", path, formats);
    cli_check_writable(path);
}

static void resolve(const cli_request *request, cli_action *action) {
    const size_t length =
        action->option == CLI_PRINT ? strlen(action->text) : strcspn(action->text, "=");
    if (length == 0 || (action->option != CLI_PRINT && !action->text[length]))
        cli_die(CLI_USAGE, "\"%s\" is not of the form NAME=FILE", action->text);
    action->value = find_name(request, action->text, length);
    if (action->value < 0)
        cli_die(CLI_USAGE, "no argument is named %.*s, and no variable of --set", (int)length,
                action->text);
    action->text += length + (action->option != CLI_PRINT);
    if (action->option == CLI_SAVE) check_output(action->text);
}

static void check_sweeps(const cli_request *request) {
    const cli_macro *macros = cli_macros_of(request, CLI_UNSWEPT);
    for (int i = 0; i < request->sweep_count; i++) {
        const char *name = request->sweeps[i].name;
        if (cli_macro_value(macros, name))
            cli_die(CLI_USAGE, "%s is swept, so no -D or other --sweep may define it", name);
        macros = cli_define(macros, name, "");
    }
}

/* The other kernel is launched like the first, unless its file has no __global__ function. */
static void complete_against(cli_request *request) {
    cli_subject *against = &request->against;
    const bool has_sizes = against->grid || against->block || against->shared;
    if (!against->path && has_sizes)
        cli_die(CLI_USAGE, "--against-grid, --against-block and --against-shared need --against");
    if (!against->path || (!has_sizes && !cli_survey(against->path, request->options.include_dirs,
                                                     cli_macros_of(request, 0), "__global__")
                                              .is_mentioned))
        return;
    if (!against->grid) against->grid = request->own.grid;
    if (!against->block) against->block = request->own.block;
    if (!against->shared) against->shared = request->own.shared;
    if (has_sizes && !(against->grid && against->block))
        cli_die(CLI_USAGE, "a __global__ function needs both --against-grid and --against-block");
}

static void parse(cli_request *request, int argc, char **argv) {
    const size_t most = (size_t)argc;
    request->words = argv;
    request->options.defines = cli_keep(most, sizeof(char *));
    request->options.include_dirs = cli_keep(most, sizeof(char *));
    request->options.gpu_flags = cli_keep(most, sizeof(char *));
    request->values = cli_keep(most, sizeof *request->values);
    request->sweeps = cli_keep(most, sizeof *request->sweeps);
    request->actions = cli_keep(most, sizeof *request->actions);
    for (int option; (option = cli_next_option(argc, argv, "D:I:", options, usage)) != -1;)
        take_option(request, option);
    const cli_subject *own = &request->own;
    if (!own->function) cli_die(CLI_USAGE, "it needs a kernel's file and function");
    if (!own->grid != !own->block || (!own->grid && own->shared))
        cli_die(CLI_USAGE, "a __global__ function needs both --grid and --block");
    cli_add_members(request);
    check_sweeps(request);
    complete_against(request);
    if (own->grid && request->domain.rank >= 0 && (!request->against.path || request->against.grid))
        cli_die(CLI_USAGE, "--domain is for per-element kernels, not for --grid");
    for (int i = 0; i < request->action_count; i++) resolve(request, &request->actions[i]);
    if (request->json) cli_need_json();
    if (request->json) cli_check_writable(request->json);
}

int cli_run(int argc, char **argv) {
    cli_request request = {.domain.rank = -1, .combinations = 1, .tolerance = {1e-5, 1e-8}};
    parse(&request, argc, argv);
    cli_order order = {.task = CLI_DO_ALL};
    if (!cli_take_order(&order) && request.watches) cli_watch(&request);
    if (order.task != CLI_DO_ALL) {
        cli_run_variant(&request, &order);
        return EXIT_SUCCESS;
    }
    return request.sweep_count || request.against.path ? cli_experiment(&request)
                                                       : cli_execute(&request);
}
