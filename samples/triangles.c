/* A mesh of a torus. Each voxel emits its own number of triangles, and nd_emit gathers them. */
#include "sample.h"

#include <math.h>

static nd_kernel kernel_named(const char *function) {
    return nd_kernel_from_file(SAMPLES "triangles.cu", function, NULL);
}

/* A surface is closed if every edge is also there in the opposite direction. */
static bool is_closed(nd_view mesh) {
    nd_kernel hash_edges = kernel_named("hash_edges");
    nd_extent each_edge = ND_EXTENT(nd_size(mesh), 3);
    nd_array edges = nd_field(nd_u64, ND_EXTENT(2, nd_size(mesh), 3));
    nd_view forwards = nd_project(edges, 0, 0), backwards = nd_project(edges, 0, 1);
    ND_CHECK(nd_for_each(hash_edges, each_edge, forwards, backwards, mesh));
    ND_CHECK(nd_sort(nd_view_as(edges, ND_EXTENT(2, ND_REST))));

    nd_array equal = nd_field(nd_bool, ND_SCALAR);
    bool closed = false;
    ND_CHECK(nd_reduce_eval(equal, ND_ALL, "a == b", forwards, backwards));
    ND_CHECK(nd_read(equal, &closed, sizeof closed));
    nd_free(equal);
    nd_free(edges);
    nd_kernel_free(hash_edges);
    return closed;
}

int main(int argc, char **argv) {
    const int voxels = size_from(argc, argv, simulated() ? 21 : 101);
    const float ring = 0.6f, tube = 0.3f;
    nd_kernel torus = kernel_named("torus"), march = kernel_named("march");
    nd_array distance = nd_field(nd_f32, ND_EXTENT(voxels + 1, voxels + 1, voxels + 1));
    ND_CHECK(nd_for_each(torus, distance.extent, distance, ring, tube));

    const nd_type *triangle = nd_vector(nd_vector(nd_f32, 3), 3);
    nd_ragged mesh = nd_emit(march, triangle, ND_EXTENT(voxels, voxels, voxels), distance);
    ND_CHECK(mesh.status);

    nd_array sum = nd_field(nd_f64, ND_SCALAR);
    double area = 0, exact = 4 * M_PI * M_PI * ring * tube;
    ND_CHECK(nd_reduce_eval(sum, ND_SUM, "norm(cross(a.y - a.x, a.z - a.x)) / 2 * b * b",
                            mesh.values, 2.0 / voxels));
    ND_CHECK(nd_read(sum, &area, sizeof area));
    printf("%d triangles, of area %.4f (the torus has %.4f)\n", (int)nd_size(mesh.values), area,
           exact);
    EXPECT(fabs(area - exact) < 0.01 * exact);
    EXPECT(is_closed(mesh.values));
    EXPECT(!is_closed(nd_slice(mesh.values, 0, 1, ND_REST, 1)));

    nd_free(sum);
    nd_ragged_free(mesh);
    nd_free(distance);
    nd_kernel_free(torus);
    nd_kernel_free(march);
    ND_CHECK(nd_trim());
}
