#include "support.h"

#include "allocations.h"

#include <criterion/hooks.h>

typedef struct kept {
    struct kept *next;
    nd_array array;
    nd_kernel kernel;
    nd_queue queue;
    void *memory;
} kept;

static kept *all_kept;

static uint64_t random_state;

static kept *add_kept(void) {
    kept *item = calloc(1, sizeof *item);
    if (!item) abort();
    item->next = all_kept;
    return all_kept = item;
}

void clean_up(void) {
    while (all_kept) {
        kept *item = all_kept;
        all_kept = item->next;
        nd_free(item->array);
        nd_kernel_free(item->kernel);
        nd_queue_free(item->queue);
        free(item->memory);
        free(item);
    }
    remove_temporaries();
    OK(nd_trim());
}

void check_status(nd_status got, nd_status wanted, const char *words, const char *call,
                  const char *file, int line) {
    if (got == wanted && strstr(nd_last_error(), words)) return;
    cr_assert_fail("%s:%d: %s gave %s, not %s \"%s\": %s", file, line, call, nd_status_name(got),
                   nd_status_name(wanted), words, nd_last_error());
}

void check_bytes(nd_view view, const void *wanted, size_t size, const char *file, int line) {
    unsigned char *got = malloc(size + 1);
    check_status(nd_read(view, got, size), ND_OK, "", "nd_read", file, line);
    size_t at = 0;
    while (at < size && got[at] == ((const unsigned char *)wanted)[at]) at++;
    free(got);
    if (at == size) return;
    char text[2048];
    nd_format(view, text, sizeof text);
    cr_assert_fail("%s:%d: element %zu is wrong in %s", file, line, at / nd_type_size(view.type),
                   text);
}

bool same_extent(nd_extent a, nd_extent b) {
    return a.rank == b.rank && a.rank >= 0 && memcmp(a.dim, b.dim, a.rank * sizeof *a.dim) == 0;
}

nd_array keep(nd_array array) {
    OK(array.status);
    return add_kept()->array = array;
}

nd_kernel keep_kernel(nd_kernel kernel) {
    OK(kernel.status);
    return add_kept()->kernel = kernel;
}

nd_queue keep_queue(nd_queue queue) {
    OK(queue.status);
    return add_kept()->queue = queue;
}

void *keep_memory(size_t bytes) { return add_kept()->memory = calloc(bytes + 1, 1); }

void count_release(void *count) { ++*(int *)count; }

nd_array field(const nd_type *type, nd_extent extent) { return keep(nd_field(type, extent)); }

nd_array field_in(nd_memory memory, const nd_type *type, nd_extent extent) {
    return keep(nd_allocate(type, extent, &(nd_options){.memory = memory}));
}

static size_t bytes_of(nd_view view) { return nd_size(view) * nd_type_size(view.type); }

nd_array array_of(const nd_type *type, nd_extent extent, const void *values) {
    nd_array array = field(type, extent);
    OK(nd_write(array, values, bytes_of(array)));
    return array;
}

nd_array counting(nd_extent extent) {
    nd_array array = field(nd_i32, extent);
    int32_t *values = keep_memory(bytes_of(array));
    for (int32_t i = 0, count = (int32_t)nd_size(array); i < count; i++) values[i] = i;
    OK(nd_write(array, values, bytes_of(array)));
    return array;
}

static nd_array with_noise(nd_array array) {
    size_t size = bytes_of(array);
    unsigned char *bytes = malloc(size + 1);
    for (size_t i = 0; i < size; i++) bytes[i] = random_bits() & (array.type == nd_bool ? 1 : 255);
    OK(nd_write(array, bytes, size));
    free(bytes);
    return array;
}

nd_array noise(const nd_type *type, nd_extent extent) { return with_noise(field(type, extent)); }

void *contents(nd_view view) {
    OK(view.status);
    void *values = keep_memory(bytes_of(view));
    OK(nd_read(view, values, bytes_of(view)));
    return values;
}

nd_kernel kernel_of(const char *source) {
    return keep_kernel(nd_kernel_from_source(source, "k", NULL));
}

void check_in_kernel(const char *body) {
    char *source = keep_memory(strlen(body) + 512);
    sprintf(source,
            "#define REQUIRE(...) if (count++, !(__VA_ARGS__) && !result(0)) result(0) = count\n"
            "template <class A, class B> bool near(A a, B b, double within = 1e-5) { return abs(a "
            "- b) <= within; }\n"
            "void k(nd::index<0>, nd::view<int, 1> result, float one) {\nint count = "
            "0;\n%s\nresult(1) = count;\n}",
            body);
    nd_array result = field(nd_i32, ND_EXTENT(2));
    OK(nd_for_each(kernel_of(source), ND_SCALAR, result, 1.0f));
    const int32_t *outcome = contents(result);
    cr_assert_eq(outcome[0], 0, "REQUIRE number %d failed", outcome[0]);
    cr_assert_gt(outcome[1], 0);
}

int64_t tuned_count(void) {
    nd_device_info info;
    OK(nd_device_describe(NULL, &info));
    return (info.is_gpu ? info.processors : 4) * INT64_C(5000) + 1;
}

void require_library(const char *name) {
    char *lines = nd_device_libraries(NULL), *rest = NULL;
    cr_assert(lines, "%s", nd_last_error());
    char *own = strcpy(keep_memory(strlen(lines) + 1), lines);
    free(lines);
    for (char *line = strtok_r(own, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (strstr(line, ": none (") && strstr(line, name)) cr_skip_test("%s", line);
}

bool on_gpu(void) {
    nd_device_info info;
    OK(nd_device_describe(NULL, &info));
    return info.is_gpu;
}

void require_part(const char *name) {
    if (strstr(nd_build_parts(), name)[-1] == '-') cr_skip_test("needs a build with %s", name);
}

void require_gpus(int count) {
    if (!on_gpu() || nd_device_count() - 1 < count) cr_skip_test("needs %d GPU(s)", count);
}

void seed_random(uint64_t seed) { random_state = seed; }

uint64_t random_bits(void) { /* SplitMix64 */
    uint64_t z = random_state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

int64_t random_in(int64_t low, int64_t high) {
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

nd_extent random_extent(int64_t most) {
    static const int64_t sizes[] = {1, 2, 3, 4, 5, 7, 16, 31, 32, 33, 64, 65, 130};
    nd_extent extent = {.rank =
                            (int)(random_in(0, 3) ? random_in(1, 3) : random_in(0, ND_MAX_RANK))};
    for (int k = 0; k < extent.rank; most /= extent.dim[k++]) {
        extent.dim[k] = sizes[random_in(0, extent.rank > 3 ? 3 : 12)];
        if (extent.dim[k] > most) extent.dim[k] = 1;
    }
    return extent;
}

void write_doubles(nd_view to, const double *values) {
    nd_array packed = field(to.type, to.extent);
    OK(nd_eval(packed, "a", array_of(nd_f64, to.extent, values)));
    OK(nd_copy(to, packed));
}

double *doubles_of(nd_view view) {
    nd_array doubles = field(nd_f64, view.extent);
    OK(nd_eval(doubles, "a", keep(nd_clone(view))));
    return contents(doubles);
}

nd_view scrambled(const nd_type *type, nd_extent extent, const nd_options *options) {
    nd_index order = {.rank = extent.rank};
    nd_extent whole = {.rank = extent.rank};
    int64_t step[ND_MAX_RANK];
    bool permutes = random_in(0, 2) > 0;
    for (int k = 0; k < extent.rank; k++) {
        int64_t other = permutes ? random_in(0, k) : k;
        order.at[k] = order.at[other];
        order.at[other] = k;
    }
    for (int k = 0; k < extent.rank; k++) {
        step[k] = (int64_t[]){1, 1, 1, 1, 1, 2, -1, -2}[random_in(0, 7)];
        whole.dim[order.at[k]] =
            extent.dim[k] * llabs(step[k]) + (random_in(0, 2) ? 0 : random_in(1, 3));
    }
    nd_view view = nd_permute(with_noise(keep(nd_allocate(type, whole, options))), order);
    for (int k = 0; k < extent.rank; k++) {
        int64_t margin = random_in(0, view.extent.dim[k] - extent.dim[k] * llabs(step[k]));
        view = nd_slice(view, k, step[k] > 0 ? margin : view.extent.dim[k] - 1 - margin,
                        extent.dim[k], step[k]);
    }
    OK(view.status);
    return view;
}

/* Criterion names skipped tests only when it is verbose. */
ReportHook(POST_TEST)(struct criterion_test_stats *stats) {
    if (stats->test_status == CR_STATUS_SKIPPED)
        fprintf(stderr, "[SKIP] %s::%s: %s\n", stats->test->category, stats->test->name,
                stats->message);
}

void require_plain_malloc(void) {
    if (!watch_allocations()) cr_skip_test("the sanitizer replaces malloc");
}
