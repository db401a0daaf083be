/* nd_bundle_describe: a table with a row for each kernel, and a column for each target. */
#include "bundle/targets.h"
#include "core/error.h"
#include "core/layout.h"
#include "jit/bundles/format.h"

#include <inttypes.h>

static int64_t kilobytes(size_t bytes) { return ndi_ceil_div((int64_t)bytes, 1000); }

static int column_of(const ndi_targets *columns, ndi_target target) {
    int column = 0;
    while (column < columns->count && !ndi_same_target(columns->at[column], target)) column++;
    return column;
}

/* The user's own kernels come first. */
static int compare(const void *first, const void *second) {
    const char *a = ((const ndi_image *)first)->title, *b = ((const ndi_image *)second)->title;
    const int order = ndi_starts(a, "nd_") - ndi_starts(b, "nd_");
    return order ? order : strcmp(a, b);
}

/* The counts are those of the target that has most. */
static void print_row(const ndi_image *first, const ndi_image *end, const ndi_targets *columns,
                      const char *title, ndi_text *out) {
    size_t bytes[NDI_MAX_TARGETS + 1] = {0};
    int64_t counts[NDI_MAX_TARGETS + 1][2] = {{0}}, most[2] = {0};
    for (const ndi_image *image = first; image < end; image++) {
        const int column = column_of(columns, image->target), kind = image->is_general;
        bytes[column] += image->code.size;
        most[kind] = ndi_max(most[kind], ++counts[column][kind]);
    }
    ndi_print(out, "%5" PRId64 " %7" PRId64, most[0], most[1]);
    for (int i = 0; i < columns->count; i++)
        ndi_print(out, " %*" PRId64, (int)strlen(ndi_name_target(columns->at[i]).text) + 1,
                  kilobytes(bytes[i]));
    ndi_print(out, "  %s\n", title);
}

static void print_code(const ndi_bundle *bundle, ndi_text *out) {
    ndi_image *images = (void *)bundle->images.data;
    const size_t count = NDI_COUNT_IN(bundle->images, ndi_image);
    ndi_targets columns = {0};
    for (size_t i = 0; i < count && columns.count < NDI_MAX_TARGETS; i++)
        if (column_of(&columns, images[i].target) == columns.count)
            columns.at[columns.count++] = images[i].target;
    qsort(images, count, sizeof *images, compare);
    ndi_print(out, "\nVariants, and kB of code:\ntuned general");
    for (int i = 0; i < columns.count; i++)
        ndi_print(out, "  %s", ndi_name_target(columns.at[i]).text);
    ndi_print(out, "\n");
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare(&images[first], &images[end]) == 0) end++;
        print_row(images + first, images + end, &columns, images[first].title, out);
    }
    print_row(images, images + count, &columns, "in all", out);
}

/* A file has a recipe for each set of options. */
static void print_sources(const ndi_bundle *bundle, ndi_text *out) {
    ndi_strings lines = {0};
    ndi_print(out, "\nSources:\n");
    NDI_FOR_ALL(const ndi_recipe, recipe, bundle->recipes) {
        ndi_text line = {0};
        ndi_print(&line, "%s", recipe->path);
        const char *joint = ", with ";
        NDI_FOR_ALL(const ndi_kept_header, header, recipe->headers) {
            ndi_print(&line, "%s%s", joint, header->name);
            joint = ", ";
        }
        out->failed |= line.failed;
        if (!line.failed && !ndi_has_string(&lines, line.data)) {
            ndi_add_string(&lines, "%s", line.data);
            ndi_print(out, "  %s\n", line.data);
        }
        ndi_text_free(&line);
    }
    ndi_strings_free(&lines);
}

char *nd_bundle_describe(const char *path) {
    NDI_ENTER(__func__);
    ndi_bundle bundle = {0};
    ndi_text out = {0};
    if (!(path ? ndi_read_bundle(path, &bundle) : ndi_fail(ND_ERR_ARGUMENT, "the path is NULL"))) {
        ndi_print(&out, "%" PRId64 " kB for %s, made by ndcuda %s\n", kilobytes(bundle.bytes.size),
                  bundle.targets, bundle.release);
        if (bundle.build != ndi_build_id())
            ndi_print(&out,
                      "This build of ndcuda cannot use its code: run ndcuda bundle --update.\n");
        if (bundle.images.size) print_code(&bundle, &out);
        if (bundle.recipes.size) print_sources(&bundle, &out);
    }
    ndi_bundle_free(&bundle);
    if (!out.failed) return out.data;
    ndi_text_free(&out);
    (void)ndi_out_of_memory();
    return NULL;
}
