#include "core/lock.h"

#include <pthread.h>

static pthread_mutex_t locks[NDI_LOCK_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void lock_all(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_lock(&locks[id]);
}

static void unlock_all(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_unlock(&locks[id]);
}

static void create_locks(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_init(&locks[id], NULL);
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

void ndi_lock(ndi_lock_id id) {
    pthread_once(&once, create_locks);
    pthread_mutex_lock(&locks[id]);
}

void ndi_unlock(ndi_lock_id id) { pthread_mutex_unlock(&locks[id]); }
