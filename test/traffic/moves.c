/* Copies, fills and random fills. */
#include "traffic.h"

#define EVERY_SIZE "u8 u16 u8x3 f32 u8x5 u16x3 u8x7 f64"
#define WORD_SIZES "u8 u16 f32 f64"

static void copy_to(nd_view to, nd_view from) {
    count_from_here(2 * bytes_of(to));
    ND_CHECK(nd_copy(to, from));
}

static void copy_of(nd_view from) { copy_to(any(from.type, from.extent), from); }

static nd_view section_of(const nd_type *type, nd_index at) {
    return nd_section(any(type, ND_EXTENT(ROWS + 4, COLUMNS + 6)), at, PLANE);
}

static void plain(const nd_type *type) { copy_of(any(type, LINE)); }

static void misaligned(const nd_type *type) {
    copy_to(shifted(any(type, ND_EXTENT(LENGTH + 2)), 2),
            shifted(any(type, ND_EXTENT(LENGTH + 5)), 5));
}

static void reversed(const nd_type *type) { copy_of(nd_flip(any(type, LINE), 0)); }
static void mirrored(const nd_type *type) { copy_of(nd_flip(any(type, PLANE), 1)); }

static void section(const nd_type *type) {
    copy_to(section_of(type, ND_INDEX(1, 2)), nd_flip(section_of(type, ND_INDEX(3, 5)), 0));
}

static void transpose(const nd_type *type) { copy_of(nd_transpose(any(type, PLANE))); }

static void transpose_aligned(const nd_type *type) {
    copy_of(nd_transpose(any(type, ND_EXTENT(2032 * STRETCH, 2064 * STRETCH))));
}

static void transpose_into_section(const nd_type *type) {
    copy_to(nd_transpose(section_of(type, ND_INDEX(1, 3))), any(type, ND_EXTENT(COLUMNS, ROWS)));
}

static void rotate(const nd_type *type) { copy_of(nd_flip(nd_transpose(any(type, PLANE)), 0)); }

static void permute(const nd_type *type, nd_extent extent, nd_index order) {
    copy_of(nd_permute(any(type, extent), order));
}

static void to_planes(const nd_type *type) {
    permute(type, ND_EXTENT(1023 * STRETCH, 1367 * STRETCH, 3), ND_INDEX(2, 0, 1));
}
static void to_pixels(const nd_type *type) {
    permute(type, ND_EXTENT(3, 1023 * STRETCH, 1367 * STRETCH), ND_INDEX(1, 2, 0));
}
static void rank_3(const nd_type *type) {
    permute(type, ND_EXTENT(161 * STRETCH, 163, 159 * STRETCH), ND_INDEX(2, 1, 0));
}
static void rank_4(const nd_type *type) {
    permute(type, ND_EXTENT(45 * MORE, 47, 43, 45), ND_INDEX(0, 2, 3, 1));
}
static void rank_5(const nd_type *type) {
    permute(type, ND_EXTENT(21, 23 * MORE, 19, 21, 23), ND_INDEX(4, 1, 3, 0, 2));
}
static void rank_6(const nd_type *type) {
    permute(type, ND_EXTENT(13, 11, 13 * STRETCH, 15 * STRETCH, 13, 11),
            ND_INDEX(5, 4, 3, 2, 1, 0));
}

/* No two bytes of the element are alike. */
static void fill(nd_view to) {
    count_from_here(bytes_of(to));
    ND_CHECK(nd_fill(to, ND_VALUE(to.type, ((uint8_t[]){1, 2, 3, 4, 5, 6, 7, 8}))));
}

static void fill_plain(const nd_type *type) { fill(shifted(any(type, LINE), 1)); }
static void fill_section(const nd_type *type) { fill(section_of(type, ND_INDEX(1, 3))); }

static void draw(nd_view to, uint64_t offset, nd_draw what) {
    count_from_here(bytes_of(to));
    ND_CHECK(nd_random_part(to, &(nd_rng){7, offset}, &what, to.extent, ND_INDEX(0)));
}

static void uniform(const nd_type *type) {
    draw(any(type, LINE), 0, (nd_draw){ND_UNIFORM, .a = 0, .b = 1});
}
static void uniform_tenths(const nd_type *type) {
    draw(any(type, LINE), 0, (nd_draw){ND_UNIFORM, .a = -0.1, .b = 0.1});
}
static void uniform_misaligned(const nd_type *type) {
    draw(shifted(any(type, LINE), 1), 0, (nd_draw){ND_UNIFORM, .a = 0, .b = 1});
}
static void normal(const nd_type *type) {
    draw(any(type, LINE), 0, (nd_draw){ND_NORMAL, .a = 0, .b = 1});
}
static void integers(const nd_type *type) {
    draw(any(type, LINE), 0, (nd_draw){ND_INTEGERS, .low = 1, .high = 7});
}
static void bits(const nd_type *type) {
    draw(any(type, LINE), 0, (nd_draw){.distribution = ND_BITS});
}
static void bits_at_odd_offset(const nd_type *type) {
    draw(any(type, LINE), 3, (nd_draw){.distribution = ND_BITS});
}

const traffic_case traffic_moves[] = {
    {"copy/plain", plain, "u8 f32"},
    {"copy/misaligned", misaligned, EVERY_SIZE},
    {"copy/reversed", reversed, EVERY_SIZE},
    {"copy/mirrored", mirrored, WORD_SIZES},
    {"copy/section", section, WORD_SIZES},
    {"copy/transpose", transpose, EVERY_SIZE},
    {"copy/transpose_aligned", transpose_aligned, WORD_SIZES},
    {"copy/transpose_into_section", transpose_into_section, "u8 f32"},
    {"copy/rotate", rotate, "u8x3 f32"},
    {"copy/to_planes", to_planes, WORD_SIZES},
    {"copy/to_pixels", to_pixels, WORD_SIZES},
    {"copy/rank_3", rank_3, EVERY_SIZE},
    {"copy/rank_4", rank_4, WORD_SIZES},
    {"copy/rank_5", rank_5, WORD_SIZES},
    {"copy/rank_6", rank_6, WORD_SIZES},
    {"fill/plain", fill_plain, EVERY_SIZE " f32x2"},
    {"fill/section", fill_section, EVERY_SIZE},
    {"random/uniform", uniform, "f16 bf16 f32 f64"},
    {"random/uniform_tenths", uniform_tenths, "bf16 f32"},
    {"random/uniform_misaligned", uniform_misaligned, "f16 f32 f64"},
    {"random/normal", normal, "bf16 f32 f64"},
    {"random/integers", integers, "u8 i16 i32 i64"},
    {"random/bits", bits, "u8 u32"},
    {"random/bits_at_odd_offset", bits_at_odd_offset, "u32"},
    {0}};
