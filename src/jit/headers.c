#include "jit/headers.h"

/* The Makefile writes headers.inc: one EMBED(symbol, name, path) for each header, and a checksum of
 * their text. */
#define EMBED(symbol, name, path)                                                                  \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol              \
            ": .incbin \"" path "\"\n.byte 0\n.popsection");                                       \
    extern const char(symbol)[] __attribute__((visibility("hidden")));
#include "headers.inc"
#undef EMBED

#define STAND_IN "#include \"ndk/dialect/dialect.cuh\"\n"
#define ASSERT "#include \"ndk/dialect/assert.cuh\"\n"

// clang-format off
const ndi_header ndi_headers[] = {
#define EMBED(symbol, name, path) {name, symbol},
#include "headers.inc"
    {"math.h", STAND_IN}, {"cmath", STAND_IN}, {"stdint.h", STAND_IN}, {"cstdint", STAND_IN},
    {"stddef.h", STAND_IN}, {"cstddef", STAND_IN}, {"stdio.h", STAND_IN}, {"cstdio", STAND_IN},
    {"float.h", STAND_IN}, {"cfloat", STAND_IN}, {"limits.h", STAND_IN}, {"climits", STAND_IN},
    {"stdbool.h", STAND_IN}, {"ndcuda.cuh", STAND_IN}, {"assert.h", ASSERT}, {"cassert", ASSERT},
    {NULL, NULL}};
// clang-format on

/* The parts of the library that are slow to parse, and words that any use of them has. */
static const struct part {
    const char *header, *signs[4];
} parts[] = {{"ndcuda/atomic.cuh", {"atomic_"}},
             {"ndcuda/components.cuh", {"_components"}},
             {"ndcuda/double_double.cuh", {"pow"}},
             {"ndcuda/lerp.cuh", {"lerp"}},
             {"ndcuda/linalg.cuh", {"determinant", "inverse", "svd", "polar"}},
             {"ndcuda/point_grid.cuh", {"point_grid", "nd::neighbor"}},
             {"ndcuda/rng.cuh", {"rng"}}};

static bool may_use(const struct part *part, const char *text) {
    for (size_t i = 0; i < sizeof part->signs / sizeof *part->signs && part->signs[i]; i++)
        if (strstr(text, part->signs[i])) return true;
    for (const char *at = strstr(text, "include"); at; at = strstr(at + 1, "include"))
        if (strncmp(at, "include \"ndk/", strlen("include \"ndk/")) != 0) return true;
    return strstr(text, "##");
}

void ndi_include_parts(ndi_text *out, const char *source, const ndi_strings *defines) {
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) {
        bool is_needed = may_use(&parts[k], source);
        for (int i = 0; i < defines->count; i++) is_needed |= may_use(&parts[k], defines->items[i]);
        if (is_needed) ndi_print(out, "#include \"%s\"\n", parts[k].header);
    }
}

ndi_hash ndi_hash_of_headers(void) {
    ndi_hash hash = ndi_hash_text(NDI_HASH_START, NDI_SUM_OF_HEADERS STAND_IN ASSERT);
    for (const ndi_header *header = ndi_headers; header->name; header++)
        hash = ndi_hash_text(hash, header->name);
    return hash;
}
