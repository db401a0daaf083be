/* Every allocation of the scenario fails in turn: once, and from then on. A step then succeeds with
 * the right result, or gives ND_ERR_MEMORY and changes nothing. Neither leaks. */
#include "allocations.h"
#include "bundle/shipping.h"
#include "scenario.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(starvation);

static bool same(const snapshot *a, const snapshot *b) { return memcmp(a, b, sizeof *a) == 0; }

/* What the attempts at one step have shown so far. */
typedef struct outcomes {
    snapshot before, after;
    bool has_succeeded;
    char problem[1024];
} outcomes;

static void judge(outcomes *seen, const scene *s, nd_status status) {
    const char *problem = status && status != ND_ERR_MEMORY ? nd_status_name(status) : NULL;
    snapshot now;
    if (take_snapshot(s, &now)) problem = "the next call failed";
    if (!status && !seen->has_succeeded) seen->after = now, seen->has_succeeded = true;
    if (!problem && !same(&now, status ? &seen->before : &seen->after))
        problem = status ? "it failed, but changed an array" : "it gave two different results";
    if (problem) snprintf(seen->problem, sizeof seen->problem, "%s (%s)", problem, nd_last_error());
}

/* ---- The host's allocator */

/* Returns the number of attempts. What a step keeps for good, such as loaded code, shifts the
 * numbers of its other allocations, so the count then starts again. A leak would do so for ever. */
static long starve_host(const scene *s, struct step each) {
    /* libzip loses a block or two of its own on some of its paths. */
    const long lost_by_others = strcmp(each.name, "npz") == 0 ? 2 : 0;
    outcomes seen = {0};
    long attempts = 0;
    OK(reset_scene(s));
    OK(take_snapshot(s, &seen.before));
    for (int mode = 0; mode < 2; mode++) {
        keeps_failing = mode == 0;
        for (size_t nth = 1, restarts = 0, has_failed = true; has_failed; nth++, attempts++) {
            const long live = live_allocations;
            failing_allocation = own_allocations + nth;
            const nd_status status = each.run(s);
            has_failed = own_allocations >= failing_allocation;
            failing_allocation = 0;
            judge(&seen, s, status);
            cr_expect(!*seen.problem, "%s, allocation %zu%s: %s", each.name, nth,
                      mode ? "" : " and on", seen.problem);
            if (*seen.problem) return attempts;
            cr_assert(has_failed || !status, "%s: %s", each.name, nd_last_error());
            OK(reset_scene(s));
            OK(nd_trim());
            if (live_allocations <= live + lost_by_others || !has_failed) continue;
            cr_assert_lt(restarts++, 20, "%s leaks when allocation %zu fails", each.name, nth);
            nth = 0;
        }
    }
    return attempts;
}

static scene watched_scene(scene s) {
    for (size_t nth = 1;; nth++) {
        failing_allocation = own_allocations + nth;
        const nd_status status = open_scene(&s);
        failing_allocation = 0;
        if (!status) return s;
        FAILS(status, ND_ERR_MEMORY, "memory");
        close_scene(&s);
        memset(s.arrays, 0, sizeof s.arrays);
    }
}

static bool run_all(const scene *s) {
    const struct step *each = first_step();
    while (each && !reset_scene(s) && !each->run(s)) each = each->next;
    if (each) fprintf(stderr, "%s: %s\n", each->name, nd_last_error());
    return !each;
}

/* Fills the disk cache from another process, so that the attempts here need not compile. */
static scene rehearsed_scene(void) {
    scene s = plan_scene();
    const pid_t child = fork();
    if (child == 0) _exit(open_scene(&s) || !run_all(&s));
    int result = -1;
    cr_assert(waitpid(child, &result, 0) == child && result == 0);
    return s;
}

Test(starvation, of_the_host) {
    require_plain_malloc();
    const scene s = watched_scene(rehearsed_scene());
    long attempts = 0;
    for (const struct step *each = first_step(); each; each = each->next)
        attempts += starve_host(&s, *each);
    const long live = live_allocations;
    cr_assert(run_all(&s));
    OK(nd_trim());
    cr_assert_eq(live_allocations, live, "a step leaks when it succeeds");
    close_scene(&s);
    cr_log_info("%ld attempts", attempts);
}

static nd_status compile(const scene *s) {
    const size_t failing = failing_allocation, before = own_allocations;
    failing_allocation = 0;
    OK(nd_cache_clear());
    failing_allocation = failing + (own_allocations - before);
    return launch_new_kernel(s);
}

Test(starvation, of_the_host_while_it_compiles) {
    setenv("NDCUDA_CACHE_DIR", temporary("cache"), 1);
    /* The CPU's compiler runs once. After that, its results are copied. */
    setenv("NDCUDA_CXX",
           write_temporary("once",
                           "#!/bin/sh\nfor word; do case $word in -o*) to=${word#-o};; esac; done\n"
                           "if [ ! -e $0.so ]; then c++ \"$@\" 2> $0.log && cp $to $0.so && cp "
                           "${to%/*}/includes $0.d; fi\n"
                           "cat $0.log && cp $0.so $to && cp $0.d ${to%/*}/includes\n"),
           1);
    cr_assert_eq(chmod(getenv("NDCUDA_CXX"), 0700), 0);
    require_plain_malloc();
    const scene s = watched_scene(plan_scene());
    cr_log_info("%ld attempts", starve_host(&s, (struct step){.name = "compile", .run = compile}));
    close_scene(&s);
}

static bool copy_notes(void *context, const char *notes) {
    char path[256];
    snprintf(path, sizeof path, "%s/kept", notes);
    return symlink(context, path) == 0;
}

static const char *kept_notes, *bundle;

static nd_status make_bundle(const scene *s) {
    (void)s;
    unlink(bundle);
    nd_status status = ND_OK;
    for (int run = 0; run < 2 && !status; run++)
        status = nd_bundle_make(
            bundle, &(nd_bundle_options){PLAINEST_CPU, copy_notes, .context = (void *)kept_notes});
    return status ? status : freeing_text(nd_bundle_describe(bundle));
}

static nd_status use_bundle(const scene *s) {
    const nd_status status = nd_bundle_load(bundle);
    const nd_kernel kernel =
        status ? (nd_kernel){.status = status} : nd_kernel_from_file(s->source, "k", NULL);
    return freeing_kernel(kernel, nd_for_each(kernel, s->x.extent, nd_flip(s->x, 1), s->y));
}

Test(starvation, of_the_host_while_it_makes_and_uses_a_bundle) {
    if (on_gpu()) cr_skip_test("runs with the CPU as the default device");
    setenv("OMP_NUM_THREADS", "1", 1);
    const scene planned = plan_scene();
    kept_notes = temporary("notes"), bundle = temporary("app.ndb");
    MAKES(BUNDLE(PLAINEST_CPU, "sh", "-c",
                 "$0 run $1 k zeros:f32:3x150 ones:f32:3x150 && cat $NDCUDA_BUNDLE_NOTES/* > notes",
                 built("bin/ndcuda"), planned.source));
    require_plain_malloc();
    const scene s = watched_scene(planned);
    const long attempts = starve_host(&s, (struct step){.name = "make", .run = make_bundle});
    OK(make_bundle(&s));
    cr_assert(unlink(s.source) == 0 && unlink(temporary("add.h")) == 0);
    ship();
    cr_log_info("%ld attempts",
                attempts + starve_host(&s, (struct step){.name = "use", .run = use_bundle}));
    close_scene(&s);
}

/* ---- The GPU's allocators. The simulator reads its setting once, so each attempt is a process. */

typedef struct attempt {
    outcomes seen;
    bool has_opened;
    nd_status status;
} attempt;

static void try_in_child(attempt *shared, scene s, const struct step *each, int nth,
                         const char *mode) {
    const pid_t child = fork();
    if (child == 0) {
        char setting[32];
        snprintf(setting, sizeof setting, "%d%s", nth, mode);
        setenv("CUDASIM_FAIL_ALLOC", setting, 1);
        setenv("CUDASIM_LEAKS", "1", 1);
        shared->status = open_scene(&s);
        shared->has_opened = !shared->status && !take_snapshot(&s, &shared->seen.before);
        if (shared->has_opened && each) judge(&shared->seen, &s, shared->status = each->run(&s));
        if (shared->has_opened && each && shared->status && !*mode)
            judge(&shared->seen, &s, shared->status = each->run(&s));
        close_scene(&s);
        exit(0);
    }
    int result = -1;
    waitpid(child, &result, 0);
    cr_assert(result == 0 && !*shared->seen.problem, "%s, allocation %d%s: exit %#x %s",
              each ? each->name : "the scene", nth, mode, result, shared->seen.problem);
}

Test(starvation, of_the_gpu) {
    if (!getenv("CUDASIM")) cr_skip_test("needs the simulator's failing allocator");
    const scene s = plan_scene();
    attempt *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int first = 0, attempts = 0;
    do {
        try_in_child(shared, s, NULL, ++first, "+");
        cr_assert(shared->has_opened || shared->status == ND_ERR_MEMORY);
    } while (!shared->has_opened);
    for (const struct step *each = first_step(); each; each = each->next) {
        *shared = (attempt){0};
        for (int nth = first;; nth++, attempts += 2) {
            try_in_child(shared, s, each, nth, "+");
            if (!shared->status) break;
            try_in_child(shared, s, each, nth, "");
            cr_assert_eq(shared->status, ND_OK, "%s does not recover from allocation %d",
                         each->name, nth);
        }
    }
    cr_assert_gt(attempts, 0);
    cr_log_info("%d attempts", first - 1 + attempts);
}

/* ---- Pools */

Test(starvation, the_gpus_pool_gives_memory_back_first) {
    if (!getenv("CUDASIM")) cr_skip_test("needs the simulator's small device");
    setenv("CUDASIM_MEMORY_MB", "64", 1);
    for (int round = 0; round < 4; round++) {
        const nd_array most =
            nd_allocate(nd_u8, ND_EXTENT((40 + round) << 20),
                        &(nd_options){.unpooled = round % 2, .uninitialized = true});
        OK(most.status);
        FAILS(nd_field(nd_u8, most.extent).status, ND_ERR_MEMORY, "cuda:0 is out of memory");
        OK(nd_free(most));
    }
}

Test(starvation, the_hosts_pool_gives_memory_back_first) {
    require_plain_malloc();
    const nd_options host = {.memory = ND_HOST};
    OK(nd_free(nd_allocate(nd_u8, ND_EXTENT(8 << 20), &host)));
    const long live = live_allocations;
    failing_allocation = own_allocations + 2; /* The first is the array's record. */
    keep(nd_allocate(nd_u8, ND_EXTENT(1000), &host));
    cr_assert(own_allocations > failing_allocation && live_allocations == live + 1);
}
