// Marching tetrahedra. A triangle is three points, and a point is three floats.
using point = nd::vec<float, 3>;
using triangle = nd::vec<point, 3>;

// The signed distance from a torus, on a grid that spans -1 to 1.
void torus(nd::index<3> i, nd::view<float, 3> distance, float ring, float tube) {
    point p = nd::cast<float>(i) * (2.0f / float(distance.extent(0) - 1)) - 1.0f;
    distance[i] = hypot(hypot(p.x, p.y) - ring, p.z) - tube;
}

// Cuts a voxel into six tetrahedra round its diagonal, and emits 0, 1 or 2 triangles for each.
void march(nd::index<3> voxel, nd::emitter<triangle> emit, nd::view<const float, 3> distance) {
    for (int path = 0; path < 6; path++) {
        nd::index<3> inner[4], outer[4], corner = voxel;
        int inside = 0, outside = 0;
        for (int k = 0; k < 4; k++) {
            (distance[corner] < 0 ? inner[inside++] : outer[outside++]) = corner;
            corner[(path / 2 + k * (1 + path % 2)) % 3]++;
        }
        // Always from the inner corner, so that neighbours get the same bits for a shared point.
        auto cut = [&](int in, int out) {
            float a = distance[inner[in]], b = distance[outer[out]];
            return nd::cast<float>(inner[in]) +
                   nd::cast<float>(outer[out] - inner[in]) * (a / (a - b));
        };
        auto face_outwards = [&](point a, point b, point c) {
            bool outwards = dot(cross(b - a, c - a), nd::cast<float>(outer[0] - inner[0])) > 0;
            emit(outwards ? triangle(a, b, c) : triangle(a, c, b));
        };
        if (inside == 1) face_outwards(cut(0, 0), cut(0, 1), cut(0, 2));
        if (inside == 3) face_outwards(cut(0, 0), cut(1, 0), cut(2, 0));
        if (inside != 2) continue;
        face_outwards(cut(0, 0), cut(0, 1), cut(1, 1));
        face_outwards(cut(0, 0), cut(1, 1), cut(1, 0));
    }
}

// Each edge as a hash of its two ends, in its own direction and in the opposite one.
void hash_edges(nd::index<2> i, nd::view<uint64_t, 2> forwards, nd::view<uint64_t, 2> backwards,
                nd::view<const triangle, 1> mesh) {
    auto hash = [](point from, point to) {
        uint64_t sum = 0;
        for (int k = 0; k < 6; k++)
            sum = (sum + uint64_t(ldexp(k < 3 ? from[k] : to[k - 3], 24))) * 0x9e3779b97f4a7c15;
        return sum;
    };
    point a = mesh(i[0])[i[1]], b = mesh(i[0])[(i[1] + 1) % 3];
    forwards[i] = hash(a, b);
    backwards[i] = hash(b, a);
}
