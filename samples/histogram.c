/* An image of packed 32-bit pixels is seen as bytes, and each channel is counted where it lies. */
#include "sample.h"

enum { HEIGHT = 128, WIDTH = 256, BINS = 8 };

int main(void) {
    /* Red rises to the right, green rises downwards to half, blue is their product. */
    static uint32_t pixels[HEIGHT][WIDTH];
    int64_t expected[4][BINS] = {0};
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++) {
            pixels[y][x] = x | y << 8 | x * y / HEIGHT << 16 | 0xff000000;
            for (int c = 0; c < 4; c++) expected[c][(pixels[y][x] >> 8 * c & 255) * BINS / 256]++;
        }
    nd_array image = nd_field(nd_u32, ND_EXTENT(HEIGHT, WIDTH));
    ND_CHECK(nd_write(image, pixels, sizeof pixels));

    /* None of these three views copies anything. */
    nd_view bytes = nd_view_as(nd_reinterpret_as(image, nd_u8), ND_EXTENT(HEIGHT, WIDTH, 4));
    nd_array counts = nd_field(nd_i64, ND_EXTENT(4, BINS));
    for (int c = 0; c < 4; c++)
        ND_CHECK(nd_histogram(nd_project(counts, 0, c), nd_project(bytes, 2, c), 0, 256));
    show("red, green, blue and alpha, in 8 bins each", counts);

    int64_t found[4][BINS];
    ND_CHECK(nd_read(counts, found, sizeof found));
    EXPECT(memcmp(found, expected, sizeof found) == 0);

    nd_free(image);
    nd_free(counts);
    ND_CHECK(nd_trim());
}
