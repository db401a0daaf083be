#include "cli/run/execute.h"

#include "cli/run/json.h"
#include "cli/run/results.h"
#include "cli/run/timer.h"

static void print_info(const nd_kernel_info *info) {
    if (info->registers == 0)
        printf("%s: no registers or occupancy to show\n", info->device);
    else
        printf("%s: %d registers, %d local bytes, %d shared bytes, %d threads a block, occupancy "
               "%.0f%%\n",
               info->device, info->registers, info->local_bytes, info->shared_bytes, info->threads,
               100 * info->occupancy);
}

static void print_timing(const cli_launch *own, const cli_timing *timing) {
    if (*timing->refusal && own->request->times) cli_die(EXIT_FAILURE, "%s", timing->refusal);
    if (*timing->refusal) {
        cli_warn("it was not timed: %s", timing->refusal);
        return;
    }
    printf("%s on %s: %s, spread %.0f%%, over %lld launches", own->plan->function,
           nd_queue_device(own->queue), cli_show_time(timing->seconds).text, 100 * timing->spread,
           (long long)timing->launches);
    if (timing->bytes > 0)
        printf("; %.1f GB/s, %.2f of a copy", timing->bytes / timing->seconds / 1e9, timing->ratio);
    if (own->request->flops > 0)
        printf("; %.2f GFLOP/s", own->request->flops / timing->seconds / 1e9);
    printf("\n");
}

/* A GPU's code can be shown even for a kernel that the CPU cannot run. */
static bool shows_refused_code(const cli_launch *own) {
    const cli_request *request = own->request;
    if (!(request->shows_ptx || request->shows_sass) ||
        cli_compile_launch(own) != ND_ERR_UNSUPPORTED)
        return false;
    cli_warn("%s", cli_last_cause());
    cli_print_code(own);
    return true;
}

int cli_execute(const cli_request *request) {
    cli_row row = {.plan = cli_make_plan(request, &request->own, CLI_UNSWEPT)};
    cli_report report = {request, .rows = &row, .count = 1, .checks = cli_name_checks(request)};
    cli_outcome *outcome = &row.outcome;
    row.label = row.plan.function;
    if (row.plan.problem) cli_die(CLI_USAGE, "%s", row.plan.problem);
    const bool times = request->times || request->flops > 0 || request->json;
    cli_launch own = cli_open_launch(request, &row.plan);
    if (shows_refused_code(&own)) {
        cli_close_launch(&own);
        return request->action_count || times || request->shows_info ? EXIT_FAILURE : EXIT_SUCCESS;
    }
    cli_run_launch(&own, times);
    cli_print_code(&own);
    if (request->shows_info || request->json)
        cli_check(nd_kernel_describe(own.kernel, &outcome->info));
    if (request->shows_info) print_info(&outcome->info);
    cli_print_results(&own);
    cli_check_results(&own, &outcome->verdict);
    if (times) {
        outcome->timing = cli_time_launch(&own, true);
        print_timing(&own, &outcome->timing);
    }
    cli_save_results(&own);
    if (request->json) {
        cli_check(nd_device_describe(nd_queue_device(own.queue), &report.device));
        cli_save_json(&report);
    }
    const bool is_silent =
        !(request->action_count || request->compares || request->checks_gradient || times ||
          cli_shows_code(request) || request->shows_info);
    if (is_silent && own.first_array >= 0)
        cli_print_values(cli_label(request, own.first_array), own.values[own.first_array].as.view);
    cli_close_launch(&own);
    return cli_is_right(&row) ? EXIT_SUCCESS : EXIT_FAILURE;
}
