/* Reads the simulator's record of what the GPU did. */
#ifndef TEST_TRACE_H
#define TEST_TRACE_H

#include "support.h"

/* Call this before any other use of the library. It skips the test on real hardware. */
void start_trace(void);

/* Waits for all work, and returns the lines that are new since the last call. */
const char *take_trace(void);

int count_in(const char *trace, const char *text);

/* The sum of a number over all launches. */
double total_in(const char *trace, const char *key);

/* Bytes asked for over bytes moved, for "load" or "store". */
double efficiency_in(const char *trace, const char *access);

#endif
