#include "io/relay.h"

enum { PIECE_BYTES = 8 << 20 };

nd_status ndi_open_relay(nd_view view, int64_t stored_size, ndi_relay *relay) {
    *relay = (ndi_relay){.view = view};
    nd_queue queue = nd_queue_of(view);
    if (queue.status) return queue.status;
    relay->limit =
        ndi_min(nd_size(view), ndi_max(1, PIECE_BYTES / ndi_max(stored_size, view.type->size)));
    if (nd_is_contiguous(view) && strcmp(nd_device_of(view), "cpu") == 0) return nd_wait(queue);
    nd_options options = {
        .queue = queue, .memory = ND_STAGING, .uninitialized = true, .unpooled = true};
    for (int i = 0; i < 2 && i * relay->limit < nd_size(view); i++) {
        relay->staging[i] = nd_allocate(view.type, ND_EXTENT(relay->limit), &options);
        if (relay->staging[i].status) return relay->staging[i].status;
    }
    return ND_OK;
}

void ndi_close_relay(ndi_relay *relay) {
    for (int i = 0; i < 2; i++) {
        nd_event_free(relay->copied[i]);
        nd_free(relay->staging[i]);
    }
}

static ndi_layout piece_at(const ndi_relay *relay, int64_t first) {
    ndi_layout whole = ndi_layout_of(&relay->view);
    return first < ndi_count(&whole) ? ndi_piece(&whole, first, relay->limit)
                                     : (ndi_layout){.rank = 1};
}

/* Starts copying the piece at `first` to or from a staging buffer. */
static nd_status exchange(ndi_relay *relay, int64_t first, int turn, bool stores) {
    ndi_layout layout = piece_at(relay, first);
    if (!relay->staging[0].type || ndi_count(&layout) == 0) return ND_OK;
    nd_view piece = ndi_derive(&relay->view, &layout),
            packed = nd_view_as(relay->staging[turn], piece.extent);
    nd_event_free(relay->copied[turn]);
    relay->copied[turn] = stores ? nd_write_async(piece, packed) : nd_read_async(piece, packed);
    return relay->copied[turn].status;
}

static nd_status advance(ndi_relay *relay) {
    relay->first += relay->count;
    relay->turn ^= relay->count > 0;
    ndi_layout piece = piece_at(relay, relay->first);
    relay->count = ndi_count(&piece);
    relay->data = piece.data;
    if (!relay->staging[0].type || relay->count == 0) return ND_OK;
    nd_status status =
        relay->copied[relay->turn].handle_ ? nd_event_wait(relay->copied[relay->turn]) : ND_OK;
    if (status) return status;
    relay->data = nd_host_data(relay->staging[relay->turn]);
    return relay->data ? ND_OK : nd_last_status();
}

nd_status ndi_relay_fetch(ndi_relay *relay) {
    nd_status status = relay->first + relay->count == 0 ? exchange(relay, 0, 0, false) : ND_OK;
    if (!status) status = advance(relay);
    return status ? status : exchange(relay, relay->first + relay->count, !relay->turn, false);
}

nd_status ndi_relay_store(ndi_relay *relay) {
    nd_status status = relay->count > 0 ? exchange(relay, relay->first, relay->turn, true) : ND_OK;
    return status ? status : advance(relay);
}
