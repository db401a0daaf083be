/* 16 threads at once. This is a program of its own because Criterion cannot run under
 * ThreadSanitizer. Give it an empty kernel cache. */
#include <ndcuda_grad.h>
#include <pthread.h>

#define REQUIRE(condition) ND_CHECK((condition) ? ND_OK : nd_report(ND_ERR_ARGUMENT, #condition))

enum { THREADS = 16, ROUNDS = 40 };

static const char add_source[] =
    "void k(nd::index<1> i, auto to, auto from, int n) { to[i] = from[i] + n; }";

typedef struct worker {
    pthread_t thread;
    nd_kernel add;
    nd_view row, shared;
    nd_recording recording;
    nd_status (*round)(struct worker *w, nd_queue queue, int number);
    _Atomic int *frees;
} worker;

static void *work(void *context) {
    worker *w = context;
    for (int i = 0; i < ROUNDS; i++) {
        const nd_queue queue = i % 2 ? nd_queue_create(NULL) : ND_DEFAULT_QUEUE;
        ND_CHECK(w->round(w, queue, i));
        ND_CHECK(nd_queue_free(queue));
    }
    return NULL;
}

/* Each worker gets a copy of `plan`, and a row that it alone writes. Those end up in `cells`. */
static void run_workers(worker plan, int32_t cells[THREADS][2]) {
    worker workers[THREADS];
    const nd_array rows = nd_field(nd_i32, ND_EXTENT(THREADS, 2));
    for (int i = 0; i < THREADS; i++) {
        workers[i] = plan;
        workers[i].row = nd_project(rows, 0, i);
        REQUIRE(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);
    ND_CHECK(nd_read(rows, cells, THREADS * sizeof *cells));
    nd_free(rows);
}

/* A kernel, and an array that holds 0 and 1. */
static worker plan_to_add(void) {
    const worker plan = {.add = nd_kernel_from_source(add_source, "k", NULL),
                         .shared = nd_field(nd_i32, ND_EXTENT(2))};
    ND_CHECK(nd_fill(nd_project(plan.shared, 0, 1), 1));
    return plan;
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

static void share_arrays_kernels_and_the_cache(void) {
    int32_t cells[THREADS][2];
    worker plan = plan_to_add();
    plan.round = share;
    run_workers(plan, cells);
    for (int i = 0; i < THREADS; i++)
        REQUIRE(cells[i][0] == ROUNDS - 1 && cells[i][1] == ROUNDS + 1);
    nd_free(plan.shared), nd_kernel_free(plan.add);
}

static nd_status replay(worker *w, nd_queue queue, int number) {
    const nd_event event = nd_event_record(queue);
    const nd_status status = number % 2 ? nd_event_wait(event) : nd_queue_follow(queue, event);
    nd_event_free(event);
    return status ? status : nd_replay(w->recording);
}

static void take_turns_at_a_recording(void) {
    const nd_array count = nd_field(nd_i32, ND_SCALAR);
    int32_t total = 0;
    ND_CHECK(nd_record_begin(ND_DEFAULT_QUEUE));
    ND_CHECK(nd_eval(count, "a + 1", count));
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    run_workers((worker){.round = replay, .recording = recording}, (int32_t[THREADS][2]){0});
    ND_CHECK(nd_read(count, &total, sizeof total));
    REQUIRE(total == THREADS * ROUNDS);
    nd_recording_free(recording), nd_free(count);
}

static nd_status race_to_free(worker *w, nd_queue queue, int number) {
    const nd_status status =
        nd_for_each(w->add, w->row.extent, nd_on(w->row, queue), nd_const(w->shared), 5);
    if (number == ROUNDS / 2) *w->frees += !nd_free(w->shared) + !nd_kernel_free(w->add);
    return status == ND_ERR_FREED ? ND_OK : status;
}

static void may_free_what_others_are_using(void) {
    _Atomic int frees = 0;
    int32_t cells[THREADS][2];
    worker plan = plan_to_add();
    plan.round = race_to_free, plan.frees = &frees;
    run_workers(plan, cells);
    REQUIRE(frees == 2);
    for (int i = 0; i < THREADS; i++)
        REQUIRE((cells[i][0] == 5 && cells[i][1] == 6) || (!cells[i][0] && !cells[i][1]));
}

/* Every tape has the same input. */
static nd_status differentiate(worker *w, nd_queue queue, int number) {
    const nd_view x = nd_on(w->shared, queue);
    const nd_array loss = nd_allocate(nd_f32, ND_SCALAR, &(nd_options){.queue = queue});
    const nd_tape tape = nd_tape_begin(&x, 1);
    float slope = 0;
    nd_status status = nd_reduce_eval(loss, ND_SUM, "a * a", x);
    if (!status) status = nd_tape_end(tape);
    if (!status) status = nd_backward(tape, loss);
    if (!status) status = nd_get(nd_gradient(tape, x), ND_INDEX(number % 2), &slope, sizeof slope);
    nd_tape_free(tape), nd_free(loss);
    return status ? status : nd_fill(w->row, (int32_t)slope);
}

static void keep_tapes(void) {
    int32_t cells[THREADS][2];
    const nd_array x = nd_field(nd_f32, ND_EXTENT(2));
    ND_CHECK(nd_fill(x, 3));
    run_workers((worker){.round = differentiate, .shared = x}, cells);
    for (int i = 0; i < THREADS; i++) REQUIRE(cells[i][0] == 6);
    nd_free(x);
}

int main(void) {
    share_arrays_kernels_and_the_cache();
    take_turns_at_a_recording();
    may_free_what_others_are_using();
    keep_tapes();
    ND_CHECK(nd_trim());
    puts("passed");
}
