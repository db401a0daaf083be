/* Growing text, lists of strings and whole files. A failed allocation is remembered in `failed`,
 * so a run of appends needs one check. Zeroed values are empty. */
#ifndef NDI_TEXT_H
#define NDI_TEXT_H

#include "ndcuda.h"

typedef struct ndi_text {
    char *data; /* Terminated, once anything has been added. */
    size_t size, capacity;
    bool failed;
} ndi_text;

void ndi_append(ndi_text *text, const void *bytes, size_t size);
/* No argument may point into `text`. */
void ndi_print(ndi_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Takes out every occurrence of `words`, which are not empty. */
void ndi_erase(ndi_text *text, const char *words);
void ndi_text_free(ndi_text *text);

/* For a text that is used as a growing array of `type`. */
#define NDI_COUNT_IN(text, type) ((text).size / sizeof(type))
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them.
#define NDI_FOR_ALL(type, each, text)                                                              \
    for (type *each = (void *)(text).data; each && (const char *)each < (text).data + (text).size; \
         each++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct ndi_strings {
    char **items; /* Ends with NULL, once anything has been added. */
    int count;
    bool failed;
} ndi_strings;

void ndi_add_string(ndi_strings *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool ndi_has_string(const ndi_strings *list, const char *string);
void ndi_strings_free(ndi_strings *list);

/* These return 0 or an errno value, and record no failure. */
int ndi_read_file(const char *path, ndi_text *text);
int ndi_write_file(const char *path, const void *bytes, size_t size);

/* Makes a directory that only this user can enter. `path` holds PATH_MAX bytes. */
nd_status ndi_make_temporary_directory(char *path);
void ndi_remove_tree(const char *path);

/* Creates the missing directories above `path`, for this user only. */
void ndi_make_parents(const char *path);

/* The value of an environment variable, or NULL if it is unset or empty. */
const char *ndi_setting(const char *name);

/* Whether one is set to anything but 0. */
bool ndi_is_enabled(const char *name);

static inline bool ndi_starts(const char *text, const char *words) {
    return strncmp(text, words, strlen(words)) == 0;
}

/* The text after a UTF-8 byte-order mark, if it starts with one. */
static inline const char *ndi_skip_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

#endif
