/* The library's process-wide locks. They are taken around fork(), so a child finds them free. */
#ifndef NDI_LOCK_H
#define NDI_LOCK_H

/* A thread that holds one of these takes only later ones. */
typedef enum ndi_lock_id {
    NDI_LOCK_DEVICES,
    NDI_LOCK_QUEUES,
    NDI_LOCK_DEFERRED,
    NDI_LOCK_PROGRAMS,
    NDI_LOCK_POOLS,
    NDI_LOCK_LOGS,
    NDI_LOCK_TYPES,
    NDI_LOCK_HANDLES,
    NDI_LOCK_COUNT
} ndi_lock_id;

void ndi_lock(ndi_lock_id id);
void ndi_unlock(ndi_lock_id id);

#endif
