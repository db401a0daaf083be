/* Where a reference may be bound to an expression. Anywhere else a copy of a number will do for the
 * number, and lets duals stay in registers. Every doubt counts as a binding. */
#ifndef NDI_GRAD_BINDING_H
#define NDI_GRAD_BINDING_H

#include "core/tokens.h"

/* What a text declares. Each includes those before it. */
typedef enum ndi_references {
    NDI_NO_REFERENCES,
    NDI_LOCAL_REFERENCES, /* `auto &name = ...;`, which binds nothing outside its statement. */
    NDI_REFERENCE_PARAMETERS,
    NDI_ANY_REFERENCES
} ndi_references;

typedef struct ndi_binder {
    const char *text;
    ndi_references references;
    bool outlasts_expressions;          /* Some reference may, as no parameter does. */
    bool has_operators, has_assignment; /* It defines some; among them `=`. */
    const char *binding_end; /* Of the latest statement or macro in which anything may be bound. */
} ndi_binder;

ndi_binder ndi_binder_for(const char *text);

/* It must be told each token of the text in turn. */
void ndi_follow_bindings(ndi_binder *own, ndi_token last, ndi_token at);

/* For the expression that follows `at`, or for an operand of an arithmetic operator. */
bool ndi_may_bind_after(const ndi_binder *own, ndi_token last, ndi_token at);
bool ndi_may_bind_operands(const ndi_binder *own);

/* A semicolon, or else the bracket that closes around the token. */
ndi_token ndi_end_of_statement(ndi_token at);

#endif
