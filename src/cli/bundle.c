#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "Usage: ndcuda bundle FILE [--for TARGET,...] -- PROGRAM [ARGUMENT...]\n"
    "       ndcuda bundle FILE [--for TARGET,...] --update\n"
    "       ndcuda bundle FILE\n"
    "Runs a program, and adds the compiled code of all that it launched to a bundle. With\n"
    "NDCUDA_BUNDLE=FILE the program then needs no compiler, for arrays of any size and layout.\n"
    "The second form builds a bundle again for this release, and the third lists what is in it.\n"
    "\n"
    "  --for TARGET,...  cpu, and GPUs such as sm_90, which need not be present. They join those\n"
    "                    that the bundle has. A new one is for cpu unless this is given.\n"
    "  --update          run nothing, and compile the sources that the bundle holds\n";

typedef struct making {
    char **command;
    int64_t tenths; /* Of the work, that a log has been told of. */
} making;

/* As for system(), an interrupt goes to the program, whose end is then reported. */
static int spawn_and_wait(char **command, int *outcome) {
    posix_spawnattr_t attributes;
    sigset_t restored;
    sigemptyset(&restored);
    void (*const earlier)(int) = signal(SIGINT, SIG_IGN);
    if (earlier != SIG_IGN) sigaddset(&restored, SIGINT);
    signal(SIGCHLD, SIG_DFL);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    int error = posix_spawnp(&child, *command, NULL, &attributes, command, environ);
    while (!error && waitpid(child, outcome, 0) < 0) error = errno == EINTR ? 0 : errno;
    posix_spawnattr_destroy(&attributes);
    signal(SIGINT, earlier);
    return error;
}

static bool run(void *context, const char *notes) {
    char **command = ((making *)context)->command;
    /* The program compiles what it needs, and the bundle may not be there yet. */
    unsetenv("NDCUDA_BUNDLE");
    unsetenv("NDCUDA_NO_COMPILE");
    int outcome = 0;
    const int error =
        setenv("NDCUDA_BUNDLE_NOTES", notes, 1) ? errno : spawn_and_wait(command, &outcome);
    unsetenv("NDCUDA_BUNDLE_NOTES");
    if (error)
        cli_warn("cannot run \"%s\": %s", *command, strerror(error));
    else if (WIFSIGNALED(outcome))
        cli_warn("\"%s\" was ended by a signal: %s", *command, strsignal(WTERMSIG(outcome)));
    else if (outcome)
        cli_warn("\"%s\" ended with status %d", *command, WEXITSTATUS(outcome));
    return !error && !outcome;
}

static void show_progress(void *context, int64_t done, int64_t total, const char *kernel) {
    making *own = context;
    cli_progress("built %" PRId64 " of %" PRId64 ": %.*s", done, total,
                 (int)strcspn(kernel, "( ") % 50, kernel);
    if (isatty(STDERR_FILENO) || 10 * done / total == own->tenths) return;
    own->tenths = 10 * done / total;
    cli_warn("built %" PRId64 " of %" PRId64, done, total);
}

static void warn(void *context, const char *message) {
    (void)context;
    cli_warn("warning: %s", message);
}

/* After making one, the first line is enough. */
static void list(const char *path, bool in_full) {
    char *text = nd_bundle_describe(path);
    if (!text) cli_check(nd_last_status());
    cli_progress("%s", "");
    if (text && !in_full) text[strcspn(text, "\n")] = '\0';
    if (in_full)
        printf("%s: %s", path, text);
    else
        cli_warn("%s: %s", path, text);
    free(text);
}

int cli_bundle(int argc, char **argv) {
    static const struct option options[] = {
        {"for", required_argument, NULL, 'f'}, {"update", no_argument, NULL, 'u'}, CLI_HELP, {0}};
    int own_count = 1;
    while (own_count < argc && strcmp(argv[own_count], "--") != 0) own_count++;
    const char *path = NULL, *targets = NULL;
    bool updates = false;
    for (int option; (option = cli_next_option(own_count, argv, "", options, usage)) != -1;) {
        if (option == CLI_OPERAND && path)
            cli_die(CLI_USAGE, "\"%s\" is one argument too many; a program comes after --", optarg);
        if (option == CLI_OPERAND) path = optarg;
        if (option == 'f') targets = targets ? cli_text("%s,%s", targets, optarg) : optarg;
        updates |= option == 'u';
    }
    const bool runs = own_count < argc;
    if (!path) cli_die(CLI_USAGE, "no bundle is named");
    if (runs && own_count + 1 == argc) cli_die(CLI_USAGE, "no program comes after --");
    if (runs && updates)
        cli_die(CLI_USAGE, "--update runs no program; a run updates the bundle too");
    if (targets && !runs && !updates) cli_die(CLI_USAGE, "--for needs a program, or --update");
    if (runs || updates)
        cli_check(nd_bundle_make(
            path, &(nd_bundle_options){.targets = targets,
                                       .run = runs ? run : NULL,
                                       .progress = show_progress,
                                       .warn = warn,
                                       .context = &(making){argv + own_count + 1, 0}}));
    list(path, !runs && !updates);
    return EXIT_SUCCESS;
}
