#include "cli/run/results.h"

#include "cli/file.h"
#include "cli/run/gradient.h"

#include <limits.h>
#include <unistd.h>

static void print_text(char *text) {
    cli_check(text ? ND_OK : nd_last_status());
    puts(text);
    free(text);
}

void cli_print_code(const cli_launch *own) {
    if (own->request->shows_source) print_text(nd_kernel_source(own->kernel));
    if (own->request->shows_assembly) print_text(nd_kernel_assembly(own->kernel));
    if (own->request->shows_ptx) print_text(cli_ptx(own->kernel));
    if (own->request->shows_sass) print_text(nd_kernel_sass(own->kernel, cli_capability()));
}

void cli_print_results(const cli_launch *own) {
    const cli_request *request = own->request;
    for (int i = 0; i < request->action_count; i++) {
        const int value = request->actions[i].value;
        if (request->actions[i].option == CLI_PRINT)
            cli_print_values(cli_label(request, value), own->values[value].as.view);
    }
}

static void compare_with_cpu(const cli_launch *on_gpu, cli_verdict *verdict) {
    const cli_request *request = on_gpu->request;
    cli_launch on_cpu = cli_open_on_cpu(on_gpu);
    cli_run_launch(&on_cpu, false);
    for (int i = 0; i < request->value_count; i++)
        if (cli_is_comparable(&on_cpu, i))
            cli_compare(cli_text("%s, GPU against CPU", cli_label(request, i)),
                        on_gpu->values[i].as.view, on_cpu.values[i].as.view, request->tolerance,
                        verdict);
    cli_close_launch(&on_cpu);
}

/* A table has two axes, even if it was saved from fewer. */
static nd_view as_saved_from(nd_view got, nd_view table) {
    const bool is_column = table.extent.rank == 2 && table.extent.dim[1] == 1;
    if (!is_column || got.extent.rank > 1 || nd_type_component(got.type) != got.type) return table;
    return nd_size(got) == nd_size(table) ? nd_view_as(table, got.extent) : table;
}

void cli_check_results(const cli_launch *own, cli_verdict *verdict) {
    const cli_request *request = own->request;
    if (request->compares) compare_with_cpu(own, verdict);
    if (request->checks_gradient) cli_check_gradient(own, verdict);
    for (const cli_action *action = request->actions;
         action < request->actions + request->action_count; action++) {
        if (action->option != CLI_EXPECT) continue;
        nd_array expected = cli_load(action->text, &(nd_options){.memory = ND_HOST}, stderr);
        const nd_view got = own->values[action->value].as.view;
        cli_compare(cli_label(request, action->value), got,
                    cli_ends_in(action->text, CLI_TABLES) ? as_saved_from(got, expected) : expected,
                    request->tolerance, verdict);
        nd_free(expected);
    }
}

const char *cli_name_checks(const cli_request *request) {
    const char *names = request->compares ? "the CPU" : NULL;
    for (int i = 0; i < request->action_count; i++)
        if (request->actions[i].option == CLI_EXPECT)
            names = cli_text("%s%s%s", names ? names : "", names ? " and " : "",
                             request->actions[i].text);
    return names;
}

/* Saves a corner of the array elsewhere, which finds a type or rank that the format refuses. */
static nd_status rehearse_save(const char *path, nd_view view) {
    char folder[] = "/tmp/ndcuda-XXXXXX", trial[PATH_MAX];
    if (!mkdtemp(folder)) return ND_OK;
    snprintf(trial, sizeof trial, "%s/trial%s", folder, strrchr(path, '.'));
    for (int axis = 0; axis < view.extent.rank; axis++)
        if (view.extent.dim[axis] > 5) view = nd_slice(view, axis, 0, 5, 1);
    nd_status status = nd_save(trial, view);
    unlink(trial);
    rmdir(folder);
    return status;
}

/* An array that cannot be saved goes first, so that the other outputs stay untouched. */
void cli_save_results(const cli_launch *own) {
    const cli_request *request = own->request;
    for (int rehearses = request->action_count > 1; rehearses >= 0; rehearses--)
        for (const cli_action *action = request->actions;
             action < request->actions + request->action_count; action++) {
            const nd_view view = own->values[action->value].as.view;
            if (action->option != CLI_SAVE || (rehearses && !rehearse_save(action->text, view)))
                continue;
            cli_progress("saving %s", action->text);
            cli_check(nd_save(action->text, view));
        }
    cli_progress("%s", "");
}
