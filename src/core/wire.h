/* Numbers, bytes, texts and types as bundles store them. docs/bundle-format.md has the encoding. */
#ifndef NDI_WIRE_H
#define NDI_WIRE_H

#include "core/text.h"
#include "core/type.h"

void ndi_put_number(ndi_text *out, int64_t number);
void ndi_put_bytes(ndi_text *out, const void *bytes, size_t size);
void ndi_put_string(ndi_text *out, const char *string);
void ndi_put_strings(ndi_text *out, const ndi_strings *strings);
void ndi_put_type(ndi_text *out, const nd_type *type); /* It may be NULL. */

/* Puts all of `part` as bytes, and frees it. */
void ndi_put_part(ndi_text *out, ndi_text *part);

/* Bytes that are being read. Once one thing cannot be, all that follows is zero or empty, so a run
 * of reads needs one check. */
typedef struct ndi_wire {
    const char *data;
    size_t size;
    bool failed;
} ndi_wire;

static inline ndi_wire ndi_wire_of(const ndi_text *text) {
    return (ndi_wire){text->data, text->size, false};
}

static inline bool ndi_same_bytes(ndi_wire a, ndi_wire b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Moves a text's bytes to `kept`, a list of texts, where they stay put. They are empty on failure.
 */
nd_status ndi_keep(ndi_text *kept, ndi_text *text, ndi_wire *bytes);
void ndi_free_kept(ndi_text *kept);

int64_t ndi_get_number(ndi_wire *in);
int ndi_get_within(ndi_wire *in, int least, int most);
int ndi_get_count(ndi_wire *in); /* Of things that follow, and take a byte at least. */

/* These two point into the bytes. */
ndi_wire ndi_get_bytes(ndi_wire *in);
const char *ndi_get_string(ndi_wire *in);

void ndi_get_strings(ndi_wire *in, ndi_strings *strings);
const nd_type *ndi_get_type(ndi_wire *in);

#endif
