/* Frames stream through the device. Two lanes take turns, each with its own queue and staging
 * memory, so the host fills one frame while the device copies and works on the other. */
#include "sample.h"

enum { LANES = 2, FRAMES = 12, SAMPLES_IN_FRAME = 4096 };

typedef struct lane {
    nd_queue queue;
    nd_array in, out, frame; /* The first two are staging memory. */
    nd_recording work;
} lane;

/* The work on a frame is recorded once. On a GPU, each replay is then one launch of a graph. */
static lane open_lane(void) {
    lane own = {.queue = nd_queue_create(NULL)};
    const nd_options staging = {.queue = own.queue, .memory = ND_STAGING};
    own.in = nd_allocate(nd_i32, ND_EXTENT(SAMPLES_IN_FRAME), &staging);
    own.out = nd_allocate(nd_i32, own.in.extent, &staging);
    own.frame = nd_allocate(nd_i32, own.in.extent, &(nd_options){.queue = own.queue});

    ND_CHECK(nd_record_begin(own.queue));
    ND_CHECK(nd_copy(own.frame, own.in));
    ND_CHECK(nd_eval(own.frame, "2 * a + 1", own.frame));
    ND_CHECK(nd_scan(own.frame, ND_SUM, own.frame, 0));
    ND_CHECK(nd_copy(own.out, own.frame));
    own.work = nd_record_end(own.queue);
    ND_CHECK(own.work.status);
    return own;
}

int main(void) {
    lane lanes[LANES] = {open_lane(), open_lane()};
    for (int frame = 0; frame < FRAMES + LANES; frame++) {
        const lane *own = &lanes[frame % LANES];
        if (frame >= LANES) {
            /* This waits for one lane alone. Sums of odd numbers are differences of squares. */
            const int32_t *out = nd_host_data(own->out), first = frame - LANES;
            EXPECT(out);
            for (int k = 1; k <= SAMPLES_IN_FRAME; k++)
                EXPECT(out[k - 1] == (first + k) * (first + k) - first * first);
        }
        if (frame < FRAMES) {
            int32_t *in = nd_host_data(own->in);
            EXPECT(in);
            for (int k = 0; k < SAMPLES_IN_FRAME; k++) in[k] = frame + k;
            ND_CHECK(nd_replay(own->work));
        }
    }
    printf("%d frames went through %d queues on %s\n", FRAMES, LANES,
           nd_queue_device(lanes[0].queue));

    for (lane *own = lanes; own < lanes + LANES; own++) {
        nd_recording_free(own->work);
        nd_free(own->in);
        nd_free(own->out);
        nd_free(own->frame);
        nd_queue_free(own->queue);
    }
    ND_CHECK(nd_trim());
}
