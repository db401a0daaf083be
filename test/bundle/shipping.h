/* What the tests of bundles share. */
#ifndef TEST_SHIPPING_H
#define TEST_SHIPPING_H

#include "support.h"

#ifdef __x86_64__
#define PLAINEST_CPU "x86-64"
#else
#define PLAINEST_CPU "aarch64"
#endif

#define SETS(function, value)                                                                      \
    "void " function "(nd::index<1> i, auto out) { out[i] = " value "; }\n"

/* One target that the default device can run. */
const char *own_target(void);

/* Adds to app.ndb what a command launches on the CPU. */
#define BUNDLE(targets, ...)                                                                       \
    TOOL("bundle", "app.ndb", "--for", targets, "--", "env", "NDCUDA_DEVICE=cpu", __VA_ARGS__)

/* The same for `ndcuda run`, with a kernel whose first argument is four integers. */
#define BUNDLE_RUN(targets, file, ...)                                                             \
    BUNDLE(targets, built("bin/ndcuda"), "run", file, __VA_ARGS__, "zeros:i32:4")

/* The command succeeds, and says `words` on stderr. */
#define TELLS(run, words)                                                                          \
    do {                                                                                           \
        ending told = (run);                                                                       \
        cr_assert(told.code == 0 && strstr(told.errors, words), "%d: %s", told.code, told.errors); \
    } while (0)
#define MAKES(run) TELLS(run, "app.ndb: ")

/* From now on this process, and those that it starts, have only app.ndb. */
void ship(void);

/* Runs a kernel of a temporary file on one integer, which it returns. */
int32_t result_of(const char *file, const char *function);
nd_status try_kernel(const char *file, const char *function);

#endif
