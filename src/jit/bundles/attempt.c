#include "jit/bundles/attempt.h"

#include "jit/bundles/loaded.h"
#include "jit/style.h"

static _Thread_local int holding_back; /* Attempts nest. */

bool ndi_holds_back(void) { return holding_back > 0; }

static void hold_back(ndi_attempt *attempt, bool holds) {
    holding_back += holds - attempt->holds_back;
    attempt->holds_back = holds;
}

bool ndi_next_attempt(ndi_attempt *attempt, nd_status *status) {
    const int count = attempt->count++;
    if (count == 0 && *status) return false;
    if (attempt->queue->device->rehearsal) {
        attempt->is_general = ndi_rehearses_generally(attempt->queue);
        return count == 0 || (!*status && count < attempt->ways);
    }
    if (count == 0) {
        int bundles = 0;
        *status = ndi_count_bundles(&bundles);
        if (bundles) hold_back(attempt, true);
        return !*status;
    }
    if (!attempt->holds_back) return false;
    attempt->is_general = *status == NDI_LACKING && count == 1;
    hold_back(attempt, attempt->is_general);
    return attempt->is_general || (*status == NDI_LACKING && !ndi_holds_back());
}

int ndi_choose(ndi_attempt *attempt, int own, int ways) {
    attempt->ways = ways;
    return attempt->queue->device->rehearsal ? attempt->count - 1 : own;
}

void ndi_generalise(ndi_signature *signature) {
    if (signature->style->is_raw) return;
    signature->fast_axis = (int8_t)(signature->rank - 1);
    signature->narrow = signature->has_int_index = false;
    ndi_drop_hints(signature);
    for (ndi_slot *slot = signature->slots; slot < signature->slots + signature->count; slot++) {
        if (slot->kind != NDI_SLOT_VIEW) continue;
        slot->unit_axis = -1;
        slot->zero_axes = 0;
        slot->alignment = (uint8_t)slot->type->alignment;
        slot->is_alone = false;
    }
}
