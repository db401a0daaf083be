#include "grad/rules/rules.h"

#include "grad/rules/folds.h"
#include "grad/rules/kernels.h"
#include "grad/rules/moves.h"
#include "grad/rules/numerics.h"

// clang-format off
static const ndi_rule plain_rules[] = {
    {"nd_fill", .is_total = true}, {"nd_histogram", .is_total = true},
    {"nd_linspace", .is_total = true}, {"nd_load_into", .is_total = true},
    {"nd_random_uniform", .is_total = true}, {"nd_random_normal", .is_total = true},
    {"nd_random_integers", .is_total = true}, {"nd_random_bits", .is_total = true},
    {"nd_random_part", .is_total = true}, {"nd_kernel_get", .is_total = true},
    {"nd_write", .is_total = true, .writes_from_host = true},
    {"nd_write_async", .is_total = true, .writes_from_host = true},
    {"nd_set", .is_total = true, .writes_from_host = true},
    {"nd_read_async", .is_total = true, .reads_to_host = true},
    {"nd_read", .reads_to_host = true}, {"nd_get", .reads_to_host = true},
    {"nd_read_reduce", .reads_to_host = true},
    {NULL}};
// clang-format on

const ndi_rule *ndi_rule_for(const char *call) {
    const ndi_rule *const lists[] = {ndi_kernel_rules, ndi_move_rules, ndi_fold_rules,
                                     ndi_numeric_rules, plain_rules};
    for (size_t i = 0; i < sizeof lists / sizeof(ndi_rule *); i++)
        for (const ndi_rule *rule = lists[i]; rule->call; rule++)
            if (strcmp(rule->call, call) == 0) return rule;
    return NULL;
}
