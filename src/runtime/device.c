#include "runtime/device.h"

#include "core/error.h"
#include "core/lock.h"

#include <ctype.h>

static ndi_device *_Atomic devices[1 + NDI_MAX_GPUS]; /* The CPU, then the GPUs. */
static ndi_device *_Atomic default_device;

static int gpu_count(const char **why) {
    return (int)ndi_min(ndi_cuda_backend.count(why), NDI_MAX_GPUS);
}

static nd_status open_device(int index) {
    ndi_device *device = calloc(1, sizeof *device);
    if (!device) return ndi_out_of_memory();
    device->backend = index ? &ndi_cuda_backend : &ndi_cpu_backend;
    nd_status status = device->backend->describe(index ? index - 1 : 0, &device->info);
    if (status)
        free(device);
    else
        devices[index] = device;
    return status;
}

nd_status ndi_device_at(int index, ndi_device **device) {
    nd_status status = ND_OK;
    if (!devices[index]) {
        ndi_lock(NDI_LOCK_DEVICES);
        if (!devices[index]) status = open_device(index);
        ndi_unlock(NDI_LOCK_DEVICES);
    }
    *device = devices[index];
    return status;
}

/* `origin` tells the reader of a message where the name came from. */
static nd_status parse_device(const char *name, const char *origin, ndi_device **device) {
    if (strcmp(name, "cpu") == 0) return ndi_device_at(0, device);
    char *end = NULL;
    long ordinal = 0;
    if (strncmp(name, "cuda:", 5) == 0 && isdigit((unsigned char)name[5]))
        ordinal = strtol(name + 5, &end, 10);
    if (end ? *end != '\0' : strcmp(name, "cuda") != 0)
        return ndi_fail(ND_ERR_DEVICE, "%s\"%s\" names no device (want cpu, cuda or cuda:N)",
                        origin, name);
    const char *why = "";
    int count = gpu_count(&why);
    if (count == 0) return ndi_fail(ND_ERR_DEVICE, "%s\"%s\" is absent: %s", origin, name, why);
    if (ordinal >= count)
        return ndi_fail(ND_ERR_DEVICE, "%s\"%s\" is absent: the last GPU is cuda:%d", origin, name,
                        count - 1);
    return ndi_device_at(1 + (int)ordinal, device);
}

static _Thread_local ndi_device *stand_in;
static _Atomic bool has_stand_in; /* It costs less to read. */

void ndi_stand_in(ndi_device *device) {
    stand_in = device;
    has_stand_in = device != NULL;
}

nd_status ndi_find_device(const char *name, ndi_device **device) {
    if (name) return parse_device(name, "", device);
    *device = has_stand_in && stand_in ? stand_in : default_device;
    if (*device) return ND_OK;
    const char *chosen = ndi_setting("NDCUDA_DEVICE"), *why = "";
    nd_status status = chosen ? parse_device(chosen, "NDCUDA_DEVICE=", device)
                              : ndi_device_at(gpu_count(&why) > 0, device);
    if (!status) default_device = *device;
    return status;
}

nd_status ndi_any_gpu(const ndi_device **device) {
    static const ndi_device any = {.backend = &ndi_cuda_backend, .info = {.id = "a GPU"}};
    const char *why = "";
    *device = &any;
    return any.backend->compile || gpu_count(&why) ? ND_OK
                                                   : ndi_fail(ND_ERR_UNSUPPORTED, "%s", why);
}

nd_status ndi_identify(const void *pointer, ndi_device **device, nd_memory *memory) {
    int ordinal = 0;
    if (pointer && ndi_cuda_backend.identify &&
        ndi_cuda_backend.identify(pointer, &ordinal, memory) && ordinal < NDI_MAX_GPUS)
        return ndi_device_at(1 + ordinal, device);
    *memory = ND_HOST;
    return ndi_device_at(0, device);
}

int nd_device_count(void) {
    const char *why = "";
    return 1 + gpu_count(&why);
}

const char *nd_device_id(int index) {
    NDI_ENTER(__func__);
    ndi_device *device = NULL;
    if (index >= 0 && index < nd_device_count())
        return ndi_device_at(index, &device) ? NULL : device->info.id;
    ndi_record_failure(ND_ERR_DEVICE, "there is no device %d (want 0 to %d)", index,
                       nd_device_count() - 1);
    return NULL;
}

nd_status nd_device_describe(const char *device, nd_device_info *info) {
    NDI_ENTER(__func__);
    if (!info) return ndi_fail(ND_ERR_ARGUMENT, "info is NULL");
    ndi_device *found = NULL;
    nd_status status = ndi_find_device(device, &found);
    if (!status) *info = found->info;
    return status;
}

nd_status nd_compiler_describe(const char *device, char *text, size_t capacity) {
    NDI_ENTER(__func__);
    if (!text || capacity == 0) return ndi_fail(ND_ERR_ARGUMENT, "there is no room for the text");
    ndi_device *found = NULL;
    ndi_text name = {0}, fingerprint = {0};
    nd_status status = ndi_find_device(device, &found);
    if (!status)
        status = found->backend->name_compiler(found->info.ordinal, NULL, &name, &fingerprint);
    if (!status && name.failed) status = ndi_out_of_memory();
    snprintf(text, capacity, "%s", status ? "" : name.data);
    ndi_text_free(&name);
    ndi_text_free(&fingerprint);
    return status;
}
