/* Checks a tape's gradients against central differences. A program under test takes its values
 * from `given`, and hands its results to `gives`. The loss is a weighted sum of those. */
#ifndef TEST_GRADIENTS_H
#define TEST_GRADIENTS_H

#include "support.h"

#include <ndcuda_grad.h>

/* The next of the inputs, from 0.2 to 1.2, in a new array. Its type is all of f32 or all of f64. */
nd_array given(const nd_type *type, nd_extent extent);

/* A new zeroed array. These two are freed when the program returns, before the tape ends. */
nd_array local(const nd_type *type, nd_extent extent);

void gives(nd_view view);

/* `real` is f64, and with the second check then f32, whose gradients must be near the first's. */
typedef void program(const nd_type *real);
void check_gradient(program *run);
void check_in_both_precisions(program *run);

/* nd_backward fails with ND_ERR_UNSUPPORTED, and a message that has `words`. */
void check_refused(program *run, const char *words);

/* A function of a file, in which `real` is defined as that type. It is made once. */
nd_kernel kernel_in(const char *path, const char *function, const nd_type *real);

/* Ends and runs a tape, and gives a copy of an input's gradient. The tape is freed. */
nd_array gradient_by(nd_tape tape, nd_view loss, nd_view input);

#endif
