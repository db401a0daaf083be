/* Moves a view to or from the host in row-major pieces of bounded size. Two staging buffers take
 * turns, so that a GPU copies one piece while the host works on the other. */
#ifndef NDI_RELAY_H
#define NDI_RELAY_H

#include "core/view.h"

typedef struct ndi_relay {
    nd_view view;
    nd_array staging[2]; /* Zeroed where the host can use the view's own memory. */
    nd_event copied[2];
    int turn;
    int64_t limit;        /* The most elements in a piece. */
    int64_t first, count; /* The current piece, by row-major position. */
    char *data;           /* Its packed elements. */
} ndi_relay;

/* Pieces are sized as if an element had at least `stored_size` bytes. Close the relay either way.
 */
nd_status ndi_open_relay(nd_view view, int64_t stored_size, ndi_relay *relay);
void ndi_close_relay(ndi_relay *relay);

/* Makes the next piece current, with the view's values. After the last, `count` is 0. */
nd_status ndi_relay_fetch(ndi_relay *relay);

/* Sends the current piece, if any, to the view, and makes room for the next. After the last,
 * `count` is 0. */
nd_status ndi_relay_store(ndi_relay *relay);

#endif
