#include "core/error.h"

#include "core/point.h"

#include <inttypes.h>
#include <stdarg.h>

static _Thread_local struct {
    ndi_entered call;
    ndi_failure *aside, failure;
} own;

static ndi_failure *latest(void) { return own.aside ? own.aside : &own.failure; }

void ndi_set_failures_aside(ndi_failure *aside) { own.aside = aside; }

ndi_entered *ndi_enter(const char *name) {
    if (own.call.name) return NULL;
    own.call.name = name;
    return &own.call;
}

ndi_entered *ndi_outermost(void) { return &own.call; }

ndi_entered ndi_pause(void) {
    const ndi_entered call = own.call;
    own.call = (ndi_entered){0};
    return call;
}

void ndi_resume(const ndi_entered *paused_call) { own.call = *paused_call; }

const char *ndi_current_call(void) { return own.call.name ? own.call.name : "ndcuda"; }

void ndi_record_failure(nd_status status, const char *format, ...) {
    char cause[NDI_MESSAGE_BYTES - 64];
    va_list values;
    va_start(values, format);
    const locale_t earlier = ndi_begin_point();
    vsnprintf(cause, sizeof cause, format, values);
    ndi_end_point(earlier);
    va_end(values);
    snprintf(latest()->message, NDI_MESSAGE_BYTES, "%.60s: %s", ndi_current_call(), cause);
    latest()->status = status;
}

const char *ndi_last_cause(void) {
    const char *cause = strstr(latest()->message, ": ");
    return cause ? cause + 2 : "";
}

nd_status ndi_blame_file(const char *path, nd_status status) {
    if (status) ndi_record_failure(status, "\"%s\": %s", path, ndi_last_cause());
    return status;
}

nd_status ndi_inherit_failure(nd_status status, const char *problem) {
    return latest()->status != ND_OK ? latest()->status : ndi_fail(status, "%s", problem);
}

ndi_tuple ndi_show(int rank, const int64_t *values) {
    ndi_tuple tuple = {"("};
    char *end = tuple.text + 1;
    for (int axis = 0; axis < rank && axis < ND_MAX_RANK; axis++) {
        if (axis > 0) end = stpcpy(end, ", ");
        if (values[axis] == ND_REST)
            end = stpcpy(end, "ND_REST");
        else
            end += sprintf(end, "%" PRId64, values[axis]);
    }
    stpcpy(end, ")");
    return tuple;
}

const char *nd_last_error(void) { return latest()->message; }

nd_status nd_last_status(void) { return latest()->status; }

nd_status nd_report(nd_status status, const char *message) {
    if (!status) return ND_OK;
    if (!message) message = "";
    size_t length = strnlen(message, NDI_MESSAGE_BYTES - 1);
    memmove(latest()->message, message, length);
    latest()->message[length] = '\0';
    return latest()->status = status;
}

const char *nd_status_name(nd_status status) {
    static const char *const names[] = {
        "ND_OK",         "ND_ERR_ARGUMENT", "ND_ERR_VIEW",       "ND_ERR_TYPE",   "ND_ERR_EXTENT",
        "ND_ERR_BOUNDS", "ND_ERR_ACCESS",   "ND_ERR_FREED",      "ND_ERR_MEMORY", "ND_ERR_COMPILE",
        "ND_ERR_DEVICE", "ND_ERR_IO",       "ND_ERR_UNSUPPORTED"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}
