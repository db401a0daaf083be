#include "io/output.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static nd_status cannot_write(void) {
    return ndi_fail_io(errno, "cannot write: %s", strerror(errno));
}

/* Not mkstemp, whose files ignore the umask. */
static void create_aside(ndi_output *output) {
    static _Atomic unsigned serial;
    const char *slash = strrchr(output->target, '/');
    int folder = slash ? (int)(slash + 1 - output->target) : 0;
    do {
        snprintf(output->aside, sizeof output->aside, "%.*s.ndcuda-%d-%u", folder, output->target,
                 getpid(), serial++);
        output->file = fopen(output->aside, "wbxe");
    } while (!output->file && errno == EEXIST);
}

nd_status ndi_begin_output(const char *path, ndi_output *output) {
    output->file = NULL;
    if (strlen(path) >= PATH_MAX - 32) return ndi_fail(ND_ERR_IO, "the path is too long");
    struct stat earlier;
    bool exists = realpath(path, output->target) && stat(output->target, &earlier) == 0;
    if (exists && !S_ISREG(earlier.st_mode)) return ndi_fail(ND_ERR_IO, "it is not a regular file");
    if (exists && access(output->target, W_OK) != 0) return cannot_write();
    if (!exists) strcpy(output->target, path);
    create_aside(output);
    if (!output->file) return cannot_write();
    if (exists) (void)fchmod(fileno(output->file), earlier.st_mode & 0777);
    return ND_OK;
}

nd_status ndi_put(ndi_output *output, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, output->file) == size ? ND_OK : cannot_write();
}

/* By name, because libzip replaces the file that it is given. */
static nd_status flush_to_disk(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    nd_status status = descriptor >= 0 && fsync(descriptor) == 0 ? ND_OK : cannot_write();
    if (descriptor >= 0) close(descriptor);
    return status;
}

nd_status ndi_end_output(ndi_output *output, nd_status status) {
    if (!output->file) return status;
    if (fclose(output->file) != 0 && !status) status = cannot_write();
    if (!status) status = flush_to_disk(output->aside);
    if (!status && rename(output->aside, output->target) != 0) status = cannot_write();
    if (status) unlink(output->aside);
    return status;
}
