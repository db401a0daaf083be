/* Random programs on scrambled views of a few arrays, which alias in every way. Each is also
 * written out as Python, for PyTorch. */
#include "gradients.h"

#include <stdarg.h>

SUITE(random_gradients);

enum { POOLS = 3, LENGTH = 96, ALL = POOLS * LENGTH, STEPS = 10 };

static nd_array pools[POOLS], order;
static nd_kernel mingle, spread;
static FILE *script;

/* Dense and broadcast views each take code of their own, so only the large test has them. */
static bool has_all_layouts;

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (script) vfprintf(script, format, values);
    va_end(values);
}

static int any_pool(void) { return (int)random_in(0, POOLS - 1); }

/* Python knows it as `name`. Only a source may repeat elements. */
static nd_view pick(char name, int pool, int64_t rows, int64_t columns, bool is_source) {
    const int64_t sizes[] = {rows, columns}, least = has_all_layouts ? 1 : 2;
    const int inner = has_all_layouts ? (int)random_in(0, 1) : 1;
    int64_t steps[2], low = 0, high = 0;
    steps[inner] = random_in(least, 3);
    steps[!inner] = steps[inner] * sizes[inner] + random_in(least - 1, 2);
    if (is_source && random_in(0, 3) == 0) steps[0] = has_all_layouts ? random_in(0, 2) : 2;
    for (int axis = 0; axis < 2; axis++) {
        if (random_in(0, 1)) steps[axis] *= -1;
        *(steps[axis] < 0 ? &low : &high) += steps[axis] * (sizes[axis] - 1);
    }
    const int64_t offset = random_in(-low, LENGTH - 1 - high);
    nd_view view = nd_project(pools[pool], 0, offset);
    view.extent = ND_EXTENT(rows, columns);
    for (int axis = 0; axis < 2; axis++) view.stride[axis] = steps[axis] * 8;
    say("    %c = view(%d, %d, (%d, %d), (%d, %d))\n", name, pool, (int)offset, (int)rows,
        (int)columns, (int)steps[0], (int)steps[1]);
    return is_source ? nd_const(view) : view;
}

static nd_view source(char name, int64_t rows, int64_t columns) {
    return pick(name, any_pool(), rows, columns, true);
}

/* Calls that touch one element must be one call, so a kernel's views are equal or apart. */
static void launch(nd_view to, int pool) {
    const int other = (pool + (int)random_in(1, POOLS - 1)) % POOLS, kind = (int)random_in(0, 2);
    if (kind == 0) {
        OK(nd_for_each(mingle, to.extent, to, to)), say("    mingle(t, t)\n");
    } else if (kind == 1) {
        OK(nd_for_each(mingle, to.extent, to, pick('a', other, 3, 4, false)));
        say("    mingle(t, a)\n");
    } else {
        OK(nd_for_each(spread, to.extent, to, pick('a', other, 3, 4, true)));
        say("    spread(t, a)\n");
    }
}

static void take_step(void) {
    static const nd_op ops[] = {ND_SUM, ND_MIN, ND_MAX, ND_MEAN, ND_VARIANCE, ND_L2_NORM};
    const int pool = any_pool(), kind = (int)random_in(0, has_all_layouts ? 15 : 11),
              edge = (int)random_in(0, 2), op = ops[random_in(0, has_all_layouts ? 5 : 0)];
    const nd_view to = pick('t', pool, 3, kind == 0 ? 1 : 4, false);
    const nd_view a = source('a', 3, kind == 1 ? 2 : 4);
    nd_array old = pools[pool];
    switch (kind) {
    case 0: OK(nd_reduce(to, op, a)), say("    write(t, reduce(%d, read(a)))\n", op); break;
    case 1:
        OK(nd_pad(to, a, ND_INDEX(0, 1), edge));
        say("    write(t, pad(read(a), (1, 1, 0, 0), %d))\n", edge);
        break;
    case 2: OK(nd_copy(to, a)), say("    write(t, read(a))\n"); break;
    case 3: OK(nd_fill(to, 0.5)), say("    write(t, torch.tensor(0.5).double())\n"); break;
    case 4:
        OK(nd_roll(to, a, ND_INDEX(1, -1))), say("    write(t, read(a).roll((1, -1), (0, 1)))\n");
        break;
    case 5:
        OK(nd_concatenate(to, (nd_view[]){nd_slice(a, 0, 1, 2, 1), source('b', 1, 4)}, 2, 0));
        say("    write(t, torch.cat([read(a)[1:], read(b)]))\n");
        break;
    case 6: OK((pools[pool] = nd_clone(old)).status), OK(nd_free(old)); break;
    case 7:
    case 8:
        OK(nd_eval(to, "tanh(a * b) + a / 2", kind == 7 ? to : a, source('b', 3, 4)));
        say("    x = read(%c)\n    write(t, (x * read(b)).tanh() + x / 2)\n",
            kind == 7 ? 't' : 'a');
        break;
    case 12: OK(nd_scan(to, ND_SUM, a, 1)), say("    write(t, read(a).cumsum(1))\n"); break;
    case 13:
        OK(nd_matmul(to, a, source('b', 4, 4))), say("    write(t, read(a) @ read(b))\n");
        break;
    case 14:
        OK(nd_correlate(to, a, source('b', 2, 3), edge));
        say("    write(t, correlate(read(a), read(b), %d))\n", edge);
        break;
    case 15:
        OK((edge ? nd_gather : nd_scatter_add)(to, a, order, 0));
        say(edge ? "    write(t, read(a)[[2, 0, 2]])\n"
                 : "    write(t, read(t).index_add(0, torch.tensor([2, 0, 2]), read(a)))\n");
        break;
    default: launch(to, pool);
    }
}

typedef struct problem {
    int seed;
    nd_array values, weights, results, loss;
} problem;

static double run(const problem *own, nd_view start) {
    seed_random(own->seed);
    for (int i = 0; i < POOLS; i++) OK((pools[i] = nd_clone(nd_project(start, 0, i))).status);
    for (int step = 0; step < STEPS; step++) take_step();
    for (int i = 0; i < POOLS; i++)
        OK(nd_copy(nd_project(own->results, 0, i), pools[i])), OK(nd_free(pools[i]));
    OK(nd_reduce_eval(own->loss, ND_SUM, "a * b", own->results, nd_const(own->weights)));
    double loss = 0;
    OK(nd_read(own->loss, &loss, sizeof loss));
    return loss;
}

static void compare_with_differences(const problem *own, const double *gradient) {
    const double *values = contents(own->values), step = 1e-6;
    double way[ALL], moved[ALL], slope = 0, size = 0, losses[2];
    for (int i = 0; i < ALL; i++) {
        way[i] = (double)random_in(-1000, 1000) / 1000;
        slope += gradient[i] * way[i], size += gradient[i] * gradient[i];
    }
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < ALL; i++) moved[i] = values[i] + (side ? step : -step) * way[i];
        OK(nd_write(own->results, moved, sizeof moved));
        losses[side] = run(own, own->results);
    }
    const double wanted = (losses[1] - losses[0]) / (2 * step);
    cr_assert(fabs(slope - wanted) <= 1e-6 * sqrt(size), "seed %d: %.12g, and not %.12g", own->seed,
              slope, wanted);
}

static void check_programs(int count, bool asks_torch) {
    const nd_extent extent = ND_EXTENT(POOLS, LENGTH);
    problem own = {.values = field(nd_f64, extent),
                   .weights = field(nd_f64, extent),
                   .results = field(nd_f64, extent),
                   .loss = field(nd_f64, ND_SCALAR)};
    order = array_of(nd_i32, ND_EXTENT(3), (int32_t[]){2, 0, 2});
    mingle = kernel_in(BESIDE("random.cu"), "mingle", nd_f64);
    spread = kernel_in(BESIDE("random.cu"), "spread", nd_f64);
    FILE *python = fopen(temporary("programs.py"), "w");
    cr_assert(python);
    fprintf(python, "%s\n", read_whole(BESIDE("oracle.py"), NULL));
    nd_rng rng = {.seed = 1};
    for (own.seed = 1; own.seed <= count; own.seed++) {
        OK(nd_random_uniform(own.values, &rng, -1, 1));
        OK(nd_random_uniform(own.weights, &rng, -1, 1));
        script = python, say("def steps():\n");
        const nd_tape tape = nd_tape_begin(&own.values, 1);
        run(&own, own.values);
        const nd_array gradient = gradient_by(tape, own.loss, own.values);
        say("check(%d, steps, *all_cases[%d])\n", own.seed, own.seed - 1), script = NULL;
        if (asks_torch) for_oracle("program", own.values, own.weights, gradient);
        compare_with_differences(&own, contents(gradient));
    }
    fclose(python);
    if (asks_torch) numpy("all_cases = cases('program', 40)\nexec(open('programs.py').read())");
}

Test(random_gradients, match_central_differences) { check_programs(100, false); }

Test(large, random_gradients_of_all_layouts_match_central_differences) {
    has_all_layouts = true;
    check_programs(40, false);
}

Test(large, random_gradients_match_pytorch) {
    require_module("torch");
    has_all_layouts = true;
    check_programs(40, true);
}
