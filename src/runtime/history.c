#include "runtime/history.h"

#include "core/overlap.h"

/* Past this many reads, or writes, on one queue, they are kept as one range of bytes. That bounds
 * the cost of a launch, and can only add waits. */
enum { DISTINCT_ACCESSES = 8 };

typedef struct ndi_access {
    ndi_layout layout;
    bool writes;
} ndi_access;

void ndi_history_destroy(ndi_history *history) {
    free(history->tickets);
    free(history->accesses);
}

static bool conflicts(const ndi_history *history, int i, ndi_queue *queue, const ndi_layout *layout,
                      bool writes) {
    const ndi_access *earlier = &history->accesses[i];
    return (writes || earlier->writes) && !ndi_has_followed(queue, history->tickets[i]) &&
           (!layout || ndi_may_overlap(layout, &earlier->layout));
}

/* The host's waits are long, so they are made without the lock. Each queue is waited for at most
 * once, however much work other threads add meanwhile. */
static nd_status wait_on_host(ndi_history *history, const ndi_layout *layout, bool writes) {
    for (int waited = -1;;) {
        ndi_ticket next = {0};
        ndi_mutex_lock(&history->mutex);
        for (int i = 0; i < history->count; i++) {
            int index = history->tickets[i].queue->index;
            if (index > waited && (!next.queue || index < next.queue->index) &&
                conflicts(history, i, NULL, layout, writes))
                next = history->tickets[i];
        }
        ndi_mutex_unlock(&history->mutex);
        if (!next.queue) return ND_OK;
        next.number = next.queue->issued;
        nd_status status = ndi_follow(NULL, next);
        if (status) return status;
        waited = next.queue->index;
    }
}

nd_status ndi_history_order(ndi_history *history, ndi_queue *queue, const ndi_layout *layout,
                            bool writes) {
    if (!queue) return wait_on_host(history, layout, writes);
    nd_status status = ND_OK;
    ndi_mutex_lock(&history->mutex);
    for (int i = 0; i < history->count && !status; i++)
        if (conflicts(history, i, queue, layout, writes))
            status = ndi_follow(queue, history->tickets[i]);
    ndi_mutex_unlock(&history->mutex);
    return status;
}

static ndi_layout bounding_range(const ndi_layout *a, const ndi_layout *b) {
    ndi_span x, y;
    ndi_span_of(a, &x);
    ndi_span_of(b, &y);
    uintptr_t low = x.low < y.low ? x.low : y.low, high = x.high > y.high ? x.high : y.high;
    return (ndi_layout){.data = a->data - ((uintptr_t)a->data - low),
                        .size = (int64_t)(high - low)};
}

static bool covers(const ndi_layout *outer, const ndi_layout *inner) {
    if (ndi_same_layout(outer, inner)) return true;
    if (!ndi_is_packed(outer)) return false;
    return bounding_range(outer, inner).size == ndi_bytes(outer);
}

static void forget(ndi_history *history, int i) {
    history->count--;
    history->tickets[i] = history->tickets[history->count];
    history->accesses[i] = history->accesses[history->count];
}

static bool make_room(ndi_history *history) {
    if (history->count < history->capacity) return true;
    int capacity = history->capacity + 2;
    ndi_ticket *tickets = realloc(history->tickets, (size_t)capacity * sizeof *tickets);
    if (tickets) history->tickets = tickets;
    ndi_access *accesses = realloc(history->accesses, (size_t)capacity * sizeof *accesses);
    if (accesses) history->accesses = accesses;
    if (tickets && accesses) history->capacity = capacity;
    return tickets && accesses;
}

void ndi_history_add(ndi_history *history, ndi_ticket ticket, const ndi_layout *layout,
                     bool writes) {
    ndi_access access = {*layout, writes};
    int alike = 0;
    ndi_mutex_lock(&history->mutex);
    for (int i = history->count - 1; i >= 0; i--) {
        const ndi_access *earlier = &history->accesses[i];
        ndi_ticket other = history->tickets[i];
        bool same_kind = other.queue == ticket.queue && earlier->writes == writes;
        bool superseded = writes && other.queue != ticket.queue &&
                          covers(layout, &earlier->layout) && ndi_has_followed(ticket.queue, other);
        if (ndi_is_finished(other) || superseded) {
            forget(history, i);
        } else if (same_kind &&
                   (covers(layout, &earlier->layout) || ++alike >= DISTINCT_ACCESSES)) {
            if (alike >= DISTINCT_ACCESSES)
                access.layout = bounding_range(&access.layout, &earlier->layout);
            if (other.number > ticket.number)
                ticket.number = other.number; /* From another thread. */
            forget(history, i);
        }
    }
    bool noted = make_room(history);
    if (noted) {
        history->tickets[history->count] = ticket;
        history->accesses[history->count++] = access;
    }
    ndi_mutex_unlock(&history->mutex);
    if (!noted) (void)ndi_follow(NULL, ticket);
}
