/* nd_bundle_make: runs the program, rehearses its calls, compiles them and writes the file. */
#include "bundle/build.h"
#include "core/error.h"
#include "io/output.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* An empty file, as mktemp leaves, is no bundle yet. */
static nd_status read_earlier(ndi_draft *draft, const char *path) {
    const nd_bundle_options *options = draft->options;
    struct stat info;
    const bool is_new =
        options->run && (stat(path, &info) == 0 ? info.st_size == 0 : errno == ENOENT);
    ndi_bundle_free(&draft->earlier);
    draft->earlier = (ndi_bundle){0};
    draft->targets.count = 0;
    nd_status status = is_new ? ND_OK : ndi_read_bundle(path, &draft->earlier);
    if (!status && !is_new) status = ndi_add_targets(&draft->targets, draft->earlier.targets);
    if (!status && (options->targets || is_new))
        status = ndi_add_targets(&draft->targets, options->targets ? options->targets : "cpu");
    return status ? status : ndi_check_compilers(&draft->targets);
}

static nd_status check_writable(const char *path) {
    ndi_output output;
    const nd_status status = ndi_begin_output(path, false, &output);
    (void)ndi_end_output(&output, ND_ERR_IO);
    return ndi_blame_file(path, status);
}

static bool call_run(const nd_bundle_options *options, const char *notes) {
    NDI_CALL_BACK();
    return options->run(options->context, notes);
}

/* The program may change its directory, so the path is absolute. */
static nd_status run(ndi_draft *draft) {
    char folder[PATH_MAX], absolute[PATH_MAX];
    nd_status status = ndi_make_temporary_directory(folder);
    if (status) return status;
    status = call_run(draft->options, realpath(folder, absolute) ? absolute : folder)
                 ? ndi_gather_notes(draft, folder)
                 : ndi_fail(ND_ERR_ARGUMENT, "the run failed, so the bundle is left as it was");
    ndi_remove_tree(folder);
    return status;
}

/* Two runs that add to one bundle take turns. Its file is replaced, so its folder is the lock. */
static int lock_folder(const char *path) {
    char own[PATH_MAX];
    if (!realpath(path, own)) snprintf(own, sizeof own, "%s", path);
    const int folder = open(dirname(own), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    while (folder >= 0 && flock(folder, LOCK_EX) != 0 && errno == EINTR) {
    }
    return folder;
}

static void reuse_code(const ndi_draft *draft, const ndi_orders *orders) {
    if (!draft->options->run || draft->earlier.build != ndi_build_id()) return;
    const int count = (int)NDI_COUNT_IN(draft->sources, ndi_draft_source);
    NDI_FOR_ALL(const ndi_image, kept, draft->earlier.images) {
        ndi_image image = *kept;
        if (kept->recipe != NDI_NO_RECIPE)
            for (image.recipe = 0; image.recipe < count; image.recipe++)
                if (ndi_source_at(draft, image.recipe)->earlier == kept->recipe) break;
        ndi_order *order = ndi_order_like(orders, &image);
        if (order) order->image.code = kept->code, order->is_built = true;
    }
}

/* An optional call that does not compile goes, and so does the code that only it wants. */
static void choose(const ndi_orders *orders) {
    NDI_FOR_ALL(const ndi_need, need, orders->needs)
        need->call->is_dropped |=
            need->call->is_optional && !need->order->is_built && !need->order->is_refused;
    NDI_FOR_ALL(const ndi_need, need, orders->needs)
        need->order->is_wanted |= !need->call->is_dropped;
}

static nd_status encode(const ndi_draft *draft, const ndi_orders *orders, ndi_text *out) {
    ndi_text targets = {0};
    ndi_print_targets(&draft->targets, &targets);
    ndi_bundle bundle = {.release = nd_version(), .targets = targets.data, .build = ndi_build_id()};
    NDI_FOR_ALL(const ndi_draft_source, source, draft->sources)
        ndi_append(&bundle.recipes, &source->recipe, sizeof source->recipe);
    NDI_FOR_ALL(const ndi_draft_call, call, draft->calls)
        if (!call->is_dropped)
            ndi_append(&bundle.calls, &(ndi_kept_call){call->source, call->bytes},
                       sizeof(ndi_kept_call));
    NDI_FOR_ALL(ndi_order *const, order, orders->all)
        if ((*order)->is_built && (*order)->is_wanted)
            ndi_append(&bundle.images, &(*order)->image, sizeof(ndi_image));
    out->failed =
        targets.failed || bundle.recipes.failed || bundle.calls.failed || bundle.images.failed;
    if (!out->failed) ndi_encode_bundle(&bundle, out);
    ndi_text_free(&bundle.recipes); /* They are borrowed. */
    ndi_bundle_free(&bundle);
    ndi_text_free(&targets);
    return out->failed ? ndi_out_of_memory() : ND_OK;
}

static nd_status save(const char *path, const ndi_text *bytes) {
    ndi_output output;
    nd_status status = ndi_begin_output(path, false, &output);
    if (!status) status = ndi_put(&output, bytes->data, bytes->size);
    return ndi_blame_file(path, ndi_end_output(&output, status));
}

static nd_status build(ndi_draft *draft, const char *path) {
    ndi_orders orders = {0};
    ndi_text bytes = {0};
    nd_status status = read_earlier(draft, path);
    if (!status) status = ndi_gather_earlier(draft);
    if (!status) status = ndi_find_orders(draft, &orders);
    if (!status) reuse_code(draft, &orders);
    if (!status) status = ndi_build_orders(draft, &orders);
    if (!status) choose(&orders);
    if (!status) status = encode(draft, &orders, &bytes);
    if (!status) status = save(path, &bytes);
    ndi_text_free(&bytes);
    ndi_orders_free(&orders);
    return status;
}

nd_status nd_bundle_make(const char *path, const nd_bundle_options *options) {
    NDI_ENTER(__func__);
    static const nd_bundle_options defaults;
    if (!path) return ndi_fail(ND_ERR_ARGUMENT, "the path is NULL");
    ndi_draft draft = {.options = options ? options : &defaults};
    /* What can be known to fail does so before a run, which may be long. */
    nd_status status = read_earlier(&draft, path);
    if (!status) status = check_writable(path);
    if (!status && draft.options->run) status = run(&draft);
    const int lock = status ? -1 : lock_folder(path);
    if (!status) status = build(&draft, path);
    if (lock >= 0) flock(lock, LOCK_UN), close(lock);
    ndi_draft_free(&draft);
    return status;
}
