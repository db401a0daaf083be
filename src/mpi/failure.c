#include "mpi/failure.h"

#include "ndcuda_grad.h"

#include <stdarg.h>

static _Thread_local ndm_call current;

ndm_call ndm_enter(const char *name) {
    const ndm_call outer = current;
    current = (ndm_call){.name = name};
    return outer;
}

void ndm_leave(const ndm_call *outer) { current = *outer; }

const char *ndm_current_call(void) { return current.name; }

void ndm_record_failure(nd_status status, const char *format, ...) {
    char message[NDM_MESSAGE_BYTES];
    const int start = sprintf(message, "%s: ", current.name);
    va_list values;
    va_start(values, format);
    vsnprintf(message + start, sizeof message - (size_t)start, format, values);
    va_end(values);
    nd_report(status, message);
    current.has_inherited = false;
}

nd_status ndm_note(nd_status so_far, int code, nd_status status) {
    if (so_far || code == MPI_SUCCESS) return so_far;
    char cause[MPI_MAX_ERROR_STRING] = "";
    MPI_Error_string(code, cause, &(int){0});
    return ndm_fail(status, "%s", cause);
}

nd_status ndm_inherit(nd_status status) {
    if (status) current.has_inherited = true;
    return status;
}

nd_status ndm_check_view(nd_view view) {
    if (view.status) return ndm_inherit(view.status);
    return nd_size(view) < 0 ? nd_last_status() : ND_OK;
}

nd_status ndm_check_type(const nd_type *type) {
    if (type) return ND_OK;
    return nd_last_status() ? ndm_inherit(nd_last_status())
                            : ndm_fail(ND_ERR_TYPE, "the element type is NULL");
}

const char *ndm_cause(void) {
    const char *message = nd_last_error(), *colon = strstr(message, ": ");
    return colon && !current.has_inherited ? colon + 2 : message;
}

nd_status ndm_adopt(nd_status status) {
    return status ? ndm_fail(status, "%s", ndm_cause()) : ND_OK;
}

nd_status ndm_received(nd_view view) { return nd_tape_refuse(view, current.name); }
