/* A program that does not link CUDA's runtime. It checks when that is loaded, and that it may be
 * loaded by any thread, in a child, and after the handlers that use it at exit were registered. */
#include <ndcuda.h>

#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "it is not so that %s\n", what);
    _exit(1);
}

static int is_runtime(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size, (void)context;
    return strstr(info->dlpi_name, "/libcudart.") != NULL;
}

static void use_the_cpu(void) {
    int32_t values[] = {0, 0};
    const nd_array wrapped = nd_wrap(values, nd_i32, ND_EXTENT(2), NULL, NULL);
    ND_CHECK(nd_fill(wrapped, 7));
    ND_CHECK(nd_free(wrapped));
    require(values[1] == 7, "the CPU fills");
}

/* On a GPU, this takes kernels that nvcc built. */
static void *use_the_default(void *context) {
    const nd_array a = nd_field(nd_i32, ND_EXTENT(3));
    int32_t values[3];
    ND_CHECK(nd_fill(nd_slice(a, 0, 0, 2, 2), 5));
    ND_CHECK(nd_read(a, values, sizeof values));
    ND_CHECK(nd_free(a));
    require(values[0] == 5 && values[1] == 0 && values[2] == 5, "the default device fills");
    return context;
}

static void trim_too_late(void) { (void)nd_trim(); }

static int use_threads(void) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        require(!pthread_create(&threads[i], NULL, use_the_default, NULL), "a thread starts");
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    ND_CHECK(nd_trim());
    return nd_device_count();
}

int main(void) {
    atexit(trim_too_late);
    use_the_cpu();
    require(!dl_iterate_phdr(is_runtime, NULL), "the CPU needs no runtime");
    const pid_t child = fork();
    if (child == 0) return use_threads();
    int result = 0;
    require(waitpid(child, &result, 0) == child && WIFEXITED(result), "the child ends");
    require(WEXITSTATUS(result) == use_threads(), "the child had every device");
    printf("%s, %s the runtime\n", nd_queue_device(ND_DEFAULT_QUEUE),
           dl_iterate_phdr(is_runtime, NULL) ? "with" : "without");
    return 0;
}
