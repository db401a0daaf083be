/* Host memory for the CPU device. A few large blocks are kept for reuse, because the page faults of
 * a fresh one cost several times more than filling it. */
#include "core/error.h"
#include "core/lock.h"
#include "cpu/cpu.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <sys/mman.h>

enum {
    LINE = 64,
    PAGE = 4096,
    LARGE = 1 << 20,
    HUGE_PAGE = 2 << 20,
    IDLE_BLOCKS = 8,
    IDLE_BYTES = 1 << 30
};

static ndi_block idle[IDLE_BLOCKS]; /* Oldest first. */
static int idle_count;

static ndi_block take_idle(int i) {
    ndi_block block = idle[i];
    for (idle_count--; i < idle_count; i++) idle[i] = idle[i + 1];
    return block;
}

/* Returns the bytes that it freed. */
static int64_t free_oldest(void) {
    int64_t bytes = idle[0].bytes;
    free(idle[0].base);
    idle[0].base = NULL;
    take_idle(0);
    return bytes;
}

nd_status ndi_cpu_trim(int ordinal) {
    (void)ordinal;
    ndi_lock(NDI_LOCK_POOLS);
    while (idle_count > 0) free_oldest();
    ndi_unlock(NDI_LOCK_POOLS);
    return ND_OK;
}

/* Takes an idle block of the same size. If there is none, it frees as many bytes of other sizes, so
 * that the pool never raises the peak. */
static bool reuse(ndi_block *block) {
    ndi_lock(NDI_LOCK_POOLS);
    for (int i = idle_count - 1; i >= 0 && block->pooled && !block->data; i--) {
        if (idle[i].bytes != block->bytes) continue;
        ndi_block found = take_idle(i);
        block->base = found.base;
        block->data = found.data;
    }
    for (int64_t freed = 0; !block->data && idle_count > 0 && freed < block->bytes;)
        freed += free_oldest();
    ndi_unlock(NDI_LOCK_POOLS);
    return block->data;
}

static char *round_up(char *address, uintptr_t multiple) {
    return address + (-(uintptr_t)address & (multiple - 1));
}

static bool allocate_fresh(ndi_block *block) {
    /* Large arrays start on different cache sets, or a loop over several would evict itself. */
    static _Atomic size_t turn;
    size_t stagger = block->bytes >= LARGE ? turn++ % 8 * 9 * LINE : 0;
    size_t bytes = (size_t)block->bytes + stagger + LINE;
    block->base = block->zeroed ? calloc(bytes, 1) : malloc(bytes);
    if (!block->base) return false;
    block->data = round_up(block->base, LINE) + stagger;
    if (block->bytes >= 2 * (int64_t)HUGE_PAGE)
        madvise(round_up(block->data, PAGE), (size_t)(block->bytes - PAGE), MADV_HUGEPAGE);
    return true;
}

nd_status ndi_cpu_allocate(ndi_stream stream, ndi_block *block) {
    if (block->bytes >= LARGE && reuse(block)) {
        ndi_fill_plan zeros = {.to = {.data = block->data, .size = block->bytes}, .word = 1};
        return block->zeroed ? ndi_cpu_fill(stream, &zeros) : ND_OK;
    }
    if (allocate_fresh(block)) return ND_OK;
    ndi_cpu_trim(0);
    if (allocate_fresh(block)) return ND_OK;
    return ndi_fail(ND_ERR_MEMORY, "the host has no memory for %" PRId64 " bytes", block->bytes);
}

void ndi_cpu_release(ndi_stream stream, const ndi_block *block) {
    (void)stream;
    if (!block->pooled || block->bytes < LARGE || block->bytes > IDLE_BYTES) {
        free(block->base);
        return;
    }
    ndi_lock(NDI_LOCK_POOLS);
    int64_t total = block->bytes;
    for (int i = 0; i < idle_count; i++) total += idle[i].bytes;
    while (idle_count == IDLE_BLOCKS || total > IDLE_BYTES) total -= free_oldest();
    idle[idle_count++] = *block;
    ndi_unlock(NDI_LOCK_POOLS);
}
