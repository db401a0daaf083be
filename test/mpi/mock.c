/* Stands between ndcuda and MPI, by MPI's profiling interface. It counts what is sent, and carries
 * a GPU's memory through the host as a CUDA-aware MPI would. */
#include "ranks.h"

#ifdef NDI_HAS_CUDA
#include <cuda_runtime_api.h>

static bool is_on_device(const void *pointer) {
    struct cudaPointerAttributes attributes;
    return is_cuda_aware && !cudaPointerGetAttributes(&attributes, pointer) &&
           attributes.type == cudaMemoryTypeDevice;
}

/* On a stream that is ordered with nothing, as MPI's own are. */
static void move(void *to, const void *from, size_t bytes) {
    cudaStream_t stream = NULL;
    REQUIRE(!cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) &&
            !cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream) &&
            !cudaStreamSynchronize(stream) && !cudaStreamDestroy(stream));
}
#else
#define is_on_device(pointer) false
#define move memcpy
#endif

int64_t bytes_sent, device_messages;
bool is_cuda_aware;

static struct {
    void *host, *device; /* `device` is NULL for a send. */
    size_t bytes;
} carried[64];
static int carried_count;

int MPIX_Query_cuda_support(void) { return is_cuda_aware; }

static size_t bytes_of(int count, MPI_Datatype type) {
    int size = 0;
    MPI_Type_size(type, &size);
    return (size_t)count * size;
}

static void *carry(void *device, size_t bytes) {
    device_messages++;
    carried[carried_count].device = device;
    carried[carried_count].bytes = bytes;
    return carried[carried_count++].host = malloc(bytes);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    const size_t bytes = bytes_of(count, datatype);
    void *host = is_on_device(buf) ? carry(NULL, bytes) : NULL;
    if (host) move(host, buf, bytes);
    bytes_sent += (int64_t)bytes;
    return PMPI_Isend(host ? host : buf, count, datatype, dest, tag, comm, request);
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request) {
    return PMPI_Irecv(is_on_device(buf) ? carry(buf, bytes_of(count, datatype)) : buf, count,
                      datatype, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses) {
    const int code = PMPI_Waitall(count, array_of_requests, array_of_statuses);
    while (carried_count > 0) {
        carried_count--;
        if (carried[carried_count].device)
            move(carried[carried_count].device, carried[carried_count].host,
                 carried[carried_count].bytes);
        free(carried[carried_count].host);
    }
    return code;
}
