#include "cli/values.h"

#include <math.h>

/* Packed real numbers on the host. A complex number counts as two. */
typedef struct numbers {
    nd_array array;
    const nd_type *type;
    const char *data;
    int64_t count;
} numbers;

static nd_view without_vectors(nd_view view) {
    while (!view.status && nd_type_component(view.type) != view.type) view = nd_components(view);
    return view;
}

static numbers numbers_of(nd_view scalars) {
    numbers own = {nd_allocate(scalars.type, scalars.extent,
                               &(nd_options){.memory = ND_HOST, .uninitialized = true}),
                   NULL, NULL, 0};
    cli_check(nd_copy(own.array, scalars));
    own.type = scalars.type == nd_c64 ? nd_f32 : scalars.type == nd_c128 ? nd_f64 : scalars.type;
    own.data = nd_host_data(own.array);
    own.count = nd_size(scalars) * (own.type == scalars.type ? 1 : 2);
    return own;
}

static long double half_value(unsigned bits, int fraction_bits) {
    const int top = (1 << (15 - fraction_bits)) - 1, exponent = (int)(bits >> fraction_bits) & top;
    const unsigned fraction = bits & ((1U << fraction_bits) - 1);
    const double size = exponent == top
                            ? (fraction ? NAN : INFINITY)
                            : ldexp(fraction + (exponent ? 1U << fraction_bits : 0),
                                    (exponent ? exponent : 1) - top / 2 - fraction_bits);
    return bits >> 15 ? -size : size;
}

/* A long double holds every value of every type exactly. */
static long double number_at(const numbers *own, int64_t k) {
#define AS(scalar, c_type)                                                                         \
    if (own->type == (scalar)) return ((const c_type *)(const void *)own->data)[k]
    AS(nd_f32, float);
    AS(nd_f64, double);
    AS(nd_u8, uint8_t);
    AS(nd_i32, int32_t);
    AS(nd_i64, int64_t);
    AS(nd_bool, uint8_t);
    AS(nd_i8, int8_t);
    AS(nd_i16, int16_t);
    AS(nd_u16, uint16_t);
    AS(nd_u32, uint32_t);
    AS(nd_u64, uint64_t);
    return half_value(((const uint16_t *)(const void *)own->data)[k], own->type == nd_f16 ? 10 : 7);
}

static char *member_title(const char *title, const char *name) {
    char *text = NULL;
    return cli_need(asprintf(&text, "%s%s%s", title, *title ? "." : "", name) < 0 ? NULL : text);
}

static void print_statistics(const char *title, nd_view view) {
    int members = 0;
    view = without_vectors(view);
    if (view.status) {
        printf("%s%sno statistics: %s\n", title, *title ? ": " : "", cli_last_cause());
        return;
    }
    const nd_member_info *member = nd_type_members(view.type, &members);
    for (int i = 0; i < members; i++) {
        char *inner = member_title(title, member[i].name);
        print_statistics(inner, nd_member(view, member[i].name));
        free(inner);
    }
    if (members) return;
    numbers own = numbers_of(view);
    long double least = INFINITY, greatest = -INFINITY, total = 0, squares = 0;
    int64_t finite = 0;
    for (int64_t k = 0; k < own.count; k++) {
        const long double x = number_at(&own, k);
        if (!isfinite(x)) continue;
        least = x < least ? x : least;
        greatest = x > greatest ? x : greatest;
        total += x;
        finite++;
    }
    const long double mean = finite ? total / finite : 0;
    for (int64_t k = 0; k < own.count; k++) {
        const long double x = number_at(&own, k);
        if (isfinite(x)) squares += (x - mean) * (x - mean);
    }
    printf("%s%s", title, *title ? ": " : "");
    if (finite)
        printf("min %.9Lg, max %.9Lg, mean %.6Lg, deviation %.6Lg", least, greatest, mean,
               sqrtl(squares / finite));
    else
        printf("no finite values");
    if (finite < own.count) printf("; %lld NaN or infinite", (long long)(own.count - finite));
    printf("%s\n", own.type == view.type ? "" : " (real and imaginary parts together)");
    nd_free(own.array);
}

void cli_print_statistics(nd_view view) { print_statistics("", view); }

void cli_print_values(const char *name, nd_view view) {
    static char text[1 << 18];
    cli_check(nd_format(view, text, sizeof text));
    printf("%s%s%s\n", name, *name ? ": " : "", text);
}

void cli_note_difference(cli_verdict *verdict, const char *text) {
    if (!verdict->is_quiet) fprintf(stderr, "%s\n", text);
    if (!*verdict->difference)
        snprintf(verdict->difference, sizeof verdict->difference, "%s", text);
}

const char *cli_show_position(const nd_extent *extent, int64_t position) {
    int64_t at[ND_MAX_RANK];
    for (int axis = extent->rank - 1; axis >= 0; position /= extent->dim[axis--])
        at[axis] = position % extent->dim[axis];
    const char *shown = "";
    for (int axis = 0; axis < extent->rank; axis++)
        shown = cli_text("%s%s%lld", shown, axis ? ", " : "", (long long)at[axis]);
    return shown;
}

static void compare_numbers(const char *title, nd_view got, nd_view expected,
                            cli_tolerance tolerance, cli_verdict *verdict) {
    numbers a = numbers_of(got), b = numbers_of(expected);
    if (a.count != b.count)
        cli_die(EXIT_FAILURE, "%s: %s cannot be compared with %s", title, nd_type_name(got.type),
                nd_type_name(expected.type));
    /* Integers are right or wrong, however large they are. */
    if (nd_type_name(a.type)[strspn(nd_type_name(a.type), "b")] != 'f') tolerance.relative = 0;
    int64_t wrong = 0, first = 0;
    long double greatest = 0;
    for (int64_t k = 0; k < a.count; k++) {
        const long double x = number_at(&a, k), y = number_at(&b, k), difference = fabsl(x - y);
        if (x == y || (isnan(x) && isnan(y))) continue;
        greatest = fmaxl(greatest, difference);
        if (isfinite(difference) &&
            difference <= tolerance.absolute + tolerance.relative * fabsl(y))
            continue;
        if (wrong++ == 0) first = k;
    }
    verdict->compared++;
    verdict->greatest = fmax(verdict->greatest, (double)greatest);
    if (wrong) {
        const char *text =
            cli_text("%s: %lld of %lld values differ; the first, at (%s), is %.9Lg and not %.9Lg",
                     title, (long long)wrong, (long long)a.count,
                     cli_show_position(&got.extent, first / (a.count / nd_size(got))),
                     number_at(&a, first), number_at(&b, first));
        cli_note_difference(verdict, text);
    } else if (!verdict->is_quiet) {
        printf("%s: agrees; the greatest difference is %.3Lg\n", title, greatest);
    }
    nd_free(a.array);
    nd_free(b.array);
}

void cli_compare(const char *title, nd_view got, nd_view expected, cli_tolerance tolerance,
                 cli_verdict *verdict) {
    got = without_vectors(got);
    cli_check(got.status);
    expected = without_vectors(expected);
    cli_check(expected.status);
    int members = 0, expected_members = 0;
    const nd_member_info *member = nd_type_members(got.type, &members);
    nd_type_members(expected.type, &expected_members);
    if (members != expected_members || got.extent.rank != expected.extent.rank ||
        memcmp(got.extent.dim, expected.extent.dim, (size_t)got.extent.rank * sizeof(int64_t)) !=
            0) {
        char shapes[2][256];
        for (int i = 0; i < 2; i++) {
            cli_check(nd_format(i ? expected : got, shapes[i], sizeof shapes[i]));
            shapes[i][strcspn(shapes[i], ")") + 1] = '\0';
        }
        cli_die(EXIT_FAILURE, "%s: %s cannot be compared with %s", title, shapes[0], shapes[1]);
    }
    if (!members) compare_numbers(title, got, expected, tolerance, verdict);
    for (int i = 0; i < members; i++) {
        char *inner = member_title(title, member[i].name);
        cli_compare(inner, nd_member(got, member[i].name), nd_member(expected, member[i].name),
                    tolerance, verdict);
        free(inner);
    }
}
