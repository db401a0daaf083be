/* Helpers for the suite. NDCUDA_DEVICE picks the device, so one suite serves every back end. */
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <criterion/criterion.h>
#include <math.h>
#include <ndcuda.h>

/* Each test is a process of its own, and ends by freeing what it passed to keep(). All
 * suites have one timeout, because Criterion's runner leaks when they differ. */
#define SUITE(name) TestSuite(name, .fini = clean_up, .timeout = 300)
void clean_up(void);

#define OK(call) check_status((call), ND_OK, "", #call, __FILE__, __LINE__)

/* The call fails with `status`, and a message that contains `words`. */
#define FAILS(call, status, words)                                                                 \
    check_status((call), (status), (words), #call, __FILE__, __LINE__)
void check_status(nd_status got, nd_status wanted, const char *words, const char *call,
                  const char *file, int line);

/* The view holds exactly these values of a C type, in row-major order. */
#define HOLDS(view, c_type, ...)                                                                   \
    check_bytes((view), (const c_type[]){__VA_ARGS__}, sizeof((const c_type[]){__VA_ARGS__}),      \
                __FILE__, __LINE__)
#define HOLDS_BYTES(view, bytes, size) check_bytes((view), (bytes), (size), __FILE__, __LINE__)
void check_bytes(nd_view view, const void *wanted, size_t size, const char *file, int line);

#define HAS_EXTENT(view, wanted)                                                                   \
    cr_assert(same_extent((view).extent, (wanted)), "%s", nd_last_error())
bool same_extent(nd_extent a, nd_extent b);

/* These check that the value is valid, and free it when the test ends. */
nd_array keep(nd_array array);
nd_kernel keep_kernel(nd_kernel kernel);
nd_queue keep_queue(nd_queue queue);
void *keep_memory(size_t bytes); /* Zeroed. */

void count_release(void *count); /* For nd_wrap_owned: adds 1 to an int. */

nd_array field(const nd_type *type, nd_extent extent);
nd_array field_in(nd_memory memory, const nd_type *type, nd_extent extent);
nd_array array_of(const nd_type *type, nd_extent extent, const void *values);
nd_array counting(nd_extent extent);                   /* i32 values 0, 1, 2 and so on. */
nd_array noise(const nd_type *type, nd_extent extent); /* Seeded random bytes. */
void *contents(nd_view view);

/* The function `k` in `source`. */
nd_kernel kernel_of(const char *source);

/* A file in the folder that has the name of the calling test's own. */
#define BESIDE(name) path_beside(__FILE__, name)
const char *path_beside(const char *test, const char *name);

/* Runs `body` as a kernel on one index, where REQUIRE(condition) is a test assertion. */
void check_in_kernel(const char *body);

void require_part(const char *name);    /* Skips the test in a build that lacks it. */
void require_library(const char *name); /* Or on a device that lacks its "BLAS" or "FFT". */
void require_module(const char *name);  /* Or if the Python of numpy() lacks it. */
void require_plain_malloc(void);        /* This also starts watch_allocations. */
bool on_gpu(void);
void require_gpus(int count); /* Skips the test unless it runs on a GPU and there are that many. */

/* An odd number of elements, which is enough for a GPU to use the kernels for large arrays. */
int64_t tuned_count(void);

/* A path in a directory that is removed when the test ends. */
const char *temporary(const char *name);
const char *write_temporary(const char *name, const char *text);
void remove_temporaries(void);

/* Runs a program, with no shell, in that directory. Returns its exit code and what it printed. */
typedef struct ending {
    int code;
    const char *out, *errors;
} ending;
#define RUN(...) run_program((const char *[]){__VA_ARGS__, NULL})
ending run_program(const char *const *command);

const char *built(const char *name); /* The path of a file in the build directory. */
#define TOOL(...) RUN(built("bin/ndcuda"), __VA_ARGS__)

/* The run ends with `code`, and says `words`: on stdout if that is 0, and otherwise on stderr. */
#define ENDS(run, wanted, words)                                                                   \
    do {                                                                                           \
        ending got = (run);                                                                        \
        cr_assert(got.code == (wanted) && strstr((wanted) ? got.errors : got.out, words),          \
                  "%d: %s%s", got.code, got.out, got.errors);                                      \
    } while (0)

/* A whole file, terminated. `size` may be NULL. */
char *read_whole(const char *path, size_t *size);
const char *write_bytes(const char *name, const void *bytes, size_t size);

/* Runs Python there, with NumPy as np, and fails if that does. Without NumPy, it skips the test. */
void numpy(const char *code);

/* Saves views for that code, where cases('name', count) has a list of arrays for each such call. */
#define for_oracle(name, ...)                                                                      \
    save_for_oracle(name, ND_COUNT_(__VA_ARGS__), (const nd_view[]){__VA_ARGS__})
void save_for_oracle(const char *name, int count, const nd_view *views);

/* Seeded, so that every run draws the same numbers. */
void seed_random(uint64_t seed);
uint64_t random_bits(void);
int64_t random_in(int64_t low, int64_t high); /* Both included. */

/* Sizes around the edges of warps and tiles, with at most `most` elements in all. */
nd_extent random_extent(int64_t most);

/* Moves values of any real type as doubles, by way of nd_eval. */
void write_doubles(nd_view to, const double *values);
double *doubles_of(nd_view view);

/* A view of `extent` with random strides, offset and order of axes, in a fresh array of noise. */
nd_view scrambled(const nd_type *type, nd_extent extent, const nd_options *options);

#endif
