/* The outermost call owns the message. The wrappers of calls.h check each message, here and in
 * every other test, so these have only to make each call fail. */
#include "../../src/io/dlpack.h"
#include "calls.h"
#include "scenario.h"

#include <pthread.h>
#include <sys/stat.h>

SUITE(names);

/* These record no failure of their own. */
static const char infallible[] =
    "nd_build_parts nd_device_count nd_is_const nd_last_error nd_last_status nd_report "
    "nd_status_name nd_type_alignment nd_type_component nd_type_members nd_type_name "
    "nd_type_shape nd_type_size nd_version";

/* No argument makes this fail. A lost GPU does, in test/cuda/loss.c. */
static const char failed_elsewhere[] = "nd_trim";

#define EARLIER "an earlier failure"

static void try_every_call(const sample *samples) {
    for (public_call *const *each = public_calls; *each; each++) {
        nd_report(ND_ERR_IO, EARLIER);
        (*each)->try_with(samples);
    }
}

/* One of its entries is a directory. */
static void use_a_cache_that_cannot_be_cleared(void) {
    char entry[40];
    snprintf(entry, sizeof entry, "%032d.entry", 0);
    cr_assert_eq(mkdir(temporary(entry), 0700), 0);
    setenv("NDCUDA_CACHE_DIR", temporary(""), 1);
}

Test(names, every_call_fails_in_its_own) {
    use_a_cache_that_cannot_be_cleared();
    const nd_queue queue = nd_queue_create(NULL);
    const nd_array array = nd_field(nd_f32, ND_EXTENT(4));
    const nd_kernel kernel = nd_kernel_from_source("void k(auto) {}", "k", NULL);
    const nd_array points = nd_vector_field(nd_f32, 2, ND_EXTENT(1));
    const nd_point_grid grid = nd_point_grid_create(points, 1, NULL);
    cr_assert(!grid.status && !nd_point_grid_free(grid) && !nd_free(points));
    const nd_tape tape = nd_tape_begin(&array, 1);
    cr_assert(!tape.status && !nd_tape_free(tape));
    const nd_event event = nd_event_record(queue);
    OK(nd_record_begin(queue));
    const nd_recording recording = nd_record_end(queue);
    cr_assert(!nd_recording_free(recording) && !nd_event_free(event) && !nd_kernel_free(kernel) &&
              !nd_free(array) && !nd_queue_free(queue));

    const sample stale[] = {{"nd_view", &array},
                            {"nd_array", &array},
                            {"nd_ragged", &(nd_ragged){.values = array, .offsets = array}},
                            {"nd_kernel", &kernel},
                            {"nd_point_grid", &grid},
                            {"nd_tape", &tape},
                            {"nd_event", &event},
                            {"nd_recording", &recording},
                            /* As zeroes these would be valid, or keep the earlier message. */
                            {"nd_queue", &queue},
                            {"nd_extent", &(nd_extent){.rank = ND_MAX_RANK + 1}},
                            {"int", &(int){-1}},
                            {"const char *", &(const char *){"no such thing"}},
                            {"const nd_type *", &(const nd_type *){nd_f32}},
                            {"struct CUstream_st *", &(uintptr_t){2}}, /* cudaStreamPerThread */
                            {"struct DLManagedTensorVersioned *", &(dl_tensor *){&(dl_tensor){0}}},
                            {NULL, NULL}};
    const sample *zeroed = stale;
    while (zeroed->value != &queue) zeroed++;
    try_every_call(stale);
    try_every_call(zeroed);
    for (public_call *const *each = public_calls; *each; each++) {
        const char *name = (*each)->name;
        if (!(*each)->has_failed) (*each)->try_with((sample[]){{NULL, NULL}});
        if (is_among(name, infallible))
            cr_expect(!(*each)->has_failed, "%s can fail", name);
        else if (!is_among(name, failed_elsewhere))
            cr_expect((*each)->has_failed, "no sample makes %s fail", name);
    }
}

Test(names, every_call_keeps_the_message_of_a_failed_value) {
    const nd_view view = {.status = ND_ERR_IO, .extent.rank = -1};
    const sample failed[] = {{"nd_view", &view},
                             {"nd_array", &view},
                             {"nd_ragged", &(nd_ragged){ND_ERR_IO, .values = view}},
                             {"nd_kernel", &(nd_kernel){.status = ND_ERR_IO}},
                             {"nd_tape", &(nd_tape){.status = ND_ERR_IO}},
                             {"nd_event", &(nd_event){.status = ND_ERR_IO}},
                             {"nd_recording", &(nd_recording){.status = ND_ERR_IO}},
                             {"nd_queue", &(nd_queue){.status = ND_ERR_IO}},
                             {"const nd_type *", &(const nd_type *){NULL}},
                             {NULL, NULL}};
    for (public_call *const *each = public_calls; *each; each++) {
        if (!takes_any(*each, failed)) continue;
        nd_report(ND_ERR_IO, EARLIER);
        (*each)->try_with(failed);
        cr_expect_str_eq(nd_last_error(), EARLIER, "%s", nd_last_error());
    }
}

/* ---- Entering and leaving. A name that was wrongly entered would take nd_flip's place. */

#define SAYS(start)                                                                                \
    cr_assert(strstr(nd_last_error(), start) == nd_last_error(), "%s", nd_last_error())

static nd_status fail_to_flip(void) {
    nd_report(ND_ERR_IO, EARLIER);
    const nd_status status = nd_flip((nd_view){0}, 0).status;
    SAYS("nd_flip: ");
    return status;
}

static void flip_on_release(void *count) { *(int *)count += fail_to_flip() != ND_OK; }

static void flip_on_visit(const char *name, void *count) { (void)name, flip_on_release(count); }

static nd_status flip_as_work(void *unused) { return (void)unused, fail_to_flip(); }

static nd_status flip_as_write(const char *aside, void *unused) {
    return (void)aside, flip_as_work(unused);
}

Test(names, a_callbacks_calls_keep_theirs) {
    const nd_timing_options cpu = {.queue = nd_default_queue("cpu")};
    FAILS(nd_with_device(ND_DEFAULT_QUEUE, flip_as_work, NULL), ND_ERR_ARGUMENT, "nd_flip: ");
    FAILS(nd_time(flip_as_work, NULL, &cpu, &(nd_timing){0}), ND_ERR_ARGUMENT, "nd_flip: ");
    FAILS(nd_replace_file(temporary("a"), flip_as_write, NULL), ND_ERR_ARGUMENT, "nd_flip: ");

    int count = 0;
    const nd_array owned = nd_wrap_owned(nd_data(field(nd_f32, ND_SCALAR)), nd_f32, ND_SCALAR, NULL,
                                         NULL, flip_on_release, &count);
    OK(nd_fill(owned, 1));
    OK(nd_free(owned));
    OK(nd_trim());
    cr_assert_eq(count, 1);
}

Test(names, so_do_those_of_a_visitor) {
    require_part("zip");
    const nd_array a = field(nd_f32, ND_SCALAR);
    int count = 0;
    OK(nd_npz_save(temporary("a.npz"), (nd_named_view[]){{"a", a}, {"b", a}}, 2, false));
    OK(nd_npz_list(temporary("a.npz"), flip_on_visit, &count));
    cr_assert_eq(count, 2);
}

static nd_status free_the_queue(void *queue) {
    fail_to_flip();
    return nd_queue_free(*(nd_queue *)queue);
}

static nd_status remove_the_file(const char *aside, void *unused) {
    (void)unused, fail_to_flip();
    return remove(aside) ? ND_ERR_ARGUMENT : ND_OK;
}

Test(names, the_outer_one_is_back_after_a_callback) {
    nd_timing_options options = {.queue = nd_queue_create("cpu")};
    FAILS(nd_time(free_the_queue, &options.queue, &options, &(nd_timing){0}), ND_ERR_FREED,
          "nd_time: ");
    FAILS(nd_replace_file(temporary("a"), remove_the_file, NULL), ND_ERR_IO, "nd_replace_file: ");
}

static void *fail_often(void *clones) {
    const nd_options host = {.memory = ND_HOST};
    for (int i = 0; i < 20000; i++) {
        nd_report(ND_ERR_IO, EARLIER);
        const nd_array failed = clones ? nd_clone((nd_view){0}) : nd_load("a.unknown", &host);
        if (!failed.status || strcmp(nd_last_error(), EARLIER) == 0) return (void *)EARLIER;
    }
    return NULL;
}

Test(names, each_thread_has_its_own) {
    pthread_t other;
    void *problem = NULL;
    cr_assert(!pthread_create(&other, NULL, fail_often, &(bool){true}));
    cr_assert(!fail_often(NULL) && !pthread_join(other, &problem) && !problem);
}

STEP(report) {
    (void)s;
    const nd_status status = nd_report(ND_ERR_IO, nd_status_name(ND_ERR_IO));
    const bool holds = nd_last_status() == status && strcmp(nd_last_error(), "ND_ERR_IO") == 0;
    return holds ? ND_OK : status;
}
