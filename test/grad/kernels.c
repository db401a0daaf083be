/* Users' kernels, unchanged. */
#include "gradients.h"

SUITE(gradients_of_kernels);

#define KERNEL(file, function) kernel_in(BESIDE(file), function, real)

static nd_array integers(int count, const int32_t *values) {
    const nd_array array = local(nd_i32, ND_EXTENT(count));
    OK(nd_write(array, values, count * sizeof *values));
    return array;
}

static void language(const nd_type *real) {
    const nd_array out = given(real, ND_EXTENT(9, 13)), counts = local(nd_i32, ND_EXTENT(9));
    OK(nd_for_each(KERNEL("language.cu", "everything"), ND_EXTENT(9), out,
                   given(real, ND_EXTENT(9, 3)), 1.5, counts, integers(3, (int32_t[]){2, 0, 2})));
    gives(out);
}

Test(gradients_of_kernels, follow_the_language) { check_in_both_precisions(language); }

static void long_loops(const nd_type *real) {
    const nd_array out = local(real, ND_EXTENT(4));
    OK(nd_for_each(KERNEL("language.cu", "long_loop"), out.extent, out, given(real, ND_EXTENT(7)),
                   integers(4, (int32_t[]){3, on_gpu() ? 2000 : 200000, 0, 300})));
    gives(out);
}

Test(gradients_of_kernels, follow_loops_of_any_length) { check_gradient(long_loops); }

static void use_library(const char *function, const nd_type *real, int inputs, int results) {
    const nd_array out = local(real, ND_EXTENT(5, results));
    OK(nd_for_each(KERNEL("library.cu", function), ND_EXTENT(5), out,
                   nd_const(given(real, ND_EXTENT(5, inputs)))));
    gives(out);
}

static void scalar_math(const nd_type *real) { use_library("scalar_math", real, 3, 80); }
static void single_math(const nd_type *real) { use_library("single_math", real, 2, 12); }
static void rare_math(const nd_type *real) { use_library("rare_math", real, 3, 28); }
static void geometry(const nd_type *real) { use_library("geometry", real, 15, 96); }

Test(gradients_of_kernels, cover_the_math_library) { check_gradient(scalar_math); }
Test(gradients_of_kernels, cover_single_precision) { check_in_both_precisions(single_math); }
Test(gradients_of_kernels, cover_the_rarest_functions) { check_in_both_precisions(rare_math); }

Test(gradients_of_kernels, cover_vectors_matrices_and_complex_numbers) {
    if (on_gpu()) cr_skip_test("is slow to compile for a GPU, so make test-large has it");
    check_gradient(geometry);
}

Test(large, gradients_of_vectors_matrices_and_complex_numbers) { check_gradient(geometry); }

/* It is large enough for hints, for two workers, and for the rate to be crowded. */
static void diffusion(const nd_type *real) {
    nd_array u = given(real, ND_EXTENT(45, 67)), next = local(real, u.extent);
    const nd_array rate = given(real, ND_SCALAR);
    for (int step = 0; step < 3; step++) {
        OK(nd_for_each(KERNEL("simulation.cu", "diffuse"), u.extent, next, u, nd_const(rate)));
        const nd_array old = u;
        u = next, next = old;
    }
    gives(u);
}

Test(gradients_of_kernels, pass_through_swapped_buffers) { check_in_both_precisions(diffusion); }

static void guarded(const nd_type *real) {
    const nd_view out = nd_transpose(local(real, ND_EXTENT(41, 37)));
    OK(nd_for_each(KERNEL("simulation.cu", "guarded"), out.extent, out,
                   nd_transpose(given(real, ND_EXTENT(41, 37))), given(real, ND_EXTENT(9, 20))));
    gives(out);
}

Test(gradients_of_kernels, follow_reads_that_are_guarded) { check_gradient(guarded); }

static void advection(const nd_type *real) {
    const nd_array dye = given(real, ND_EXTENT(4, 5)), next = local(real, dye.extent),
                   velocity = given(nd_vector(real, 2), dye.extent);
    /* Equal neighbours, and a place that is on an element, take short cuts in the forward pass. */
    OK(nd_copy(nd_project(dye, 0, 0), nd_project(dye, 0, 1)));
    OK(nd_fill(nd_project(velocity, 0, 2), 0));
    for (int edge = ND_EDGE_ZERO; edge <= ND_EDGE_SYMMETRIC; edge++) {
        OK(nd_for_each(KERNEL("simulation.cu", "advect"), dye.extent, next, dye, velocity, edge));
        gives(next);
    }
}

Test(gradients_of_kernels, reach_the_values_and_places_of_samples) { check_gradient(advection); }

static void particles(const nd_type *real) {
    typedef struct Particle {
        double position[2], velocity[2], mass;
        int32_t age;
    } Particle;
    const nd_type *vec2 = nd_vector(real, 2),
                  *type = ND_STRUCT(Particle, ND_MEMBER(position, vec2), ND_MEMBER(velocity, vec2),
                                    ND_MEMBER(mass, real), ND_MEMBER(age, nd_i32));
    const char *const defines[] = {"real=double", NULL};
    static nd_kernel kernels[2];
    for (int i = 0; i < 2 && !kernels[1].handle_; i++)
        kernels[i] = keep_kernel(nd_kernel_from_file(BESIDE("particles.cu"), i ? "age" : "fly",
                                                     &(nd_kernel_options){.defines = defines}));
    const nd_array all = local(type, ND_EXTENT(9)), other = local(type, all.extent);
    const char *const members[] = {"position", "velocity", "mass"};
    for (int i = 0; i < 3; i++)
        OK(nd_copy(nd_member(all, members[i]), given(i < 2 ? vec2 : real, all.extent)));
    for (int step = 0; step < 4; step++) OK(nd_for_each(kernels[step == 2], all.extent, all, 0.1));
    OK(nd_copy(other, nd_flip(all, 0)));
    for (int i = 0; i < 3; i++) gives(nd_member(other, members[i]));
}

Test(gradients_of_kernels, pass_through_the_members_of_structs) { check_gradient(particles); }

static void own_structs(const nd_type *real) {
    typedef struct Body {
        double at[3], mass;
    } Body;
    static nd_kernel kernel;
    if (!kernel.handle_)
        kernel = keep_kernel(nd_kernel_from_source(
            "typedef struct { double at[3], mass; } Body;\n"
            "void k(nd::index<1> i, nd::view<Body, 1> all, Body sun) {\n"
            "    for (int k = 0; k < 3; k++) all[i].at[k] *= all[i].mass + sun.at[k];\n"
            "}",
            "k", &(nd_kernel_options){.own_structs = true, .checked = true}));
    const nd_type *type = ND_STRUCT(Body, ND_MEMBER(at, nd_vector(real, 3)), ND_MEMBER(mass, real));
    const nd_array all = given(type, ND_EXTENT(3));
    OK(nd_for_each(kernel, all.extent, all, ND_VALUE(type, &(Body){{1, 2, 3}, 4})));
    gives(all);
}

Test(gradients_of_kernels, take_a_sources_own_structs_in_checked_mode) {
    check_gradient(own_structs);
}

static void deposition(const nd_type *real) {
    const nd_type *vec2 = nd_vector(real, 2);
    const nd_array grid = given(vec2, ND_EXTENT(3)), total = given(real, ND_SCALAR),
                   hits = local(nd_i32, ND_SCALAR);
    OK(nd_for_each(KERNEL("simulation.cu", "deposit"), ND_EXTENT(40), grid, total,
                   given(vec2, ND_EXTENT(40)), hits));
    HOLDS(hits, int32_t, 40);
    gives(grid), gives(total);
}

Test(gradients_of_kernels, pass_through_atomic_sums) { check_gradient(deposition); }

static void neighbours(const nd_type *real) {
    const nd_array x = given(nd_vector(real, 2), ND_EXTENT(30)), force = local(x.type, x.extent);
    const nd_point_grid grid = nd_point_grid_create(x, 0.3, (double[]){1, 0});
    for (int step = 0; step < 2; step++) {
        OK(nd_for_each(KERNEL("simulation.cu", "repel"), x.extent, force, x, grid, 0.3));
        gives(force);
        OK(nd_point_grid_update(grid, given(x.type, ND_EXTENT(20))));
    }
    OK(nd_point_grid_free(grid));
}

Test(gradients_of_kernels, reach_a_grids_points_and_its_queries) { check_gradient(neighbours); }

static void uneven(const nd_type *real) {
    const nd_view out = nd_transpose(given(real, ND_EXTENT(70, 61)));
    OK(nd_for_each(KERNEL("simulation.cu", "uneven"), out.extent, out, given(real, ND_EXTENT(9))));
    gives(out);
}

Test(gradients_of_kernels, count_each_index_once_when_only_some_need_a_trail) {
    check_gradient(uneven);
}

static void aliased(const nd_type *real) {
    const nd_array a = given(real, ND_EXTENT(12));
    OK(nd_for_each(KERNEL("simulation.cu", "twice"), a.extent, a, a));
    gives(a);
    static nd_kernel with_trail;
    if (!with_trail.handle_)
        with_trail = kernel_of("void k(auto i, auto a, auto b) {\n"
                               "    auto *pair = &a[i];\n"
                               "    pair->x *= b(2 * i[0] + 1), b(2 * i[0]) *= pair->x;\n"
                               "}");
    OK(nd_for_each(with_trail, ND_EXTENT(6), nd_reinterpret_as(a, nd_vector(real, 2)), a));
    gives(a);
}

Test(gradients_of_kernels, take_one_array_passed_twice) { check_gradient(aliased); }

Test(gradients_of_kernels, choose_as_the_docs_say_at_ties_and_kinks) {
    const nd_kernel kernel = kernel_of(
        "void k(nd::index<0>, auto loss, auto x) {\n"
        "    const double *v = &x(0), unused = sqrt(v[8]) + 1 / v[8];\n"
        "    loss() = abs(v[0]) + max(v[1], v[2]) + 4 * min(v[3], 0) + floor(v[4]) + sqrt(v[5]) +\n"
        "             norm(nd::vec{v[6], v[7]}) + (unused < 0 ? unused : 0) + pow(v[9], 2);\n"
        "}");
    const nd_array x = field(nd_f64, ND_EXTENT(10)), loss = field(nd_f64, ND_SCALAR);
    const nd_tape tape = nd_tape_begin(&x, 1);
    OK(nd_for_each(kernel, ND_SCALAR, loss, nd_const(x)));
    HOLDS(gradient_by(tape, loss, x), double, 0, 0.5, 0.5, 2, 0, INFINITY, 0, 0, 0, 0);
}

/* In floats, a sum of so many ones would stop at 2^24. */
Test(gradients_of_kernels, add_up_a_shared_parameter_in_double) {
    const int64_t count = on_gpu() ? 50000 : 20000000;
    const nd_array rate = array_of(nd_f32, ND_SCALAR, (float[]){1}),
                   out = field(nd_f32, ND_EXTENT(count)), loss = field(nd_f64, ND_SCALAR);
    const nd_tape tape = nd_tape_begin(&rate, 1);
    OK(nd_eval(out, "a * 0.1f", rate));
    OK(nd_reduce(loss, ND_SUM, out));
    HOLDS(gradient_by(tape, loss, rate), float, (float)(0.1f * (double)count));
}

/* The sample's kernels, in double. */
static void material_points(const nd_type *real) {
    typedef struct Particle {
        double position[2], velocity[2], gradient[2][2], strain[2][2];
    } Particle;
    typedef struct Node {
        double motion[2], mass;
    } Node;
    const nd_type *vec2 = nd_vector(real, 2), *mat2 = nd_matrix(real, 2, 2);
    const nd_type *types[] = {
        ND_STRUCT(Particle, ND_MEMBER(position, vec2), ND_MEMBER(velocity, vec2),
                  ND_MEMBER(gradient, mat2), ND_MEMBER(strain, mat2)),
        ND_STRUCT(Node, ND_MEMBER(motion, vec2), ND_MEMBER(mass, real)), NULL};
    static nd_kernel kernels[3];
    const char *const names[] = {"to_grid", "on_grid", "from_grid"};
    for (int i = 0; i < 3 && !kernels[2].handle_; i++)
        kernels[i] = keep_kernel(nd_kernel_from_source(
            RUN("sed", "s/float/double/g", BESIDE("../../../samples/mpm.cu")).out, names[i],
            &(nd_kernel_options){.types = types}));
    const nd_array particles = given(types[0], ND_EXTENT(20)),
                   grid = local(types[1], ND_EXTENT(16, 16));
    const nd_view position = nd_member(particles, "position"),
                  strain = nd_member(particles, "strain");
    OK(nd_eval(position, "3 * a + 4", position));
    OK(nd_eval(strain, "a / 8 + nd::identity<double, 2>()", strain));
    for (int step = 0; step < 2; step++) {
        OK(nd_fill(grid, 0));
        OK(nd_for_each(kernels[0], particles.extent, grid, nd_const(particles), 0.02));
        OK(nd_for_each(kernels[1], grid.extent, grid, 0.01));
        OK(nd_for_each(kernels[2], particles.extent, particles, nd_const(grid)));
    }
    gives(particles);
}

Test(large, gradients_of_the_material_point_method) { check_gradient(material_points); }
