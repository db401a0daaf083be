/* What the samples share: checking a result, showing a view, a clock and their kernels' folder. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <ndcuda.h>
#include <time.h>

/* The Makefile sets this, so that the samples run from any directory. */
#ifndef SAMPLES
#define SAMPLES "./"
#endif

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static inline void expect(bool holds, const char *condition, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

static inline void show(const char *title, nd_view view) {
    char text[4096];
    ND_CHECK(nd_format(view, text, sizeof text));
    printf("%s: %s\n\n", title, text);
}

/* Saves a PNG in the current directory, if this build has libpng. */
static inline void draw(const char *path, nd_view view) {
    nd_status status = nd_save(path, view);
    if (status != ND_ERR_UNSUPPORTED) ND_CHECK(status);
    printf("%s %s\n", status ? "no picture:" : "saved", status ? nd_last_error() : path);
}

/* The exit code of a sample that cannot run here. */
static inline int skip(const char *reason) {
    fprintf(stderr, "SKIPPED: %s\n", reason);
    return 77;
}

static inline double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A simulated GPU gives right answers slowly: problems shrink there, and times are not shown. */
static inline bool simulated(void) { return getenv("CUDASIM"); }

/* The size of the problem: the first argument, if there is one. */
static inline int size_from(int argc, char **argv, int usual) {
    const long size = argc > 1 ? strtol(argv[1], NULL, 10) : usual;
    EXPECT(size > 0 && size < 1 << 30);
    return (int)size;
}

#endif
