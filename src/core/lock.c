#include "core/lock.h"

static pthread_mutex_t locks[NDI_LOCK_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;
static unsigned forks;

static void lock_all(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_lock(&locks[id]);
}

static void unlock_all(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_unlock(&locks[id]);
}

static void start_child(void) {
    forks++;
    unlock_all();
}

static void create_locks(void) {
    for (int id = 0; id < NDI_LOCK_COUNT; id++) pthread_mutex_init(&locks[id], NULL);
    pthread_atfork(lock_all, unlock_all, start_child);
}

void ndi_lock(ndi_lock_id id) {
    pthread_once(&once, create_locks);
    pthread_mutex_lock(&locks[id]);
}

void ndi_unlock(ndi_lock_id id) { pthread_mutex_unlock(&locks[id]); }

void ndi_mutex_lock(ndi_mutex *mutex) {
    if (mutex->forks != forks) {
        ndi_lock(NDI_LOCK_MUTEXES);
        if (mutex->forks != forks) pthread_mutex_init(&mutex->inner, NULL);
        mutex->forks = forks;
        ndi_unlock(NDI_LOCK_MUTEXES);
    }
    pthread_mutex_lock(&mutex->inner);
}

void ndi_mutex_unlock(ndi_mutex *mutex) { pthread_mutex_unlock(&mutex->inner); }
