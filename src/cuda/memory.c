/* Device, managed and pinned memory. */
#include "cuda/cuda.h"

#include <inttypes.h>

static cudaError_t obtain(ndi_stream stream, cudaMemPool_t pool, ndi_block *block) {
    /* An atomic on a small element touches its whole 32-bit word. */
    size_t bytes = ((size_t)block->bytes + 3) & ~(size_t)3;
    if (block->memory == ND_MANAGED)
        return cudaMallocManaged(&block->base, bytes, cudaMemAttachGlobal);
    if (block->memory == ND_STAGING)
        return cudaHostAlloc(&block->base, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    return block->pooled ? cudaMallocFromPoolAsync(&block->base, bytes, pool, stream.handle)
                         : cudaMalloc(&block->base, bytes);
}

static cudaError_t give_back(ndi_stream stream, const ndi_block *block) {
    if (block->memory == ND_STAGING) return cudaFreeHost(block->base);
    return block->pooled ? cudaFreeAsync(block->base, stream.handle) : cudaFree(block->base);
}

nd_status ndi_cuda_allocate(ndi_stream stream, ndi_block *block) {
    cudaMemPool_t pool = NULL;
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) scope.error = ndi_cuda_find_pool(stream.ordinal, block->pooled, &pool);
    block->pooled &= pool != NULL;
    if (!scope.error) scope.error = obtain(stream, pool, block);
    if (scope.error == cudaErrorMemoryAllocation && pool) {
        /* Frees that are still queued, and what the pool keeps, may be enough. */
        (void)cudaGetLastError();
        if (block->await_frees) block->await_frees(stream.ordinal);
        scope.error = cudaMemPoolTrimTo(pool, 0);
        if (!scope.error) scope.error = obtain(stream, pool, block);
    }
    if (!scope.error && block->zeroed) {
        scope.error = cudaMemsetAsync(block->base, 0, (size_t)block->bytes, stream.handle);
        if (scope.error) (void)give_back(stream, block);
    }
    block->data = block->base;
    char doing[64] = "";
    if (scope.error)
        snprintf(doing, sizeof doing, "an allocation of %" PRId64 " bytes", block->bytes);
    return ndi_cuda_leave(&scope, doing);
}

void ndi_cuda_release(ndi_stream stream, const ndi_block *block) {
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error) scope.error = give_back(stream, block);
    ndi_cuda_leave_quietly(&scope);
}

nd_status ndi_cuda_trim(int ordinal) {
    cudaMemPool_t pool = NULL;
    (void)ndi_cuda_find_pool(ordinal, false, &pool);
    if (!pool) return ND_OK;
    ndi_scope scope = ndi_cuda_enter(ordinal);
    if (!scope.error) scope.error = cudaMemPoolTrimTo(pool, 0);
    return ndi_cuda_leave(&scope, "the trimming of its pool");
}

nd_status ndi_cuda_transfer(ndi_stream stream, const ndi_transfer *job) {
    const size_t bytes = (size_t)job->bytes;
    if (job->from_ordinal != stream.ordinal) ndi_cuda_join(stream.ordinal, job->from_ordinal);
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error)
        scope.error =
            job->from_ordinal == stream.ordinal
                ? cudaMemcpyAsync(job->to, job->from, bytes, cudaMemcpyDefault, stream.handle)
                : cudaMemcpyPeerAsync(job->to, stream.ordinal, job->from, job->from_ordinal, bytes,
                                      stream.handle);
    return ndi_cuda_leave(&scope, "a transfer");
}

bool ndi_cuda_shares_managed(int ordinal) {
    int concurrent = 0;
    const ndi_scope scope = {
        ordinal,
        .error = cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, ordinal)};
    ndi_cuda_leave_quietly(&scope);
    return concurrent;
}

nd_status ndi_cuda_prefetch(ndi_stream stream, const void *data, int64_t bytes, int ordinal) {
    struct cudaMemLocation location = {.type = ordinal < 0 ? cudaMemLocationTypeHost
                                                           : cudaMemLocationTypeDevice,
                                       .id = ordinal < 0 ? 0 : ordinal};
    ndi_scope scope = ndi_cuda_enter(stream.ordinal);
    if (!scope.error && ndi_cuda_shares_managed(stream.ordinal) &&
        (ordinal < 0 || ndi_cuda_shares_managed(ordinal)))
        scope.error = cudaMemPrefetchAsync(data, (size_t)bytes, location, 0, stream.handle);
    return ndi_cuda_leave(&scope, "a prefetch");
}
