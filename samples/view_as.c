/* One array seen in several ways. No view copies anything, and none needs freeing. */
#include "sample.h"

int main(void) {
    nd_array box = nd_field(nd_i32, ND_EXTENT(2, 3, 4));

    /* As one row, which is how the numbers come; and from that row back to three axes. */
    nd_view row = nd_view_as(box, ND_EXTENT(24));
    int32_t numbers[24];
    for (int i = 0; i < 24; i++) numbers[i] = i;
    ND_CHECK(nd_write(row, numbers, sizeof numbers));
    nd_view again = nd_view_as(row, ND_EXTENT(2, ND_REST, 4));
    show("2 x 3 x 4", again);

    /* A write through a section shows in every other view. */
    nd_view middle = nd_section(box, ND_INDEX(0, 1, 1), ND_EXTENT(ND_REST, 1, 2));
    ND_CHECK(nd_fill(middle, -1));
    show("the row, after a section was filled", row);
    ND_CHECK(nd_read(again, numbers, sizeof numbers));
    EXPECT(numbers[4] == 4 && numbers[5] == -1 && numbers[18] == -1 && numbers[19] == 19);

    /* The same bytes under another type. */
    nd_view bytes = nd_reinterpret_as(box, nd_u8);
    uint8_t byte = 0;
    ND_CHECK(nd_get(bytes, ND_INDEX(5 * sizeof(int32_t)), &byte, sizeof byte));
    EXPECT(nd_size(bytes) == 96 && byte == 255);

    /* The section has gaps, so no strides make it one row. It is refused, never copied. */
    nd_view refused = nd_view_as(middle, ND_EXTENT(4));
    EXPECT(refused.status == ND_ERR_VIEW);
    printf("%s\n", nd_last_error());

    nd_free(box);
    ND_CHECK(nd_trim());
}
