// The steps that build a point grid around a sort and a scan, and the kernel of nd_neighbors.
#ifndef NDCUDA_OPS_POINT_GRID_CUH
#define NDCUDA_OPS_POINT_GRID_CUH

#include "ndcuda/point_grid.cuh"
#include "ndk/shared/job.h"

NDK_JOB(ndk_bucket_job, each, NDK_VALUE(nd_grid_head_, head), NDK_VIEW(buckets), NDK_VIEW(order),
        NDK_VIEW(points));
NDK_JOB(ndk_settle_job, each, NDK_VALUE(nd_grid_head_, head), NDK_VIEW(memory), NDK_VIEW(order),
        NDK_VIEW(points));

#ifdef __cplusplus
#include "ndk/entry/element.cuh"

namespace nd::ops {

ND_FN void find_buckets(index<1> i, const auto &job) {
    job.buckets[i] = hashing::bucket_of(job.head, hashing::wrapped(job.head, job.points[i]));
    job.order[i] = uint32_t(i[0]);
}

// Stores the sorted points, and after each bucket where its last one may lie. The greatest of those
// up to a bucket is its start. This runs at least once, to store the head.
ND_FN void settle_points(index<1> i, const auto &job) {
    using Point = plain<decltype(job.points[i])>;
    using T = typename Point::value_type;
    const nd_grid_head_ &head = job.head;
    char *memory = reinterpret_cast<char *>(job.memory.data());
    const int64_t k = i[0];
    if (k == 0) *reinterpret_cast<nd_grid_head_ *>(memory) = head;
    if (k >= head.count) return;

    const uint32_t number = job.order(k);
    const Point place = hashing::wrapped(head, job.points(number));
    const T last = bits_as<T>(unsigned_of<sizeof(T)>(number));
    T *words = reinterpret_cast<T *>(memory + ND_GRID_HEAD_BYTES_);
    const uint32_t bucket = hashing::bucket_of(head, place);
    auto *starts = reinterpret_cast<uint32_t *>(memory + head.starts);
#ifdef __CUDA_ARCH__
    struct alignas(16) point {
        T words[4];
    };
    reinterpret_cast<point *>(words)[k] = {place[0], place[1], place[Point::length - 1], last};
#if __CUDA_ARCH__ >= 700
    // Of a warp's threads in one bucket, the last does it for all.
    if (__match_any_sync(__activemask(), bucket) >> threadIdx.x % 32 != 1) return;
#endif
    atomicMax(&starts[bucket + 1], uint32_t(k + 1));
#else
    ND_UNROLL
    for (int axis = 0; axis < Point::length; axis++) words[axis * head.plane + k] = place[axis];
    words[3 * head.plane + k] = last;
    if (k + 1 == head.count ||
        hashing::bucket_of(head, hashing::wrapped(head, job.points(job.order(k + 1)))) != bucket)
        starts[bucket + 1] = uint32_t(k + 1);
#endif
}

ND_FN void list_neighbors(auto i, emitter<int64_t> emit, auto all, auto queries) {
    for (const auto each : all.near(queries[i])) emit(each.index);
}

} // namespace nd::ops
#endif

#endif
