/* How the CPU's threads share the built-in operations. */
#include "cpu/cpu.h"

#include <ndk/shared/histogram.h>
#include <ndk/shared/tiles.h>

enum { BLOCK_VALUES = 1 << 15, BLOCKS = 128, CACHED_VALUES = 1 << 19 /* For each core. */ };
enum { TILE_ROW = 2048 }; /* Bytes, of all crossed operands together. */
enum { FEW_BINS = 1024, SELECTED_PIECE = 16384 };

/* The order of a sum must not depend on the number of threads. */
static int64_t plan_fold(ndk_fold *plan, const ndi_fold_shape *s, int processors, bool scans) {
    plan->across = s->kept_run >= NDK_SHORT_RUN
                       ? s->kept_is_denser || (s->folded_run < NDK_SHORT_RUN && !scans)
                       : s->kept_run > s->folded_run;
    /* A few interleaved outputs go through the same values, in parts that stay in the cache. */
    const bool interleaved = !plan->across && s->kept_is_denser;
    if (plan->across)
        plan->group = NDK_COLUMNS;
    else
        plan->group =
            ndi_max(interleaved ? s->kept_run : 1, BLOCK_VALUES / ndi_max(plan->length, 1));
    const int64_t groups = ndi_ceil_div(plan->outputs, plan->group);
    const int64_t shortest =
        plan->across ? ndi_max(256, BLOCK_VALUES / plan->outputs) : BLOCK_VALUES;
    /* A scan in parts reads everything twice, which pays only if threads would be idle. */
    const int64_t wanted = scans         ? (groups < 8 ? BLOCKS : 1)
                           : interleaved ? INT64_MAX
                                         : BLOCKS / groups;
    ndi_cut_fold(plan, ndi_min(wanted, plan->length / shortest), 64, scans);
    plan->units = ndk_make_divisor(groups, false);
    const int64_t block_values = ndi_max(plan->chunk * ndi_min(plan->group, plan->outputs), 1);
    plan->slab = scans ? CACHED_VALUES / block_values * processors : 0;
    return groups * plan->parts;
}

static int64_t combine_parts(ndk_fold *plan, int processors) {
    (void)processors;
    return (int64_t)plan->units.value;
}

static ndi_tile_size plan_tile(int64_t crossed_bytes) {
    return (ndi_tile_size){NDK_CPU_TILE_HEIGHT, (int)(TILE_ROW / crossed_bytes + 63) / 64 * 64};
}

static ndi_counting plan_histogram(int64_t element_size, int bins) {
    const int local = element_size == 1 || bins <= FEW_BINS ? FEW_BINS
                      : bins <= NDK_LOCAL_BINS              ? NDK_LOCAL_BINS
                                                            : 0;
    return (ndi_counting){
        .local = local, .blocks = 8, .least = 8 * (int64_t)(local + FEW_BINS), .multiple = 1024};
}

static int64_t plan_selection(int64_t element_size) {
    (void)element_size;
    return SELECTED_PIECE;
}

const ndi_tuning ndi_cpu_tuning = {.fold = plan_fold,
                                   .combine_parts = combine_parts,
                                   .tile = plan_tile,
                                   .histogram = plan_histogram,
                                   .selection = plan_selection};
