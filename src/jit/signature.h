/* What is known about a launch when its code is generated. Sizes and scalar values are not here. */
#ifndef NDI_SIGNATURE_H
#define NDI_SIGNATURE_H

#include "core/type.h"
#include "runtime/device.h"

enum { NDI_MAX_SLOTS = ND_MAX_ARGS + 9 }; /* Built-in operations add arguments of their own. */

enum { NDI_SMALL_INDEX = 1 << 30 };

typedef enum ndi_slot_kind {
    NDI_SLOT_VIEW,
    NDI_SLOT_VALUE,
    NDI_SLOT_INDEX,
    NDI_SLOT_CONSTANT, /* nd::constant<value>, which is not passed at run time. */
    NDI_SLOT_POINTER,  /* Its type is NULL for void. */
    NDI_SLOT_FAULTS    /* The record of checked mode, which comes last. */
} ndi_slot_kind;

/* Signatures are compared as bytes, so these structs have no padding. */
typedef struct ndi_slot {
    const nd_type *type;
    int16_t value;     /* The rank of a view or index, or a constant. */
    int8_t unit_axis;  /* The axis whose stride is one element, or -1. */
    uint8_t zero_axes; /* A bit for each axis whose stride is 0. */
    uint8_t kind, alignment;
    uint8_t twin : 6; /* When flat: 1 more than an earlier slot that is the same view, or 0. */
    bool is_const : 1;
    bool is_alone : 1;      /* It shares no bytes with another view where either is written. */
    uint8_t components : 6; /* These three are hints: see styles/hints.h. */
    bool is_interleaved : 1;
    bool covers : 1;
} ndi_slot;

typedef struct ndi_signature {
    const ndi_device *device;
    const struct ndi_style *style;
    const struct ndi_job_form *job; /* Its fields are the first slots. NULL for a user's kernel. */
    int32_t count;
    int8_t rank;
    bool has_int_index; /* Each size of the domain is under NDI_SMALL_INDEX, and it is a user's. */
    int8_t fast_axis;   /* -1 at rank 0. */
    bool narrow;        /* Offsets and the number of items fit 32 bits. */
    ndi_slot slots[NDI_MAX_SLOTS];
} ndi_signature;

_Static_assert(sizeof(ndi_slot) == 16 && offsetof(ndi_signature, slots) == 32, "no padding");

static inline size_t ndi_signature_bytes(const ndi_signature *signature) {
    return offsetof(ndi_signature, slots) + (size_t)signature->count * sizeof(ndi_slot);
}

/* Returns whether it had any. */
static inline bool ndi_drop_hints(ndi_signature *signature) {
    bool had_any = false;
    for (ndi_slot *slot = signature->slots; slot < signature->slots + signature->count; slot++) {
        had_any |= slot->components || slot->covers;
        /* Components that are interleaved have the alignment of them all. */
        while (slot->is_interleaved && slot->type->size % slot->alignment) slot->alignment /= 2;
        slot->components = 0;
        slot->is_interleaved = slot->covers = false;
    }
    return had_any;
}

/* Whether the slot is a view that is dense where the domain is walked, and repeats nothing. */
static inline bool ndi_is_flat(const ndi_signature *signature, const ndi_slot *slot) {
    return slot->kind == NDI_SLOT_VIEW && slot->value == signature->rank &&
           slot->unit_axis == signature->fast_axis && !slot->zero_axes;
}

#endif
