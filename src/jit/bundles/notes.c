/* A process appends to a file of its own in the folder that the setting names. A record is bytes
 * that hold the build's id, a recipe or none, and a call. */
#include "jit/bundles/notes.h"

#include "core/error.h"
#include "core/includes.h"
#include "core/number.h"
#include "core/view.h"
#include "jit/bundles/format.h"
#include "jit/bundles/kept_headers.h"
#include "jit/headers.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

enum { SHORT = 32 }; /* Sizes and steps up to this may be compiled in. */

bool ndi_takes_notes(void) {
    static _Atomic int answer; /* 0 until it is known. */
    if (!answer) answer = ndi_setting(NDI_NOTES_SETTING) ? 1 : -1;
    return answer > 0;
}

/* A call as it is stored, and its outline. Calls with one outline mostly take the same code, so a
 * program whose views keep changing leaves few notes. */
typedef struct writer {
    ndi_text call, outline;
} writer;

static void put_both(writer *own, int64_t number) {
    ndi_put_number(&own->call, number);
    ndi_put_number(&own->outline, number);
}

static void put_roughly(writer *own, int64_t number, int64_t unit) {
    const int64_t steps = ndi_abs(number) / unit,
                  rough = steps <= SHORT ? steps : SHORT + ndi_floor_log2(steps);
    ndi_put_number(&own->call, number);
    ndi_put_number(&own->outline, number < 0 ? -rough : rough);
}

/* A call that had nothing to do is noted as if it had one element. */
static void put_extent(writer *own, const nd_extent *extent) {
    put_both(own, extent->rank);
    for (int axis = 0; axis < extent->rank; axis++)
        put_roughly(own, ndi_max(extent->dim[axis], 1), 1);
}

static const nd_arg *arg_at(const ndi_note *note, int i) {
    return i < note->count ? &note->args[i] : &note->more[i - note->count];
}

static ndi_span span_at(const ndi_note *note, int i) {
    ndi_span span = {0};
    if (arg_at(note, i)->kind != ND_ARG_VIEW) return span;
    const ndi_layout layout = ndi_layout_of(&arg_at(note, i)->as.view);
    ndi_span_of(&layout, &span);
    return span;
}

/* Views that may share bytes are in one group, which has the number of its first. Addresses count
 * from the start of that group, so they keep how they align and overlap. */
static int group_of(const ndi_note *note, int i, uintptr_t *start) {
    ndi_span all = span_at(note, i);
    int group = i;
    for (bool grew = all.low < all.high; grew;) {
        grew = false;
        for (int k = 0; k < note->count + note->more_count; k++) {
            const ndi_span other = span_at(note, k);
            if (other.low == other.high || other.high <= all.low || other.low >= all.high) continue;
            group = k < group ? k : group;
            if (other.low < all.low) all.low = other.low, grew = true;
            if (other.high > all.high) all.high = other.high, grew = true;
        }
    }
    *start = all.low & ~(uintptr_t)15;
    return group;
}

static void put_view(writer *own, const ndi_note *note, int i) {
    const nd_view *view = &arg_at(note, i)->as.view;
    ndi_layout layout = ndi_layout_of(view);
    uintptr_t start = 0;
    put_both(own, group_of(note, i, &start));
    if (ndi_count(&layout) == 0) {
        for (int axis = 0; axis < layout.rank; axis++)
            layout.dim[axis] = ndi_max(layout.dim[axis], 1);
        layout = ndi_packed(NULL, layout.size, layout.rank, layout.dim), start = 0;
    }
    put_roughly(own, (int64_t)((uintptr_t)layout.data - start), 1);
    put_both(own, (view->flags_ & NDI_CONST) != 0);
    put_extent(own, &view->extent);
    ndi_put_number(&own->outline, ndi_alignment_of(&layout));
    for (int axis = layout.rank - 1; axis >= 0; axis--) {
        put_roughly(own, layout.stride[axis], layout.size);
        ndi_put_number(&own->outline, axis > 0 && layout.stride[axis - 1] / layout.dim[axis] ==
                                                      layout.stride[axis]);
    }
}

/* Of a variadic number, only the integer types that could hold it matter. */
static void put_scalar(writer *own, const nd_arg *arg, bool is_variadic) {
    unsigned char bytes[sizeof arg->as.bytes] = {0};
    const long double value = ndi_number_load(arg->type, arg->as.bytes).real,
                      alike = value < INT32_MIN    ? INT32_MIN - 1.0L
                              : value < 0          ? -1
                              : value > INT64_MAX  ? INT64_MAX + 1.0L
                              : value > UINT32_MAX ? UINT32_MAX + 1.0L
                              : value > INT32_MAX  ? INT32_MAX + 1.0L
                                                   : 0;
    if (!is_variadic)
        memcpy(bytes, arg->as.bytes, (size_t)arg->type->size);
    else if (ndi_is_integer(arg->type))
        (void)ndi_number_store(arg->type, (ndi_number){alike, 0}, bytes);
    ndi_put_bytes(&own->call, bytes, (size_t)arg->type->size);
    if (ndi_is_integer(arg->type)) ndi_append(&own->outline, bytes, sizeof bytes);
}

static void put_index(writer *own, const nd_index *index, bool is_variadic) {
    put_both(own, index->rank);
    for (int axis = 0; axis < index->rank; axis++)
        put_roughly(own, is_variadic ? 0 : index->at[axis], 1);
}

static void put_call(writer *own, const ndi_note *note) {
    ndi_put_string(&own->call, note->name);
    ndi_put_string(&own->call, note->text ? note->text : "");
    ndi_append(&own->outline, own->call.data, own->call.size);
    put_both(own, note->count + note->more_count);
    for (int i = 0; i < note->count + note->more_count; i++) {
        const nd_arg *arg = arg_at(note, i);
        const bool has_type = arg->kind != ND_ARG_INDEX && arg->kind != ND_ARG_EXTENT;
        const nd_type *type = arg->kind == ND_ARG_VIEW ? arg->as.view.type
                              : has_type               ? arg->type
                                                       : NULL;
        put_both(own, arg->kind);
        ndi_put_type(&own->call, type);
        ndi_put_number(&own->outline, (intptr_t)type);
        if (arg->kind == ND_ARG_VIEW) put_view(own, note, i);
        if (arg->kind == ND_ARG_SCALAR) put_scalar(own, arg, i >= note->count);
        if (arg->kind == ND_ARG_EXTENT) put_extent(own, &arg->as.extent);
        if (arg->kind == ND_ARG_INDEX) put_index(own, &arg->as.index, i >= note->count);
    }
}

static nd_status append(const ndi_text *record) {
    char host[256] = "", path[PATH_MAX];
    const char *folder = ndi_setting(NDI_NOTES_SETTING);
    if (!folder) return ND_OK;
    gethostname(host, sizeof host - 1);
    snprintf(path, sizeof path, "%s/%s-%ld", folder, host, (long)getpid());
    /* One write, so that the records of two threads do not mix. */
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0) errno = ENOSPC;
    bool is_whole = file >= 0 && write(file, record->data, record->size) == (ssize_t)record->size;
    is_whole &= file >= 0 && close(file) == 0;
    return is_whole ? ND_OK
                    : ndi_fail_io(errno, "cannot note the call for a bundle in %s: %s", path,
                                  strerror(errno));
}

/* Headers are taken now, since a program may change or remove them before it ends. */
static nd_status put_recipe(ndi_text *out, const ndi_program *program) {
    const ndi_strings *folders = &program->include_dirs;
    ndi_text essence = {0}, kept = {0};
    ndi_depends read = {0};
    ndi_put_essence(&essence, program);
    ndi_recipe recipe = {
        .path = program->path, .folders = *folders, .essence = ndi_wire_of(&essence)};
    ndi_trace_includes(&(ndi_source){.text = program->source, .headers = ndi_headers},
                       &(ndi_search){.directories = folders}, &read);
    const nd_status status =
        essence.failed ? ndi_out_of_memory() : ndi_keep_headers(&recipe, folders, &read, &kept);
    if (!status) ndi_put_recipe(out, &recipe);
    ndi_text_free(&recipe.headers);
    ndi_text_free(&read.records);
    ndi_text_free(&essence);
    ndi_free_kept(&kept);
    return status;
}

static nd_status write_note(const ndi_note *note, writer *own) {
    ndi_text recipe = {0}, body = {0}, record = {0};
    const ndi_hash build = ndi_build_id();
    ndi_put_bytes(&body, &build, sizeof build);
    nd_status status = note->program ? put_recipe(&recipe, note->program) : ND_OK;
    ndi_put_part(&body, &recipe);
    ndi_put_part(&body, &own->call);
    ndi_put_part(&record, &body);
    if (!status) status = record.failed ? ndi_out_of_memory() : append(&record);
    ndi_text_free(&record);
    return status;
}

/* A bad index is found by code that ran, and a program may go on after it. A view that is out of
 * bounds stops the call before that. */
static bool has_run(nd_status status, const ndi_note *note) {
    bool ran = status == ND_OK || status == ND_ERR_BOUNDS;
    for (int i = 0; i < note->count + note->more_count && ran; i++)
        ran = arg_at(note, i)->kind != ND_ARG_VIEW || !arg_at(note, i)->as.view.status;
    return ran;
}

nd_status ndi_note_call(nd_status status, const ndi_note *note) {
    static _Atomic uint64_t recent[1 << 14]; /* Outlines. One that is lost is noted again. */
    if (!has_run(status, note)) return status;
    writer own = {0};
    put_call(&own, note);
    if (note->program) ndi_put_number(&own.outline, (int64_t)note->program->handle);
    const ndi_hash hash = ndi_hash_bytes(NDI_HASH_START, own.outline.data, own.outline.size);
    const uint64_t outline = (uint64_t)(hash ^ hash >> 64);
    _Atomic uint64_t *place = &recent[outline % (sizeof recent / sizeof *recent)];
    const nd_status noted =
        own.outline.failed || *place != outline ? write_note(note, &own) : ND_OK;
    if (!noted) *place = outline;
    ndi_text_free(&own.call);
    ndi_text_free(&own.outline);
    return noted ? noted : status;
}
