#include "jit/bundles/recipe.h"

#include "core/error.h"

enum { OWN_STRUCTS = 1, FAST_MATH = 2, CHECKED = 4, DEBUG = 8 };

void ndi_put_essence(ndi_text *out, const ndi_program *program) {
    ndi_put_string(out, program->source);
    ndi_put_number(out, OWN_STRUCTS * program->own_structs + FAST_MATH * program->fast_math +
                            CHECKED * program->checked + DEBUG * program->debug);
    ndi_put_strings(out, &program->defines);
    ndi_put_strings(out, &program->gpu_flags);
    int count = 0;
    while (program->types && program->types[count]) count++;
    ndi_put_number(out, count);
    for (int i = 0; i < count; i++) ndi_put_type(out, program->types[i]);
}

nd_status ndi_take_recipe(const ndi_recipe *recipe, ndi_program *program) {
    ndi_wire in = recipe->essence;
    program->path = recipe->path;
    program->source = ndi_get_string(&in);
    const int64_t flags = ndi_get_number(&in);
    program->own_structs = flags & OWN_STRUCTS;
    program->fast_math = flags & FAST_MATH;
    program->checked = flags & CHECKED;
    program->debug = flags & DEBUG;
    ndi_get_strings(&in, &program->defines);
    ndi_get_strings(&in, &program->gpu_flags);
    const int count = ndi_get_count(&in);
    program->types = calloc((size_t)count + 1, sizeof(const nd_type *));
    if (!program->types || program->defines.failed || program->gpu_flags.failed)
        return ndi_out_of_memory();
    for (int i = 0; i < count; i++) program->types[i] = ndi_get_type(&in);
    return in.failed ? ndi_fail(ND_ERR_IO, "the options of %s are damaged", recipe->path) : ND_OK;
}

void ndi_put_recipe(ndi_text *out, const ndi_recipe *recipe) {
    ndi_put_string(out, recipe->path);
    ndi_put_strings(out, &recipe->folders);
    ndi_put_bytes(out, recipe->essence.data, recipe->essence.size);
    ndi_put_number(out, (int64_t)NDI_COUNT_IN(recipe->headers, ndi_kept_header));
    NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers) {
        ndi_put_number(out, header->folder);
        ndi_put_string(out, header->name);
        ndi_put_bytes(out, header->contents.data, header->contents.size);
    }
}

bool ndi_get_recipe(ndi_wire *in, ndi_recipe *recipe) {
    *recipe = (ndi_recipe){.path = ndi_get_string(in)};
    ndi_get_strings(in, &recipe->folders);
    if (recipe->folders.failed) return false;
    ndi_wire essence = recipe->essence = ndi_get_bytes(in);
    recipe->source = ndi_get_string(&essence);
    in->failed |= essence.failed;
    for (int left = ndi_get_count(in); left > 0 && !in->failed; left--) {
        ndi_kept_header header = {.folder = ndi_get_within(in, 0, recipe->folders.count - 1)};
        header.name = ndi_get_string(in);
        header.contents = ndi_get_bytes(in);
        ndi_append(&recipe->headers, &header, sizeof header);
    }
    return !recipe->headers.failed;
}

void ndi_recipe_free(ndi_recipe *recipe) {
    ndi_strings_free(&recipe->folders);
    ndi_text_free(&recipe->headers);
}
