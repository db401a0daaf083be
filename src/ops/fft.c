/* nd_fft and nd_inverse_fft. */
#include "core/error.h"
#include "jit/bundles/attempt.h"
#include "jit/bundles/notes.h"
#include "ops/components.h"
#include "ops/copy.h"
#include "ops/fft_pass.h"
#include "ops/views.h"
#include "runtime/scratch.h"

/* The signal is the source of nd_fft and the destination of its inverse. */
typedef struct sides {
    const ndi_operand *signal, *spectrum;
    const char *signal_role, *spectrum_role;
} sides;

static nd_status check_types(const sides *both) {
    const nd_type *signal = both->signal->type, *spectrum = both->spectrum->type,
                  *number = ndi_innermost(signal), *wave = ndi_innermost(spectrum);
    if (wave->kind != NDI_COMPLEX)
        return ndi_fail(ND_ERR_TYPE, "the %s, which is the spectrum, holds %s (want c64 or c128)",
                        both->spectrum_role, spectrum->name);
    const nd_type *real = wave == nd_c64 ? nd_f32 : nd_f64;
    if (number != wave && number != real)
        return ndi_fail(ND_ERR_TYPE,
                        "the %s holds %s and the %s %s (want %s or %s; nd_eval converts)",
                        both->spectrum_role, spectrum->name, both->signal_role, signal->name,
                        wave->name, real->name);
    return ND_OK;
}

static nd_status read_axes(int rank, const nd_index *axes, unsigned *bits) {
    if (axes->rank < 1 || axes->rank > ND_MAX_RANK)
        return ndi_fail(ND_ERR_ARGUMENT, "%d axes are listed (want 1 to %d, as in ND_INDEX(0, 1))",
                        axes->rank, ND_MAX_RANK);
    for (const int64_t *axis = axes->at; axis < axes->at + axes->rank; axis++) {
        if (*axis < 0 || *axis >= rank || (*bits >> *axis & 1))
            return ndi_fail(ND_ERR_ARGUMENT,
                            "axes %s do not suit a rank-%d view (want different ones, from 0 and "
                            "under %d)",
                            NDI_SHOW_INDEX(*axes), rank, rank);
        *bits |= 1u << *axis;
    }
    return ND_OK;
}

static nd_status check_extents(const sides *both, int halved) {
    const ndi_layout *signal = &both->signal->layout, *spectrum = &both->spectrum->layout;
    ndi_layout wanted = *signal;
    if (halved >= 0) wanted.dim[halved] = signal->dim[halved] / 2 + 1;
    if (ndi_same_extent(&wanted, spectrum)) return ND_OK;
    char reason[64] = "";
    if (halved >= 0) snprintf(reason, sizeof reason, ", with n / 2 + 1 along axis %d", halved);
    return ndi_fail(ND_ERR_EXTENT, "the %s%s has extent %s and the %s %s (want %s%s)",
                    halved >= 0 ? "real " : "", both->signal_role, NDI_SHOW(*signal),
                    both->spectrum_role, NDI_SHOW(*spectrum), NDI_SHOW(wanted), reason);
}

/* The last `count` of a pass's axes, where the halved one comes last of all. */
static unsigned last_axes(const ndi_fft_pass *pass, int count) {
    unsigned bits = pass->halved < 0 ? 0 : 1u << pass->halved;
    for (int axis = ND_MAX_RANK - 1; axis >= 0 && __builtin_popcount(bits) < count; axis--)
        bits |= pass->axes & 1u << axis;
    return bits;
}

/* More axes than the library takes go through scratch, so only the last pass writes to `to`. */
static nd_status run(const ndi_operand *to, const ndi_operand *from, const void *context) {
    const ndi_fft_pass *pass = context;
    const unsigned last = last_axes(pass, to->queue->backend->transforms->most_axes);
    if (last == pass->axes) return last ? ndi_run_fft_pass(pass, to, from) : ndi_copy(to, from);

    const bool is_inverse = pass->direction == NDI_BACKWARD || pass->direction == NDI_TO_REAL;
    ndi_fft_pass inner = {pass->direction, last, pass->halved, 1},
                 outer = {is_inverse ? NDI_BACKWARD : NDI_FORWARD, pass->axes & ~last, -1, 1};
    /* A real inverse copies the input of its last pass anyway. */
    (pass->direction == NDI_TO_REAL ? &inner : &outer)->scale = pass->scale;
    const ndi_operand *spectrum = is_inverse ? from : to;
    ndi_operand between;
    nd_status status = ndi_open_scratch(to->queue, spectrum->type, spectrum->layout.rank,
                                        spectrum->layout.dim, &between);
    if (!status) status = run(&between, from, is_inverse ? &outer : &inner);
    if (!status) status = run(to, &between, is_inverse ? &inner : &outer);
    ndi_close(&between);
    return status;
}

static nd_status transform(ndi_views *opened, const nd_index *axes, bool is_inverse) {
    const ndi_operand *to = &opened->at[0], *from = &opened->at[1];
    const sides both = is_inverse ? (sides){to, from, "destination", "source"}
                                  : (sides){from, to, "source", "destination"};
    const ndi_layout *signal = &both.signal->layout;
    ndi_fft_pass pass = {is_inverse ? NDI_BACKWARD : NDI_FORWARD, 0, -1, 1};
    nd_status status = check_types(&both);
    if (!status) status = ndi_check_same_shape(to->type, from->type);
    if (!status) status = read_axes(signal->rank, axes, &pass.axes);
    if (status) return status;
    if (ndi_innermost(both.signal->type)->kind != NDI_COMPLEX) {
        pass.direction = is_inverse ? NDI_TO_REAL : NDI_FROM_REAL;
        pass.halved = (int)axes->at[axes->rank - 1];
    }
    const ndi_transforms *library = to->queue->backend->transforms;
    const bool is_single = ndi_innermost(both.spectrum->type) == nd_c64;
    status = check_extents(&both, pass.halved);
    if (!status) status = ndi_need_library(is_single ? library->for_f32 : library->for_f64);
    if (status || ndi_count(&to->layout) == 0) return status;
    if (ndi_count(signal) == 0)
        return ndi_fail(ND_ERR_EXTENT, "the source has extent %s (want values along axis %d)",
                        NDI_SHOW(*signal), pass.halved);

    const bool takes_short_cuts = !ndi_rehearses_generally(to->queue);
    int64_t points = takes_short_cuts ? 1 : 2;
    for (int axis = 0; axis < signal->rank; axis++) {
        if (takes_short_cuts && signal->dim[axis] == 1 && axis != pass.halved)
            pass.axes &= ~(1u << axis);
        if (ndi_transforms_axis(&pass, axis)) points *= signal->dim[axis];
    }
    if (is_inverse) pass.scale = 1 / (double)points;
    /* At the highest rank components take turns, and one must not overwrite another's input. */
    if (to->type->component && signal->rank == ND_MAX_RANK) status = ndi_set_inputs_apart(opened);
    return status ? status : ndi_by_component(to, from, run, &pass);
}

static nd_status open_and_transform(nd_view to, nd_view from, nd_index axes, bool is_inverse) {
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, from);
    if (!status) status = transform(&opened, &axes, is_inverse);
    return ndi_close_views(&opened, status);
}

nd_status nd_fft(nd_view to, nd_view from, nd_index axes) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, axes));
    return NDI_NOTE(open_and_transform(to, from, axes, false), "fft", NDI_NOTED(to, from, axes));
}

nd_status nd_inverse_fft(nd_view to, nd_view from, nd_index axes) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, from, axes));
    return NDI_NOTE(open_and_transform(to, from, axes, true), "inverse_fft",
                    NDI_NOTED(to, from, axes));
}
