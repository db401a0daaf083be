// Code that nvcc builds ahead of time: a device lambda draws the Mandelbrot set, and a <<<>>>
// launch on a typed view mirrors it.
//
//     nvcc -std=c++20 --extended-lambda -cudart shared lambda.cu -lndcuda
#include "sample.h"

#include <ndcuda.cuh>

__global__ void mirror(nd::view<float, 2> lower, nd::view<const float, 2> upper) {
    for (int64_t x = threadIdx.x; x < lower.extent(1); x += blockDim.x)
        lower(blockIdx.x, x) = upper(blockIdx.x, x);
}

int main() {
    if (strcmp(nd_queue_device(ND_DEFAULT_QUEUE), "cpu") == 0) return skip("lambda needs a GPU");
    const int half = simulated() ? 40 : 400, limit = 100;
    nd_array image = nd_field(nd_f32, ND_EXTENT(2 * half, 2 * half));

    auto upper = nd::view_of<float, 2>(nd_slice(image, 0, 0, half, 1));
    ND_CHECK(upper.status);
    const float pixel = 1.25f / float(half);
    ND_CHECK(nd::for_each(image, upper.extent(), [=] __device__(nd::index<2> i) {
        const nd::complex<float> c{pixel * float(i[1]) - 2, pixel * (float(half - i[0]) - 0.5f)};
        int steps = 0;
        for (auto z = c; steps < limit && abs(z) < 2; z = z * z + c) steps++;
        upper[i] = float(steps);
    }));

    auto lower = nd::view_of<float, 2>(nd_slice(image, 0, 2 * half - 1, half, -1));
    ND_CHECK(lower.status);
    nd_device_info device; // A plain launch needs its stream's GPU to be current.
    ND_CHECK(nd_device_describe(nd_device_of(image), &device));
    EXPECT(cudaSetDevice(device.ordinal) == cudaSuccess);
    mirror<<<half, 128, 0, nd::stream_of(image)>>>(lower, upper);

    // The set's area is about 1.507, and points that are slow to escape add a little.
    nd_array inside = nd_field(nd_f32, ND_SCALAR);
    float area = 0;
    ND_CHECK(nd_reduce_eval(inside, ND_SUM, "a == b ? c : 0", image, limit, pixel * pixel));
    ND_CHECK(nd_read(inside, &area, sizeof area));
    printf("area %.3f\n", area);
    EXPECT(area > 1.45f && area < 1.62f);
    draw("lambda.png", image);

    // A view of the wrong type, rank or constness is refused.
    EXPECT((nd::view_of<int, 2>(image).status == ND_ERR_TYPE));
    EXPECT((nd::view_of<nd::vec<float, 2>, 2>(image).status == ND_ERR_TYPE));
    EXPECT((nd::view_of<float, 3>(image).status == ND_ERR_EXTENT));
    EXPECT((nd::view_of<float, 2>(nd_const(image)).status == ND_ERR_ACCESS));

    // A lambda can search a point grid too. Points 3, 4 and 5 of a diagonal are near (4, 4).
    nd_array points = nd_vector_field(nd_f32, 2, ND_EXTENT(10));
    ND_CHECK(nd_eval(points, "position[0]"));
    const nd_point_grid grid = nd_point_grid_create(points, 1.5, nullptr);
    const auto search = nd::grid_of<float, 2>(grid);
    const auto found = nd::view_of<float, 0>(inside);
    ND_CHECK(search.status);
    ND_CHECK(nd::for_each(image, nd::index<1>(1), [=] __device__(nd::index<1>) {
        found() = 0;
        for (auto [j, d] : search.near({4, 4})) found() += float(j);
    }));
    ND_CHECK(nd_read(inside, &area, sizeof area));
    EXPECT(area == 3 + 4 + 5);
    EXPECT((nd::grid_of<float, 3>(grid).status == ND_ERR_TYPE));

    nd_point_grid_free(grid);
    nd_free(points);
    nd_free(inside);
    nd_free(image);
    ND_CHECK(nd_trim());
}
