/* Every public call that a test makes goes through a wrapper, which test/tools/wrap-calls writes
 * from test/api.txt. If the call records a failure, the message must start with its name and be in
 * no other call's name as well. Otherwise the process aborts. */
#ifndef TEST_CALLS_H
#define TEST_CALLS_H

#include <ndcuda_grad.h>

/* The argument to pass for each parameter of a type, which is spelt as in test/api.txt. A list ends
 * with a NULL type, and the types that it lacks are passed as zeroes. */
typedef struct sample {
    const char *type;
    const void *value;
} sample;

typedef struct public_call {
    const char *name;       /* As documented: nd_eval for nd_eval_args. */
    const char *parameters; /* Their types. */
    void (*try_with)(const sample *samples);
    _Atomic bool was_made, has_failed;
} public_call;

extern public_call *const public_calls[]; /* Ends with NULL. */

/* A call of the test's own, whose message those of nd_mpi_ calls may quote. */
extern const char *quoted_call;

/* Whether `name` is among `words`, which have spaces between them. */
bool is_among(const char *name, const char *words);

/* Whether the call has a parameter of any type that the list holds. */
bool takes_any(const public_call *call, const sample *samples);

/* ---- For the wrappers */

#define SAMPLE(samples, type) (*(__typeof__(type) const *)find_sample(samples, #type))
const void *find_sample(const sample *samples, const char *type);

#define WATCH(call)                                                                                \
    public_call *const outer __attribute__((cleanup(leave_call), unused)) = enter_call(call)
public_call *enter_call(public_call *call);
void leave_call(public_call *const *outer);

#endif
