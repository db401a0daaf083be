/* A byte of one layout is its lowest address plus a sum of step * n, one term for each axis and one
 * for the bytes of an element. A byte of the other is its highest address minus such a sum. They
 * meet if all the terms together can add up to the distance between those two addresses. */
#include "core/overlap.h"

enum { MAX_TERMS = 2 * ND_MAX_RANK + 1, SEARCH_STEPS = 256 };

typedef struct term {
    int64_t step, most;     /* The term is step * n, for n from 0 to `most`. */
    int64_t reach, divisor; /* The greatest sum, and the gcd, of this term and all later ones. */
} term;

typedef struct search {
    term terms[MAX_TERMS + 1]; /* By descending step, and ended by a zeroed one. */
    int count, steps_left;
} search;

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

static void add_term(search *sum, int64_t step, int64_t most) {
    if (step == 0 || most == 0) return;
    int at = 0;
    while (sum->terms[at].step > step) at++;
    if (sum->terms[at].step != step) {
        memmove(&sum->terms[at + 1], &sum->terms[at], (size_t)(sum->count++ - at) * sizeof(term));
        sum->terms[at] = (term){.step = step};
    }
    sum->terms[at].most += most;
}

static void add_axes(search *sum, const ndi_layout *layout) {
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->dim[axis] > 1)
            add_term(sum, ndi_abs(layout->stride[axis]), layout->dim[axis] - 1);
}

/* Whether the terms from `first` on can add up to something from `target - slack` to `target`. */
static bool can_reach(search *sum, const term *first, int64_t target, int64_t slack) {
    if (target - slack > first->reach) return false;
    if (target <= slack || first->divisor == 0 || sum->steps_left-- <= 0) return true;
    if (target % first->divisor > slack) return false;
    int64_t n = ndi_min(first->most, target / first->step);
    for (; n >= 0 && target - slack - n * first->step <= first[1].reach; n--)
        if (can_reach(sum, first + 1, target - n * first->step, slack)) return true;
    return false;
}

bool ndi_may_overlap(const ndi_layout *a, const ndi_layout *b) {
    ndi_span x, y;
    if (!ndi_span_of(a, &x) || !ndi_span_of(b, &y)) return true;
    if (x.low == x.high || y.low == y.high || x.high <= y.low || y.high <= x.low) return false;
    if (a->data == b->data) return true;

    search sum = {.steps_left = SEARCH_STEPS};
    add_axes(&sum, a);
    add_axes(&sum, b);
    for (int i = sum.count - 1; i >= 0; i--) {
        term *t = &sum.terms[i];
        if (__builtin_add_overflow(t[1].reach, t->step * t->most, &t->reach)) return true;
        t->divisor = gcd(t->step, t[1].divisor);
    }
    return can_reach(&sum, sum.terms, (int64_t)(y.high - 1 - x.low), a->size + b->size - 2);
}

bool ndi_may_overlap_itself(const ndi_layout *layout) {
    if (ndi_count(layout) == 0) return false;
    ndi_layout sorted = *layout;
    ndi_sort_axes(1, &sorted);
    int64_t inner_bytes = sorted.size;
    for (int axis = sorted.rank - 1; axis >= 0; axis--) {
        if (sorted.dim[axis] > 1 && sorted.stride[axis] < inner_bytes) return true;
        inner_bytes += (sorted.dim[axis] - 1) * sorted.stride[axis];
    }
    return false;
}
