#include "core/wire.h"

#include "core/error.h"
#include "core/grid_type.h"

enum { NO_TYPE, SCALAR, VECTOR, MATRIX, STRUCT };
enum { MOST_DEPTH = 256 }; /* More than any type has. */

void ndi_put_number(ndi_text *out, int64_t number) {
    unsigned char bytes[10];
    size_t count = 0;
    uint64_t bits = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
    for (; bits >= 128; bits >>= 7) bytes[count++] = (unsigned char)(bits | 128);
    bytes[count++] = (unsigned char)bits;
    ndi_append(out, bytes, count);
}

void ndi_put_bytes(ndi_text *out, const void *bytes, size_t size) {
    ndi_put_number(out, (int64_t)size);
    if (size) ndi_append(out, bytes, size);
}

void ndi_put_string(ndi_text *out, const char *string) {
    ndi_put_bytes(out, string, strlen(string) + 1);
}

void ndi_put_strings(ndi_text *out, const ndi_strings *strings) {
    ndi_put_number(out, strings->count);
    for (int i = 0; i < strings->count; i++) ndi_put_string(out, strings->items[i]);
}

void ndi_put_part(ndi_text *out, ndi_text *part) {
    ndi_put_bytes(out, part->data, part->size);
    out->failed |= part->failed;
    ndi_text_free(part);
}

// NOLINTNEXTLINE(misc-no-recursion): types nest to a bounded depth.
void ndi_put_type(ndi_text *out, const nd_type *type) {
    if (!type) {
        ndi_put_number(out, NO_TYPE);
    } else if (type->component) {
        ndi_put_number(out, type->kind == NDI_VECTOR ? VECTOR : MATRIX);
        ndi_put_number(out, type->rows);
        ndi_put_number(out, type->columns);
        ndi_put_type(out, type->component);
    } else {
        ndi_put_number(out, type->kind == NDI_STRUCT ? STRUCT : SCALAR);
        ndi_put_string(out, type->name);
    }
    if (!type || type->kind != NDI_STRUCT) return;
    ndi_put_number(out, type->size);
    ndi_put_number(out, type->member_count);
    for (int i = 0; i < type->member_count; i++) {
        ndi_put_string(out, type->members[i].name);
        ndi_put_number(out, (int64_t)type->members[i].offset);
        ndi_put_type(out, type->members[i].type);
    }
}

static void give_up(ndi_wire *in) { *in = (ndi_wire){"", 0, true}; }

int64_t ndi_get_number(ndi_wire *in) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64 && in->size > 0; shift += 7) {
        const unsigned char byte = (unsigned char)*in->data++;
        in->size--;
        bits |= (uint64_t)(byte & 127) << shift;
        if (byte < 128) return (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
    }
    give_up(in);
    return 0;
}

int ndi_get_within(ndi_wire *in, int least, int most) {
    const int64_t number = ndi_get_number(in);
    if (number >= least && number <= most) return (int)number;
    give_up(in);
    return 0;
}

int ndi_get_count(ndi_wire *in) {
    return ndi_get_within(in, 0, in->size < INT32_MAX ? (int)in->size : INT32_MAX);
}

ndi_wire ndi_get_bytes(ndi_wire *in) {
    const uint64_t size = (uint64_t)ndi_get_number(in);
    if (size > in->size) give_up(in);
    if (in->failed) return *in;
    const ndi_wire bytes = {in->data, size, false};
    in->data += size;
    in->size -= size;
    return bytes;
}

const char *ndi_get_string(ndi_wire *in) {
    const ndi_wire bytes = ndi_get_bytes(in);
    if (bytes.size > 0 && bytes.data[bytes.size - 1] == '\0') return bytes.data;
    give_up(in);
    return "";
}

void ndi_get_strings(ndi_wire *in, ndi_strings *strings) {
    for (int left = ndi_get_count(in); left > 0; left--)
        ndi_add_string(strings, "%s", ndi_get_string(in));
}

static const nd_type *scalar_named(const char *name) {
    static const nd_type *const scalars[] = {nd_bool, nd_i8,  nd_u8,  nd_i16, nd_u16,
                                             nd_i32,  nd_u32, nd_i64, nd_u64, nd_f16,
                                             nd_bf16, nd_f32, nd_f64, nd_c64, nd_c128};
    for (size_t i = 0; i < sizeof scalars / sizeof(const nd_type *); i++)
        if (strcmp(scalars[i]->name, name) == 0) return scalars[i];
    for (int i = 0; i < NDI_GRID_TYPES; i++)
        if (strcmp(ndi_grid_types[i].name, name) == 0) return &ndi_grid_types[i];
    return NULL;
}

// NOLINTBEGIN(misc-no-recursion): the depth is counted.
static const nd_type *get_type(ndi_wire *in, int depth);

static const nd_type *get_struct(ndi_wire *in, int depth) {
    const char *name = ndi_get_string(in);
    const size_t size = (size_t)ndi_get_number(in);
    const int count = ndi_get_count(in);
    nd_member_info *members = calloc((size_t)count + 1, sizeof *members);
    for (int i = 0; i < count && members; i++) {
        members[i].name = ndi_get_string(in);
        members[i].offset = (size_t)ndi_get_number(in);
        members[i].type = get_type(in, depth + 1);
    }
    const nd_type *type = members && !in->failed ? nd_struct(name, size, members, count) : NULL;
    free(members);
    return type;
}

static const nd_type *get_type(ndi_wire *in, int depth) {
    const int form = ndi_get_within(in, NO_TYPE, depth < MOST_DEPTH ? STRUCT : SCALAR);
    if (form == NO_TYPE) return NULL;
    const nd_type *type = NULL;
    if (form == SCALAR) type = scalar_named(ndi_get_string(in));
    if (form == STRUCT) type = get_struct(in, depth);
    if (form == VECTOR || form == MATRIX) {
        const int rows = ndi_get_within(in, 1, INT32_MAX),
                  columns = ndi_get_within(in, 1, INT32_MAX);
        const nd_type *part = get_type(in, depth + 1);
        if (part) type = form == VECTOR ? nd_vector(part, rows) : nd_matrix(part, rows, columns);
    }
    if (!type) give_up(in);
    return type;
}
// NOLINTEND(misc-no-recursion)

const nd_type *ndi_get_type(ndi_wire *in) { return get_type(in, 0); }

nd_status ndi_keep(ndi_text *kept, ndi_text *text, ndi_wire *bytes) {
    if (!text->failed) ndi_append(kept, text, sizeof *text);
    const bool failed = text->failed || kept->failed;
    if (failed) ndi_text_free(text);
    *bytes = ndi_wire_of(text);
    *text = (ndi_text){0};
    return failed ? ndi_out_of_memory() : ND_OK;
}

void ndi_free_kept(ndi_text *kept) {
    NDI_FOR_ALL(ndi_text, text, *kept) ndi_text_free(text);
    ndi_text_free(kept);
}
