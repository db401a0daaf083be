/* Usage: traffic [CASE...]
 * Runs cases, to be counted or timed. With no argument it lists them. */
#include "traffic.h"

#include <string.h>

static nd_array owned[16];
static int owned_count;

static nd_array own(const nd_type *type, nd_extent extent) {
    const nd_array array = nd_field(type, extent);
    ND_CHECK(array.status);
    return owned[owned_count++] = array;
}

void draw_noise(nd_array array) {
    static nd_rng rng;
    const nd_type *scalar = nd_type_component(array.type);
    const bool floats =
        scalar == nd_f16 || scalar == nd_bf16 || scalar == nd_f32 || scalar == nd_f64;
    ND_CHECK(floats || scalar == nd_c64 ? nd_random_uniform(array, &rng, 0, 1)
             : scalar == nd_bool        ? nd_random_integers(array, &rng, 0, 2)
                                        : nd_random_bits(array, &rng));
}

nd_array noise(const nd_type *type, nd_extent extent) {
    const nd_array array = own(type, extent);
    fill_with_noise(array);
    return array;
}

/* A card can be quicker on zeros than on real data. */
nd_array any(const nd_type *type, nd_extent extent) {
    return (STRETCH > 1 ? noise : own)(type, extent);
}

nd_view shifted(nd_view row, int skipped) { return nd_slice(row, 0, skipped, ND_REST, 1); }

int64_t bytes_of(nd_view view) { return nd_size(view) * (int64_t)nd_type_size(view.type); }

static const nd_type *type_named(const char *word) {
    const nd_type *const scalars[] = {nd_bool, nd_u8,  nd_i8,   nd_u16, nd_i16, nd_u32, nd_i32,
                                      nd_u64,  nd_i64, nd_bf16, nd_f16, nd_f32, nd_f64, nd_c64};
    const size_t length = strcspn(word, "x");
    for (size_t i = 0; i < sizeof scalars / sizeof *scalars; i++) {
        const char *name = nd_type_name(scalars[i]);
        if (strlen(name) != length || strncmp(name, word, length) != 0) continue;
        return word[length] ? nd_vector(scalars[i], (int)strtol(word + length + 1, NULL, 10))
                            : scalars[i];
    }
    return NULL;
}

static void visit(const traffic_case *what, const char *type, char **wanted) {
    char name[96];
    snprintf(name, sizeof name, "%s/%s", what->name, type);
    if (!*wanted) puts(name);
    for (; *wanted; wanted++) {
        if (strcmp(*wanted, name) != 0) continue;
        observe(name, what->run, type_named(type));
        while (owned_count > 0) nd_free(owned[--owned_count]);
    }
}

int main(int argc, char **argv) {
    (void)argc;
    for (const traffic_case *const *list = traffic_lists; *list; list++) {
        for (const traffic_case *each = *list; each->name; each++) {
            char type[16];
            int used = 0;
            for (const char *at = each->types; sscanf(at, "%15s%n", type, &used) == 1; at += used)
                visit(each, type, argv + 1);
        }
    }
    return 0;
}
