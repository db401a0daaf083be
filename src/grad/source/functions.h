/* The functions that a text defines, and how they take their arguments. */
#ifndef NDI_GRAD_FUNCTIONS_H
#define NDI_GRAD_FUNCTIONS_H

#include "core/text.h"
#include "core/tokens.h"

#define NDI_KEYWORDS " return else do if for while switch constexpr "

/* A function or a named lambda, from its name to the end of its body. */
typedef struct ndi_function_text {
    ndi_token name; /* Of an operator, its symbol. */
    ndi_token parameters, body;
    const char *end;
    const char *result; /* What starts an overload of it, or NULL if none can follow it. */
    bool constructs, has_effects;
} ndi_function_text;

/* Appends an ndi_function_text for each, and leaves `has_effects` to the caller. */
void ndi_list_functions(const char *text, ndi_text *all);

/* Whether the name after the token is being declared, or follows a comparison. */
bool ndi_follows_type(ndi_token last);

/* From the end of a list of parameters to the body, if one follows. */
ndi_token ndi_past_head(ndi_token at);

/* The sets have a bit for each parameter, and the last bit stands for all the rest. */
typedef struct ndi_parameters {
    int count;
    uint32_t references,
        changeable;   /* The second are references and pointers that are not const. */
    bool are_numbers; /* Each is spelt as a number, a vector or a matrix. */
} ndi_parameters;

ndi_parameters ndi_parameters_in(ndi_token open);

static inline uint32_t ndi_parameter_bit(int position) {
    return 1U << (position < 31 ? position : 31);
}

#endif
