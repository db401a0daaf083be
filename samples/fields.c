/* Fields of scalars, vectors, matrices and structs, with the kernels in fields.cu. */
#include "sample.h"

typedef struct Particle {
    float position[3], velocity[3];
    int32_t id;
} Particle;

int main(void) {
    const nd_type *vec3 = nd_vector(nd_f32, 3);
    const nd_type *particle = ND_STRUCT(Particle, ND_MEMBER(position, vec3),
                                        ND_MEMBER(velocity, vec3), ND_MEMBER(id, nd_i32));

    /* Every field starts as zeros. */
    nd_array density = nd_field(nd_f32, ND_EXTENT(5));
    nd_array wind = nd_vector_field(nd_f32, 3, ND_EXTENT(2, 2));
    nd_array stress = nd_matrix_field(nd_f64, 2, 2, ND_EXTENT(2));
    nd_array particles = nd_field(particle, ND_EXTENT(3));

    ND_CHECK(nd_set(density, ND_INDEX(2), &(float){1.5f}, sizeof(float)));
    ND_CHECK(nd_set(wind, ND_INDEX(1, 0), (float[]){1, 2, 3}, sizeof(float[3])));
    ND_CHECK(nd_fill(stress, ND_VALUE(stress.type, (double[2][2]){{1, 0}, {0, 1}})));
    ND_CHECK(nd_fill(nd_member(particles, "velocity"), ND_VALUE(vec3, (float[]){0, 0, -4})));

    /* The file mentions Particle, so kernels that take none must still have it declared. */
    nd_kernel_options options = {.types = (const nd_type *[]){particle, NULL}};
    nd_kernel scale = nd_kernel_from_file(SAMPLES "fields.cu", "scale", &options);
    nd_kernel advance = nd_kernel_from_file(SAMPLES "fields.cu", "advance", NULL);

    /* One kernel, on scalars of rank 1 and on vectors of rank 2. */
    ND_CHECK(nd_for_each(scale, density.extent, density, 2.0f));
    ND_CHECK(nd_for_each(scale, wind.extent, wind, 10.0f));
    ND_CHECK(nd_for_each(advance, particles.extent, particles, 0.5f));

    show("density", density);
    show("wind", wind);
    show("stress", stress);
    show("particles", particles);

    float value = 0, gust[3];
    Particle last;
    ND_CHECK(nd_get(density, ND_INDEX(2), &value, sizeof value));
    ND_CHECK(nd_get(wind, ND_INDEX(1, 0), gust, sizeof gust));
    ND_CHECK(nd_get(particles, ND_INDEX(2), &last, sizeof last));
    EXPECT(value == 3 && gust[2] == 30 && last.position[2] == -2);
    EXPECT(nd_type_shape(stress.type).rank == 2);

    nd_kernel_free(scale);
    nd_kernel_free(advance);
    nd_free(density);
    nd_free(wind);
    nd_free(stress);
    nd_free(particles);
    ND_CHECK(nd_trim());
}
