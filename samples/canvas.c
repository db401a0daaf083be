/* A 4x4 canvas of 2-vectors that the host writes directly, and then reads back from the device. */
#include "sample.h"

typedef struct vec2 {
    float x, y;
} vec2;

int main(void) {
    /* Managed memory is reachable from both sides. */
    nd_array canvas =
        nd_allocate(nd_vector(nd_f32, 2), ND_EXTENT(4, 4), &(nd_options){.memory = ND_MANAGED});
    ND_CHECK(canvas.status);

    vec2(*pixels)[4] = nd_host_data(canvas);
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            pixels[row][column] = (vec2){(float)column, (float)row};
    show("canvas", canvas);

    /* The x components are a 4x4 view of floats. Filling it is work for the device. */
    ND_CHECK(nd_fill(nd_project(nd_components(canvas), 2, 0), -1));

    vec2 copy[4][4];
    ND_CHECK(nd_read(canvas, copy, sizeof copy));
    EXPECT(copy[3][1].x == -1 && copy[3][1].y == 3);

    /* Asking for the pointer again waits for that work. */
    pixels = nd_host_data(canvas);
    EXPECT(pixels[2][3].x == -1 && pixels[2][3].y == 2);
    show("with x set to -1", canvas);

    nd_free(canvas);
    ND_CHECK(nd_trim());
}
