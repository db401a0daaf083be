/* Preloaded into a program, this ends it as soon as its first nd_for_each has run on one index. */
#include <dlfcn.h>
#include <ndcuda.h>
#include <time.h>
#include <unistd.h>

nd_status nd_for_each_args(nd_kernel kernel, nd_extent domain, int count, const nd_arg *args) {
    nd_status (*real)(nd_kernel, nd_extent, int, const nd_arg *) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    for (int axis = 0; axis < domain.rank; axis++) domain.dim[axis] = 1;
    ND_CHECK(real(kernel, domain, count, args));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    dprintf(STDOUT_FILENO, "%lld.%09ld\n", (long long)now.tv_sec, now.tv_nsec);
    _exit(0);
}
