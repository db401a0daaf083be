/* The loss is a sum of all floats after a launch, each with a random weight. One input number is
 * moved at a time, so results that do not depend on it add no rounding to the difference. */
#include "cli/run/gradient.h"

#include <float.h>
#include <math.h>
#include <ndcuda_grad.h>

enum { MOST_PARTS = 256, MOST_TRIED = 40 };

/* Real floats of one argument: all of it, a member, or a side of its complex numbers. */
typedef struct part {
    const char *title;
    nd_view now, before, slopes;
    nd_array after, weights; /* `after` has the results with no number moved. */
} part;

typedef struct check {
    cli_launch launch;
    int count;
    part parts[MOST_PARTS];
    bool is_input[ND_MAX_ARGS];
    nd_array sums; /* Two for each part. */
    double epsilon;
    cli_tolerance tolerance;
} check;

/* `views` are one argument, its first values and its gradient. */
static void list_parts(check *own, const char *title, const nd_view views[3]) {
    const nd_type *type = views->type;
    int members = 0;
    const nd_member_info *member = nd_type_members(type, &members);
#define LIST(name, function, ...)                                                                  \
    list_parts(own, name,                                                                          \
               (nd_view[]){function(views[0] __VA_ARGS__), function(views[1] __VA_ARGS__),         \
                           function(views[2] __VA_ARGS__)})
    cli_check(views->status);
    if (nd_type_component(type) != type) LIST(title, nd_components, );
    for (int i = 0; i < members; i++)
        LIST(cli_text("%s.%s", title, member[i].name), nd_member, , member[i].name);
    if (type == nd_c64 || type == nd_c128) {
        LIST(cli_text("%s.re", title), nd_real, );
        LIST(cli_text("%s.im", title), nd_imag, );
    }
    if (type != nd_f32 && type != nd_f64) return;
    if (own->count == MOST_PARTS)
        cli_die(EXIT_FAILURE, "--gradient-check takes at most %d members of floats", MOST_PARTS);
    own->parts[own->count++] =
        (part){.title = title, .now = views[0], .before = views[1], .slopes = views[2]};
}

/* Lists the parts, and the arguments that have any. With no tape, they have no slopes yet. */
static int list_inputs(check *own, const nd_tape *tape, nd_view *inputs) {
    const cli_launch *launch = &own->launch;
    int count = 0;
    own->count = 0;
    for (int i = 0; i < launch->request->argument_count; i++) {
        if (!cli_is_comparable(launch, i)) continue;
        const nd_view view = launch->values[i].as.view;
        const int first = own->count;
        const bool has_slopes = tape && own->is_input[i];
        list_parts(
            own, cli_label(launch->request, i),
            (nd_view[]){view, launch->inputs[i], has_slopes ? nd_gradient(*tape, view) : view});
        own->is_input[i] = own->count > first;
        if (own->is_input[i]) inputs[count++] = view;
    }
    return count;
}

static void restore(const check *own) {
    const cli_launch *launch = &own->launch;
    for (int i = 0; i < launch->request->value_count; i++)
        if (launch->inputs[i].type)
            cli_check(nd_copy(launch->values[i].as.view, launch->inputs[i]));
}

static nd_view sum_at(const check *own, int row, int k) {
    return nd_project(nd_project(own->sums, 0, row), 0, k);
}

static nd_tape find_slopes(check *own) {
    nd_view inputs[ND_MAX_ARGS];
    const int count = list_inputs(own, NULL, inputs);
    if (count == 0) cli_die(CLI_USAGE, "--gradient-check needs an array of f32 or f64");
    const nd_options beside = {.queue = own->launch.queue};
    nd_array *weights = cli_keep((size_t)own->count, sizeof *weights);
    nd_rng rng = {own->launch.request->seed + 1, 0};
    own->sums = cli_own(nd_allocate(nd_f64, ND_EXTENT(2, own->count), &beside));
    restore(own);
    const nd_tape tape = nd_tape_begin(inputs, count);
    cli_check(tape.status ? tape.status : cli_start_launch(&own->launch));
    for (int k = 0; k < own->count; k++) {
        weights[k] = cli_own(nd_allocate(nd_f64, own->parts[k].now.extent, &beside));
        cli_check(nd_random_uniform(weights[k], &rng, 0.5, 1.5));
        cli_check(
            nd_reduce_eval(sum_at(own, 0, k), ND_SUM, "a * b", own->parts[k].now, weights[k]));
    }
    cli_check(nd_reduce(sum_at(own, 1, 0), ND_SUM, nd_project(own->sums, 0, 0)));
    nd_status status = nd_tape_end(tape);
    if (!status) status = nd_backward(tape, sum_at(own, 1, 0));
    if (status) nd_tape_free(tape);
    cli_check(status);
    list_inputs(own, &tape, inputs);
    for (int k = 0; k < own->count; k++) {
        own->parts[k].weights = weights[k];
        own->parts[k].after = cli_own(nd_clone(own->parts[k].now));
        if (own->parts[k].now.type == nd_f32) own->epsilon = FLT_EPSILON;
    }
    return tape;
}

static double number_at(nd_view view, nd_index index) {
    float narrow = 0;
    double wide = 0;
    const bool is_narrow = view.type == nd_f32;
    cli_check(nd_get(view, index, is_narrow ? (void *)&narrow : &wide, nd_type_size(view.type)));
    return is_narrow ? narrow : wide;
}

/* A difference quotient, and how much of it may be rounding. */
typedef struct quotient {
    double value, noise;
} quotient;

static quotient move(const check *own, const part *moved, nd_index index, double step) {
    const double old = number_at(moved->before, index), wide = old + step * fmax(fabs(old), 1);
    const float narrow = (float)wide;
    const bool is_narrow = moved->now.type == nd_f32;
    restore(own);
    cli_check(nd_set(moved->now, index, is_narrow ? (const void *)&narrow : &wide,
                     nd_type_size(moved->now.type)));
    cli_check(cli_start_launch(&own->launch));
    static const char *const terms[] = {"a == b || (a != a && b != b) ? 0 : (double(a) - b) * c",
                                        "a == b || b != b ? 0 : abs(b * c)"};
    double totals[2];
    for (int row = 0; row < 2; row++) {
        for (int k = 0; k < own->count; k++)
            cli_check(nd_reduce_eval(sum_at(own, row, k), ND_SUM, terms[row], own->parts[k].now,
                                     own->parts[k].after, own->parts[k].weights));
        cli_check(nd_read_reduce(nd_project(own->sums, 0, row), ND_SUM, nd_f64, &totals[row]));
    }
    const double change = (is_narrow ? narrow : wide) - old;
    return (quotient){totals[0] / change, own->epsilon * totals[1] / fabs(change)};
}

typedef enum finding { AGREES, UNEVEN, DIFFERS } finding;

/* No one step suits every function, so any may show the slope right. Failing that, it may lie
 * between the two sides' slopes at the least step, or one of those may not be finite. */
static finding judge(const check *own, const part *moved, nd_index index, double slope,
                     double *wanted) {
    static const double wide[] = {5e-6, 6e-4, 1e-7}, narrow[] = {5e-3, 6e-4, 8e-5};
    finding result = DIFFERS;
    for (int i = 0; i < 3 && result != AGREES; i++) {
        const double step = (own->epsilon > DBL_EPSILON ? narrow : wide)[i];
        const quotient up = move(own, moved, index, step), down = move(own, moved, index, -step);
        const double central = (up.value + down.value) / 2, error = fabs(slope - central),
                     allowed = own->tolerance.absolute + own->tolerance.relative * fabs(central) +
                               up.noise + down.noise;
        result = !isfinite(central)                                   ? UNEVEN
                 : error <= allowed                                   ? AGREES
                 : error <= allowed + fabs(up.value - down.value) / 2 ? UNEVEN
                                                                      : DIFFERS;
        if (i == 0 || result == AGREES) *wanted = central;
    }
    return result;
}

static void check_part(const check *own, const part *moved, cli_verdict *verdict) {
    const int64_t size = nd_size(moved->now), tried = size < MOST_TRIED ? size : MOST_TRIED;
    int found[DIFFERS + 1] = {0};
    double greatest = 0;
    const char *first = NULL;
    cli_progress("checking the gradient of %s", moved->title);
    for (int64_t k = 0; k < tried; k++) {
        const int64_t position =
            tried == size ? k : (int64_t)((double)k / (double)(tried - 1) * (double)(size - 1));
        nd_index index = {.rank = moved->now.extent.rank};
        for (int64_t axis = index.rank - 1, rest = position; axis >= 0; axis--)
            index.at[axis] = rest % moved->now.extent.dim[axis],
            rest /= moved->now.extent.dim[axis];
        const double slope = number_at(moved->slopes, index);
        double wanted = 0;
        const finding result = judge(own, moved, index, slope, &wanted);
        if (result == AGREES) greatest = fmax(greatest, fabs(slope - wanted));
        if (found[result]++ == 0 && result == DIFFERS)
            first = cli_text("the first, at (%s), is %.9g and not %.9g",
                             cli_show_position(&moved->now.extent, position), slope, wanted);
    }
    cli_progress("%s", "");
    verdict->compared++;
    if (first)
        cli_note_difference(verdict, cli_text("gradient of %s: %d of %d values differ; %s",
                                              moved->title, found[DIFFERS], (int)tried, first));
    else if (!verdict->is_quiet)
        printf("gradient of %s: agrees at %d of %lld values%s; the greatest difference is %.3g\n",
               moved->title, found[AGREES], (long long)size,
               found[UNEVEN] ? cli_text(", and %d are at kinks, jumps or poles", found[UNEVEN])
                             : "",
               greatest);
}

void cli_check_gradient(const cli_launch *ran, cli_verdict *verdict) {
    check *own = cli_keep(1, sizeof *own);
    own->launch = cli_open_launch(ran->request, ran->plan);
    own->epsilon = DBL_EPSILON;
    cli_run_launch(&own->launch, true);
    const nd_tape tape = find_slopes(own);
    own->tolerance = ran->request->tolerance;
    if (!ran->request->has_tolerance && own->epsilon > DBL_EPSILON)
        own->tolerance = (cli_tolerance){1e-3, 1e-4};
    for (int k = 0; k < own->count; k++) check_part(own, &own->parts[k], verdict);
    for (int k = 0; k < own->count; k++)
        nd_free(own->parts[k].after), nd_free(own->parts[k].weights);
    nd_free(own->sums);
    nd_tape_free(tape);
    cli_close_launch(&own->launch);
}
