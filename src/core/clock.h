#ifndef NDI_CLOCK_H
#define NDI_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t ndi_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

#endif
