/** @file
 * Gradients through kernels and operations: right, or refused. docs/gradients.md has the rules.
 *
 * ```c
 * nd_tape tape = nd_tape_begin(&x, 1);
 * ND_CHECK(nd_reduce_eval(loss, ND_SUM, "a * a", x));
 * ND_CHECK(nd_tape_end(tape));
 * ND_CHECK(nd_backward(tape, loss));
 * ND_CHECK(nd_eval(x, "a - 0.1f * b", x, nd_gradient(tape, x)));
 * nd_tape_free(tape);
 * ``` */
#ifndef NDCUDA_GRAD_H
#define NDCUDA_GRAD_H

#include "ndcuda.h"

ND_BEGIN_API_

/** What a stretch of a program did with its inputs. Assignment aliases it. */
typedef struct nd_tape {
    nd_status status;
    uint64_t handle_, reserved_[2];
} nd_tape;

/** From now on, the operations on the inputs' queue run and are also noted. There are one or more
 *  inputs, which hold floats and have one queue. The tape keeps what those operations overwrite and
 *  their derivatives need. It never changes what one does, nor makes it fail. */
nd_tape nd_tape_begin(const nd_view *inputs, int count);

/** Ends the noting. ND_ERR_MEMORY if the tape ran out of memory on the way. */
nd_status nd_tape_end(nd_tape tape);

/** Works out the gradient of `loss`, one real number as it was at nd_tape_end, by the values that
 *  the inputs had at nd_tape_begin. It changes none of your arrays. It may be called again, with
 *  any loss, until an array that the tape needs has been written after the first call. If the loss
 *  depends on an input through something that has no derivative, this is ND_ERR_UNSUPPORTED and
 *  names it. */
nd_status nd_backward(nd_tape tape, nd_view loss);

/** The latest gradient for an input, or for any view of one, with that view's type and extent. The
 *  input may have been freed. The result is valid until the tape is freed, and the next nd_backward
 *  overwrites it. Members that are no floats are zero. */
nd_view nd_gradient(nd_tape tape, nd_view input);

/** Ends a tape if need be, and frees it. A failed or zeroed value is ignored. */
nd_status nd_tape_free(nd_tape tape);

/** Gives later launches of `forward` a derivative of your own, on every tape. `backward` is
 * launched in the same way and shape. It takes the arguments of `forward`, const and as they were
 * before that launch, and then a gradient for each view that holds floats. Those arrive as the
 * gradients of the values after the launch, and it must leave them as those of the values before.
 * `forward` keeps `backward` alive. */
nd_status nd_tape_rule(nd_kernel forward, nd_kernel backward);

/** For libraries that build on ndcuda: the values now in `view` come from `name`, which may have
 *  used any that have left for the host, and has no derivative. With no tape it does nothing. */
nd_status nd_tape_refuse(nd_view view, const char *name);

ND_END_API_

#endif
