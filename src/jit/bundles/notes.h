/* While a bundle is being made, each process notes the public calls that need compiled code. A note
 * has the types and layouts of a call's arguments, and none of their data. */
#ifndef NDI_NOTES_H
#define NDI_NOTES_H

#include "jit/program.h"
#include "runtime/observer.h"

#define NDI_NOTES_SETTING "NDCUDA_BUNDLE_NOTES"

enum { NDI_MAX_NOTED = ND_MAX_ARGS + 4 };

/* The names and arguments of notes are stored data: docs/bundle-format.md lists them. */
typedef struct ndi_note {
    const char *name;
    const char *text;           /* An expression, or the name of a function or variable, or NULL. */
    const ndi_program *program; /* A user's, or NULL. */
    int count;
    const nd_arg *args;
    int more_count; /* The variadic ones, which follow. */
    const nd_arg *more;
} ndi_note;

bool ndi_takes_notes(void);

/* Notes a call that has ended with `status`, if its code ran. Returns that, or its own failure. */
nd_status ndi_note_call(nd_status status, const ndi_note *note);

/* The same, for `status` and some members of an ndi_note. Unless notes are taken, it costs a test.
 */
#define NDI_NOTE(status, name_, ...)                                                               \
    (ndi_takes_notes() ? ndi_note_call(status, &(ndi_note){.name = (name_), __VA_ARGS__})          \
                       : (status))

/* An argument that only has a type. */
#define NDI_TYPE_ARG(type_) ((nd_arg){.kind = ND_ARG_VALUE, .type = (type_)})

#endif
