#include "grad/source/passing.h"

#include "grad/source/functions.h"
#include "grad/source/words.h"

/* The standard library's that change an argument, or return it. */
static bool is_standard(ndi_callee callee) {
    return is(callee.name, " swap exchange move forward ref cref as_const ") ||
           (is(callee.before, " :: ") && is(callee.name, " min max clamp "));
}

/* A function outside all braces has no object, and cannot write to a global. So if it takes nothing
 * but numbers, it can change only what they refer to. */
static ndi_passing passing_by(ndi_token open, int position, bool is_outermost) {
    const ndi_parameters own = ndi_parameters_in(open);
    if (!own.references) return NDI_PASSES_VALUE;
    const uint32_t bit = position < 0 ? UINT32_MAX : ndi_parameter_bit(position);
    if (!is_outermost || !(own.are_numbers || own.count == 1)) return NDI_PASSES_PLACE;
    if (!own.changeable || !(own.references & bit)) return NDI_PASSES_VALUE;
    return own.references == bit ? NDI_PASSES_LOAN : NDI_PASSES_PLACE;
}

/* By one place at which the text has the callee's name. */
static ndi_passing passing_at(ndi_token last, ndi_token name, int position, int depth) {
    const ndi_token open = ndi_next_token(name);
    if (!is(open, " ( ") || is(last, " define ")) return NDI_PASSES_PLACE;
    if (!ndi_follows_type(last) && !is(last, " & && * :: ")) return NDI_PASSES_VALUE;
    const ndi_token after = ndi_past_brackets(open);
    if (is(ndi_past_head(after), " { ")) return passing_by(open, position, depth == 0);
    const bool may_declare =
        depth == 0 || last.kind == NDI_NAME || (is(last, " > >> ") && is(after, " ; , "));
    return may_declare ? NDI_PASSES_PLACE : NDI_PASSES_VALUE;
}

ndi_passing ndi_passing_to(const ndi_binder *binder, ndi_callee callee, int position) {
    if (binder->references == NDI_ANY_REFERENCES || callee.name.text < binder->binding_end ||
        callee.name.kind != NDI_NAME || is(callee.before, " . -> ") || is_standard(callee))
        return NDI_PASSES_PLACE;
    if (is(callee.name, NDI_INTEGERS "if while switch bool float double ")) return NDI_PASSES_VALUE;
    if (is(callee.name, NDI_KEYWORDS)) return NDI_PASSES_PLACE;
    ndi_passing found = NDI_PASSES_VALUE;
    int depth = 0;
    for (ndi_token last = {.text = ""}, at = ndi_first_token(binder->text); at.kind && found;
         last = at, at = ndi_next_token(at)) {
        depth += (*at.text == '{') - (*at.text == '}');
        if (!ndi_same_token(at, callee.name) || is(last, " . -> ")) continue;
        const ndi_passing own = passing_at(last, at, position, depth);
        if (own < found) found = own;
    }
    return found;
}
