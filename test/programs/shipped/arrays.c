#include "arrays.h"

#include <inttypes.h>
#include <math.h>

struct trial trial;

enum { MOST = 64 };
static nd_array arrays[MOST], arena;
static void *blocks[MOST];
static int array_count, block_count;
static int64_t arena_used;

nd_view own(nd_array array) {
    ND_CHECK(array.status);
    return arrays[array_count++] = array;
}

double *zeros(int64_t count) {
    double *values = blocks[block_count++] = calloc((size_t)count + 1, sizeof *values);
    if (!values) abort();
    return values;
}

void end_trial(void) {
    while (array_count > 0) nd_free(arrays[--array_count]);
    while (block_count > 0) free(blocks[--block_count]);
    arena_used = 0;
    if (trial.way == FAR && trial.name) return;
    nd_free(arena);
    arena = (nd_array){0};
}

/* Its first and last rows lie over 2 GiB apart, in memory that is otherwise never touched. */
static nd_view place_far(const nd_type *type, nd_extent extent) {
    const int64_t reach = (INT64_C(1) << 31) + 4096, size = (int64_t)nd_type_size(type),
                  rows = extent.dim[0], step = rows > 1 ? reach / (rows - 1) / 16 * 16 + 16 : 16;
    if (!arena.type)
        arena = nd_allocate(nd_u8, ND_EXTENT(reach + (1 << 20)),
                            &(nd_options){.uninitialized = true, .unpooled = true});
    const nd_view bytes = nd_slice(arena, 0, arena_used, reach + (1 << 19), 1),
                  all = nd_reinterpret_as(bytes, type);
    arena_used += 1024;
    nd_view view = nd_slice(all, 0, 0, rows, step / size);
    view.extent = extent;
    view.stride[1] = size;
    return view;
}

nd_view place(const nd_type *type, nd_extent extent) {
    const way chosen = trial.is_mixed ? (trial.way + array_count) % FAR : trial.way;
    const int last = extent.rank - 1;
    nd_extent larger = extent;
    if (last < 0) return own(nd_field(type, extent));
    if (chosen == FAR) return place_far(type, extent);
    if (chosen == TRANSPOSED && last == 1)
        return nd_transpose(own(nd_field(type, ND_EXTENT(extent.dim[1], extent.dim[0]))));
    if (chosen == SPREAD) larger.dim[last] *= 3;
    if (chosen == MISALIGNED) larger.dim[last]++;
    nd_view view = own(nd_field(type, larger));
    for (int axis = 0; axis <= last && chosen == REVERSED; axis++) view = nd_flip(view, axis);
    return nd_slice(view, last, chosen == MISALIGNED, extent.dim[last], chosen == SPREAD ? 3 : 1);
}

#define EACH_TYPE(work)                                                                            \
    for (int64_t i = 0; i < nd_size(view); i++) {                                                  \
        if (view.type == nd_f32) work(float);                                                      \
        if (view.type == nd_i32) work(int32_t);                                                    \
        if (view.type == nd_i64) work(int64_t);                                                    \
        if (view.type == nd_u8) work(uint8_t);                                                     \
    }
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them.
#define LOAD(type) values[i] = (double)((type *)bytes)[i]
#define STORE(type) ((type *)bytes)[i] = (type)values[i]
// NOLINTEND(bugprone-macro-parentheses)

double *values_of(nd_view view) {
    double *values = zeros(nd_size(view));
    void *bytes = zeros(nd_size(view));
    ND_CHECK(nd_read(view, bytes, (size_t)nd_size(view) * nd_type_size(view.type)));
    EACH_TYPE(LOAD)
    return values;
}

void store(nd_view view, const double *values) {
    void *bytes = zeros(nd_size(view));
    EACH_TYPE(STORE)
    ND_CHECK(nd_write(view, bytes, (size_t)nd_size(view) * nd_type_size(view.type)));
}

double *draw(nd_view view, int low, int high) {
    static uint64_t state = 1;
    double *values = zeros(nd_size(view));
    for (int64_t i = 0; i < nd_size(view); i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        values[i] = low + (int)((state >> 33) % (uint64_t)(high - low + 1));
    }
    store(view, values);
    return values;
}

void expect_near(nd_view view, const double *wanted, int64_t count, double slack) {
    const double *got = values_of(view);
    int64_t i = 0;
    while (i < count && nd_size(view) == count &&
           (got[i] == wanted[i] || fabs(got[i] - wanted[i]) <= slack))
        i++;
    if (i == count && nd_size(view) == count) return;
    fprintf(stderr,
            "%s on %" PRId64 " x %" PRId64 ", way %d%s: value %" PRId64 " of %" PRId64
            " is %g; want %g, of %" PRId64 "\n",
            trial.name, trial.rows, trial.columns, trial.way, trial.is_mixed ? " and on" : "", i,
            nd_size(view), got[i], wanted[i], count);
    exit(EXIT_FAILURE);
}
