#include "grad/source/overloads.h"

#include "grad/source/functions.h"
#include "grad/source/words.h"

typedef ndi_function_text function;

static bool takes_integers(const function *own) {
    for (ndi_token at = own->parameters; at.text < own->body.text; at = ndi_next_token(at))
        if (is(at, NDI_INTEGERS "bool ")) return true;
    return false;
}

/* 0 for what may have any number of parameters. */
static int count_operands(const function *own) {
    return own->name.kind == NDI_NAME || is(own->name, " ( ")
               ? 0
               : ndi_parameters_in(own->parameters).count;
}

/* Only the first of them counts. */
static bool is_overloaded_for_integers(const ndi_text *all, const function *own) {
    int count = 0, with_integers = 0;
    NDI_FOR_ALL(const function, each, *all) {
        if (!each->result || !ndi_same_token(each->name, own->name) ||
            count_operands(each) != count_operands(own))
            continue;
        if (each < own) return false;
        count++, with_integers += takes_integers(each);
    }
    return own->result && count > 1 && with_integers > 0;
}

static void print_deleted_overload(ndi_text *out, const function *own) {
    static const struct {
        const char *declared, *used;
    } types[] = {{"class... nd_A", "nd_A..."},
                 {"class nd_A", "nd_A"},
                 {"class nd_A, class nd_B", "nd_A, nd_B"}};
    const int count = count_operands(own) % 3;
    const char *closer = is(own->name, " ( ") ? ")" : is(own->name, " [ ") ? "]" : "";
    ndi_print(out, " template <%s> requires nd_any_plain<%s> %s %s%.*s%s(%s) = delete;",
              types[count].declared, types[count].used, own->result,
              own->name.kind == NDI_NAME ? "" : "operator", (int)own->name.length, own->name.text,
              closer, types[count].used);
}

void ndi_refuse_misled_overloads(const char *text, ndi_text *out) {
    ndi_text all = {0};
    ndi_list_functions(text, &all);
    NDI_FOR_ALL(const function, each, all) {
        if (each->end < text || !is_overloaded_for_integers(&all, each)) continue;
        ndi_append(out, text, (size_t)(each->end - text));
        text = each->end;
        print_deleted_overload(out, each);
    }
    out->failed |= all.failed;
    ndi_text_free(&all);
    ndi_print(out, "%s", text);
}
