#include "jit/bundles/format.h"

#include "core/error.h"
#include "jit/headers.h"
#include "jit/style.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { FORMAT = 1 };

typedef struct head {
    char magic[8];
    uint64_t format, bytes;
} head;

static const head ours = {"\211NDB\r\n\032\n", FORMAT, 0};

/* The Makefile writes a checksum of the sources that generate, compile and launch kernels. */
ndi_hash ndi_build_id(void) {
#include "sources.inc"
    return ndi_hash_text(ndi_hash_text(ndi_hash_of_headers(), NDI_SUM_OF_SOURCES), nd_version());
}

nd_status ndi_key_of(const ndi_program *program, const ndi_signature *signature, ndi_hash *key) {
    ndi_text facts = {0};
    ndi_put_string(&facts, program->built_in ? program->source : "");
    ndi_put_string(&facts, program->function);
    ndi_print(&facts, "%s %d %d %d %d %d", signature->style->name, program->moves, signature->rank,
              signature->fast_axis, signature->narrow, signature->has_int_index);
    for (const ndi_slot *slot = signature->slots; slot < signature->slots + signature->count;
         slot++) {
        ndi_print(&facts, ",%d %d %d %d %d %d %d %d ", slot->kind, slot->value, slot->unit_axis,
                  slot->zero_axes, slot->alignment, slot->twin, slot->is_const, slot->is_alone);
        ndi_print(&facts, "%d %d %d ", slot->components, slot->is_interleaved, slot->covers);
        ndi_put_type(&facts, slot->type);
    }
    *key = ndi_hash_bytes(NDI_HASH_START, facts.data, facts.size);
    const bool failed = facts.failed;
    ndi_text_free(&facts);
    return failed ? ndi_out_of_memory() : ND_OK;
}

static ndi_hash get_hash(ndi_wire *in) {
    const ndi_wire bytes = ndi_get_bytes(in);
    ndi_hash hash = 0;
    in->failed |= bytes.size != sizeof hash;
    if (!in->failed) memcpy(&hash, bytes.data, sizeof hash);
    return hash;
}

static void get_image(ndi_wire *in, int recipes, ndi_image *image) {
    image->recipe = ndi_get_within(in, NDI_NO_RECIPE, recipes - 1);
    image->key = get_hash(in);
    image->target.family = (ndi_family)ndi_get_within(in, 0, NDI_FAMILIES - 1);
    image->target.level = ndi_get_within(in, 1, INT16_MAX);
    image->is_general = ndi_get_within(in, 0, 1);
    image->title = ndi_get_string(in);
    image->code = ndi_get_bytes(in);
}

static nd_status get_body(ndi_wire in, ndi_bundle *bundle) {
    bundle->release = ndi_get_string(&in);
    bundle->build = get_hash(&in);
    bundle->targets = ndi_get_string(&in);
    const int recipes = ndi_get_count(&in);
    for (int i = 0; i < recipes && !in.failed; i++) {
        ndi_recipe recipe;
        const bool has_memory = ndi_get_recipe(&in, &recipe);
        if (has_memory) ndi_append(&bundle->recipes, &recipe, sizeof recipe);
        if (has_memory && !bundle->recipes.failed) continue;
        ndi_recipe_free(&recipe);
        return ndi_out_of_memory();
    }
    for (int left = ndi_get_count(&in); left > 0 && !in.failed; left--) {
        ndi_kept_call call = {.recipe = ndi_get_within(&in, NDI_NO_RECIPE, recipes - 1)};
        call.call = ndi_get_bytes(&in);
        ndi_append(&bundle->calls, &call, sizeof call);
    }
    for (int left = ndi_get_count(&in); left > 0 && !in.failed; left--) {
        ndi_image image;
        get_image(&in, recipes, &image);
        ndi_append(&bundle->images, &image, sizeof image);
    }
    if (bundle->calls.failed || bundle->images.failed) return ndi_out_of_memory();
    return in.failed || in.size ? ndi_fail(ND_ERR_IO, "it is damaged: its parts do not add up")
                                : ND_OK;
}

/* `start` has the first bytes of `size`, up to a whole head. */
static nd_status check_head(const char *start, size_t size) {
    head found = ours;
    if (size > 0) memcpy(&found, start, size < sizeof found ? size : sizeof found);
    if (memcmp(found.magic, ours.magic, sizeof ours.magic) != 0)
        return ndi_fail(ND_ERR_IO, "it is not a bundle (ndcuda bundle makes one)");
    if (size < sizeof found + sizeof(ndi_hash))
        return ndi_fail(ND_ERR_IO, "it is cut short, at %zu bytes", size);
    if (found.format > FORMAT)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "it has format %" PRIu64 ", and ndcuda %s reads up to %d (use a later "
                        "release, or make the bundle again)",
                        found.format, nd_version(), FORMAT);
    if (found.bytes == size) return ND_OK;
    return ndi_fail(ND_ERR_IO, "it is %s: it has %zu bytes, and should have %" PRIu64,
                    found.bytes > size ? "cut short" : "damaged", size, found.bytes);
}

nd_status ndi_parse_bundle(ndi_bundle *bundle) {
    const ndi_text *bytes = &bundle->bytes;
    const nd_status status = check_head(bytes->data, bytes->size);
    if (status) return status;
    const size_t summed = bytes->size - sizeof(ndi_hash);
    const ndi_hash sum = ndi_hash_bytes(NDI_HASH_START, bytes->data, summed);
    if (memcmp(&sum, bytes->data + summed, sizeof sum) != 0)
        return ndi_fail(ND_ERR_IO, "it is damaged: its checksum is wrong");
    return get_body((ndi_wire){bytes->data + sizeof(head), summed - sizeof(head), false}, bundle);
}

/* So that a large file of another kind is not read. */
static nd_status look_at(const char *path) {
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return ndi_fail(ND_ERR_IO, "it is not a regular file");
    FILE *file = fopen(path, "rbe");
    if (!file) return ndi_fail_io(errno, "cannot read it: %s", strerror(errno));
    char start[sizeof(head)] = "";
    (void)!fread(start, 1, sizeof start, file);
    const bool has_size = fstat(fileno(file), &info) == 0;
    fclose(file);
    return has_size ? check_head(start, (size_t)info.st_size) : ND_OK;
}

nd_status ndi_read_bundle(const char *path, ndi_bundle *bundle) {
    nd_status status = look_at(path);
    const int error = status ? 0 : ndi_read_file(path, &bundle->bytes);
    if (error) status = ndi_fail_io(error, "cannot read it: %s", strerror(error));
    return ndi_blame_file(path, status ? status : ndi_parse_bundle(bundle));
}

void ndi_encode_bundle(const ndi_bundle *bundle, ndi_text *out) {
    ndi_append(out, &ours, sizeof ours);
    ndi_put_string(out, bundle->release);
    ndi_put_bytes(out, &bundle->build, sizeof bundle->build);
    ndi_put_string(out, bundle->targets);
    ndi_put_number(out, (int64_t)NDI_COUNT_IN(bundle->recipes, ndi_recipe));
    NDI_FOR_ALL(const ndi_recipe, recipe, bundle->recipes) ndi_put_recipe(out, recipe);
    ndi_put_number(out, (int64_t)NDI_COUNT_IN(bundle->calls, ndi_kept_call));
    NDI_FOR_ALL(const ndi_kept_call, call, bundle->calls) {
        ndi_put_number(out, call->recipe);
        ndi_put_bytes(out, call->call.data, call->call.size);
    }
    ndi_put_number(out, (int64_t)NDI_COUNT_IN(bundle->images, ndi_image));
    NDI_FOR_ALL(const ndi_image, image, bundle->images) {
        ndi_put_number(out, image->recipe);
        ndi_put_bytes(out, &image->key, sizeof image->key);
        ndi_put_number(out, image->target.family);
        ndi_put_number(out, image->target.level);
        ndi_put_number(out, image->is_general);
        ndi_put_string(out, image->title);
        ndi_put_bytes(out, image->code.data, image->code.size);
    }
    if (out->failed) return;
    const uint64_t bytes = out->size + sizeof(ndi_hash);
    memcpy(out->data + offsetof(head, bytes), &bytes, sizeof bytes);
    const ndi_hash sum = ndi_hash_bytes(NDI_HASH_START, out->data, out->size);
    ndi_append(out, &sum, sizeof sum);
}

void ndi_bundle_free(ndi_bundle *bundle) {
    NDI_FOR_ALL(ndi_recipe, recipe, bundle->recipes) ndi_recipe_free(recipe);
    ndi_text_free(&bundle->recipes);
    ndi_text_free(&bundle->calls);
    ndi_text_free(&bundle->images);
    ndi_text_free(&bundle->bytes);
}
