/* Threads and forks. CI also runs these under ThreadSanitizer. */
#include "support.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SUITE(threads);

enum { THREADS = 16, ROUNDS = 40 };

static const char add_source[] =
    "void k(nd::index<1> i, auto to, auto from, int n) { to[i] = from[i] + n; }";

typedef struct worker {
    pthread_t thread;
    nd_kernel add;
    nd_view row, shared;
    nd_recording recording;
    nd_status (*round)(struct worker *w, nd_queue queue, int number);
    char error[256];
    _Atomic int *frees;
} worker;

static void *work(void *context) {
    worker *w = context;
    nd_status status = ND_OK;
    for (int i = 0; i < ROUNDS && !status; i++) {
        const nd_queue queue = i % 2 ? nd_queue_create(NULL) : ND_DEFAULT_QUEUE;
        status = w->round(w, queue, i);
        if (status)
            snprintf(w->error, sizeof w->error, "%s %s", nd_status_name(status), nd_last_error());
        nd_queue_free(queue);
    }
    return NULL;
}

/* Each worker gets a copy of `plan`, and a row that it alone writes. Returns those rows. */
static nd_array run_workers(worker plan) {
    worker workers[THREADS];
    const nd_array rows = field(nd_i32, ND_EXTENT(THREADS, 2));
    for (int i = 0; i < THREADS; i++) {
        workers[i] = plan;
        workers[i].row = nd_project(rows, 0, i);
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) cr_assert_str_empty(workers[i].error, "%s", workers[i].error);
    return rows;
}

static nd_status share(worker *w, nd_queue queue, int number) {
    const nd_array own = nd_clone(nd_on(w->shared, queue));
    const nd_kernel add = number % 8 ? w->add : nd_kernel_from_source(add_source, "k", NULL);
    const nd_array other = nd_vector_field(nd_u8, 1 + number, ND_EXTENT(number % 8 ? 1 : 1 << 20));
    nd_status status = other.status ? other.status : nd_eval(own, "a * 2", own);
    if (!status) status = nd_for_each(add, own.extent, nd_on(w->row, queue), own, number);
    if (!status) status = nd_read_reduce(w->shared, ND_SUM, nd_i64, &(int64_t){0});
    if (!status && number % 16 == 0) status = nd_trim();
    if (number % 8 == 0) nd_kernel_free(add);
    nd_free(own), nd_free(other);
    return status;
}

Test(threads, share_arrays_kernels_and_the_cache) {
    setenv("NDCUDA_CACHE_DIR", temporary("cache"), 1);
    const nd_array rows = run_workers(
        (worker){.round = share, .add = kernel_of(add_source), .shared = counting(ND_EXTENT(2))});
    for (int i = 0; i < THREADS; i++)
        HOLDS(nd_project(rows, 0, i), int32_t, ROUNDS - 1, ROUNDS + 1);
}

static nd_status replay(worker *w, nd_queue queue, int number) {
    const nd_event event = nd_event_record(queue);
    const nd_status status = number % 2 ? nd_event_wait(event) : nd_queue_follow(queue, event);
    nd_event_free(event);
    return status ? status : nd_replay(w->recording);
}

Test(threads, take_turns_at_a_recording) {
    const nd_array count = field(nd_i32, ND_SCALAR);
    OK(nd_record_begin(ND_DEFAULT_QUEUE));
    OK(nd_eval(count, "a + 1", count));
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    run_workers((worker){.round = replay, .recording = recording});
    OK(nd_recording_free(recording));
    HOLDS(count, int32_t, THREADS * ROUNDS);
}

static nd_status race_to_free(worker *w, nd_queue queue, int number) {
    const nd_status status =
        nd_for_each(w->add, w->row.extent, nd_on(w->row, queue), nd_const(w->shared), 5);
    if (number == ROUNDS / 2) *w->frees += !nd_free(w->shared) + !nd_kernel_free(w->add);
    return status == ND_ERR_FREED ? ND_OK : status;
}

Test(threads, may_free_what_others_are_using) {
    _Atomic int frees = 0;
    const nd_array rows = run_workers((worker){.round = race_to_free,
                                               .add = kernel_of(add_source),
                                               .shared = counting(ND_EXTENT(2)),
                                               .frees = &frees});
    cr_assert_eq(frees, 2);
    const int32_t *cells = contents(rows);
    for (int i = 0; i < 2 * THREADS; i += 2)
        cr_assert((cells[i] == 5 && cells[i + 1] == 6) || (!cells[i] && !cells[i + 1]));
}

static void add_in_child(nd_kernel add, nd_array a) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        const bool worked = !nd_fill(a, 3) && !nd_for_each(add, a.extent, a, a, 1);
        _exit(worked && ((int32_t *)nd_host_data(a))[nd_size(a) - 1] == 4 ? 0 : 1);
    }
    int result = -1;
    waitpid(child, &result, 0);
    cr_assert_eq(result, 0);
}

Test(threads, a_forked_child_can_use_the_cpu) {
    const nd_kernel add = kernel_of(add_source);
    const nd_array a = field_in(ND_HOST, nd_i32, ND_EXTENT(1 << 20));
    OK(nd_for_each(add, a.extent, a, a, 1));
    add_in_child(add, a);
}

static void *add_once(void *context) {
    const worker *w = context;
    return nd_for_each(w->add, w->row.extent, w->row, w->row, 1) ? NULL : context;
}

/* The first compiler to start says so through one pipe, and waits on another. */
Test(threads, a_child_forked_during_a_compilation_can_use_that_kernel) {
    const char *compiler = write_temporary(
        "slow",
        "#!/bin/sh\ncd \"${0%/*}\"\n"
        "if mkdir first; then echo > started; read -r line < resume; fi\nexec c++ \"$@\"\n");
    cr_assert(!chmod(compiler, 0700) && !mkfifo(temporary("started"), 0600) &&
              !mkfifo(temporary("resume"), 0600));
    setenv("NDCUDA_CXX", compiler, 1);
    worker w = {.add = kernel_of(add_source), .row = field_in(ND_HOST, nd_i32, ND_EXTENT(2))};
    cr_assert_eq(pthread_create(&w.thread, NULL, add_once, &w), 0);
    const int started = open(temporary("started"), O_RDONLY);
    cr_assert(read(started, &(char){0}, 1) == 1 && close(started) == 0);
    add_in_child(w.add, w.row);
    write_temporary("resume", "\n");
    pthread_join(w.thread, NULL);
    HOLDS(w.row, int32_t, 1, 1);
}
