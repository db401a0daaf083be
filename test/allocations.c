#include "allocations.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

_Atomic size_t own_allocations, failing_allocation;
_Atomic long live_allocations;
_Atomic bool keeps_failing;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
bool watch_allocations(void) { return false; }
#else
// NOLINTBEGIN(bugprone-reserved-identifier): glibc's names for its own allocator.
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size),
    *__libc_realloc(void *old, size_t size), __libc_free(void *old);
// NOLINTEND(bugprone-reserved-identifier)

enum { SLOTS = 1 << 16 };
static void *_Atomic owned[SLOTS]; /* An open hash table. A slot that was freed holds `owned`. */
static _Thread_local bool is_looking;
static _Atomic bool is_watching;

bool watch_allocations(void) {
    backtrace((void *[1]){0}, 1); /* The first call loads a library. */
    return is_watching = true;
}

/* The nearest caller outside the C library and the libraries for files decides. */
static bool is_own(void) {
    if (!is_watching || is_looking) return false;
    void *callers[32];
    Dl_info info = {.dli_fname = ""};
    is_looking = true;
    const int depth = backtrace(callers, 32);
    for (int i = 0; i < depth && dladdr(callers[i], &info); i++) {
        Dl_info self;
        dladdr(owned, &self);
        const bool is_helper = strstr(info.dli_fname, "/libc.") ||
                               strstr(info.dli_fname, "/libpng") || strstr(info.dli_fname, "/libz");
        if (!is_helper && (i > 3 || info.dli_fbase != self.dli_fbase)) break;
    }
    is_looking = false;
    return strstr(info.dli_fname, "/libndcuda");
}

static bool must_fail(void) {
    const size_t number = ++own_allocations;
    const bool fails = failing_allocation && (keeps_failing ? number >= failing_allocation
                                                            : number == failing_allocation);
    if (fails) errno = ENOMEM;
    return fails;
}

static void *remember(void *pointer) {
    for (size_t slot = (uintptr_t)pointer / 16; pointer; slot++) {
        void *held = owned[slot % SLOTS];
        if ((held && held != owned) ||
            !atomic_compare_exchange_strong(&owned[slot % SLOTS], &held, pointer))
            continue;
        live_allocations++;
        break;
    }
    return pointer;
}

static void forget(void *pointer) {
    for (size_t slot = (uintptr_t)pointer / 16, end = slot + SLOTS;
         slot < end && owned[slot % SLOTS]; slot++) {
        if (owned[slot % SLOTS] != pointer) continue;
        owned[slot % SLOTS] = owned;
        live_allocations--;
        return;
    }
}

void *malloc(size_t size) {
    return !is_own() ? __libc_malloc(size) : must_fail() ? NULL : remember(__libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size) {
    return !is_own()     ? __libc_calloc(nmemb, size)
           : must_fail() ? NULL
                         : remember(__libc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size) {
    const bool own = is_own();
    if (own && must_fail()) return NULL;
    if (ptr) forget(ptr);
    return own ? remember(__libc_realloc(ptr, size)) : __libc_realloc(ptr, size);
}

void free(void *ptr) {
    if (ptr) forget(ptr);
    __libc_free(ptr);
}
#endif
