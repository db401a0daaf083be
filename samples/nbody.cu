// Gravity between all pairs. A body is x, y, z and its mass.
using vec3 = nd::vec<float, 3>;
using body = nd::vec<float, 4>;

vec3 pull(body on, body by) {
    vec3 gap{by.x - on.x, by.y - on.y, by.z - on.z};
    float inverse = rsqrtf(dot(gap, gap) + 0.01f);
    return gap * (by.w * inverse * inverse * inverse);
}

// One call for each body, on any device.
void accelerate(nd::index<1> i, nd::view<vec3, 1> acceleration, nd::view<const body, 1> bodies) {
    vec3 total{};
    for (int64_t j = 0; j < bodies.size(); j++) total += pull(bodies[i], bodies(j));
    acceleration[i] = total;
}

void advance(nd::index<1> i, auto bodies, auto velocity, auto acceleration, float dt) {
    velocity[i] += dt * acceleration[i];
    for (int axis = 0; axis < 3; axis++) bodies[i][axis] += dt * velocity[i][axis];
}

#ifdef __CUDACC__
// The same sum as a raw kernel: a block reads each tile of bodies once, into shared memory.
__global__ void accelerate_in_tiles(nd::view<vec3, 1> acceleration,
                                    nd::view<const body, 1> bodies) {
    extern __shared__ body tile[];
    const int64_t i = int64_t(blockIdx.x) * blockDim.x + threadIdx.x, count = bodies.size();
    const body own = bodies(min(i, count - 1));
    vec3 total{};
    for (int64_t j = threadIdx.x; j < count + threadIdx.x; j += blockDim.x) {
        tile[threadIdx.x] = j < count ? bodies(j) : body{};
        __syncthreads();
        for (unsigned k = 0; k < blockDim.x; k++) total += pull(own, tile[k]);
        __syncthreads();
    }
    if (i < count) acceleration(i) = total;
}
#endif
