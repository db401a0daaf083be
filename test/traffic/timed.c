/* Records each case's work, and times its replay in turns with a copy of as many bytes. With
 * UNTIMED set, it is replayed once: for a profiler, or to compile cases side by side. */
#include "traffic.h"

static int64_t bytes;

void fill_with_noise(nd_array array) { draw_noise(array); }

void count_from_here(int64_t needed) {
    bytes = needed;
    ND_CHECK(nd_record_begin(ND_DEFAULT_QUEUE));
}

static nd_status replay(void *recording) { return nd_replay(*(nd_recording *)recording); }

static void print_time(const char *name, nd_recording *recording) {
    nd_timing timing;
    ND_CHECK(nd_time(replay, recording, &(nd_timing_options){.bytes = (double)bytes, .rounds = 5},
                     &timing));
    printf("%-34s%9.1f us%7.0f GB/s%6.2f of a copy\n", name, timing.seconds * 1e6,
           (double)bytes / timing.seconds / 1e9, timing.ratio);
    fflush(stdout);
}

void observe(const char *name, void (*run)(const nd_type *type), const nd_type *type) {
    bytes = 0;
    run(type);
    if (!bytes) {
        printf("SKIPPED: %s, which cannot be recorded\n", name);
        return;
    }
    nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    if (getenv("UNTIMED"))
        ND_CHECK(nd_replay(recording));
    else
        print_time(name, &recording);
    ND_CHECK(nd_wait(ND_DEFAULT_QUEUE));
    ND_CHECK(nd_recording_free(recording));
}
