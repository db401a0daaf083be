/* A bundle's file. */
#include "bundle/shipping.h"

SUITE(bundle_format);

/* format1.ndb must never be made again. It has each kind of note, and the code of `wave` alone. */
static char *kept(size_t *size) { return read_whole(BESIDE("format1.ndb"), size); }

static void check_refusal(const char *bytes, size_t size, nd_status status, const char *words) {
    const char *path = write_bytes("bad.ndb", bytes, size);
    FAILS(nd_bundle_load_memory(bytes, size), status, words);
    FAILS(nd_bundle_load(path), status, words);
    FAILS(nd_bundle_load(path), status, path);
    cr_assert(!nd_bundle_describe(path) && nd_last_status() == status);
}

Test(bundle_format, cut_damaged_and_later_files_are_refused_whole) {
    size_t size = 0;
    char *bytes = kept(&size);
    for (size_t cut = 0; cut < size; cut += cut < 64 || cut + 1000 > size ? 7 : 997)
        check_refusal(bytes, cut, ND_ERR_IO, "it is cut short");
    check_refusal(bytes, size + 1, ND_ERR_IO, "it is damaged");
    for (size_t at = 24; at<size; at += at + 300> size ? 1 : 293) {
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
        check_refusal(bytes, size, ND_ERR_IO, "its checksum is wrong");
        bytes[at] = (char)(bytes[at] ^ 1 << at % 8);
    }
    check_refusal("\x7f"
                  "ELF and so on, for more than a head",
                  36, ND_ERR_IO, "it is not a bundle");
    bytes[8] = 2;
    check_refusal(bytes, size, ND_ERR_UNSUPPORTED, "it has format 2, and ndcuda");
    FAILS(nd_kernel_from_file("wave.cu", "wave", NULL).status, ND_ERR_IO,
          "cannot read \"wave.cu\"");

    FAILS(nd_bundle_load("/tmp"), ND_ERR_IO, "\"/tmp\": it is not a regular file");
    FAILS(nd_bundle_load(NULL), ND_ERR_ARGUMENT, "the path is NULL");
    FAILS(nd_bundle_load_memory(NULL, 1), ND_ERR_ARGUMENT, "bytes is NULL");
    setenv("NDCUDA_BUNDLE", temporary("bad.ndb"), 1);
    ENDS(TOOL("run", write_temporary("k.cu", SETS("k", "1")), "k", "zeros:i32:1"), 1,
         "bad.ndb\": it has format 2");
    ENDS(TOOL("bundle", "bad.ndb", "--", "true"), 1, "\"bad.ndb\": it has format 2");
}

typedef struct swell {
    int32_t height;
    float drift[2];
} swell;

static nd_status run_wave(void) {
    const nd_type *type =
        ND_STRUCT(swell, ND_MEMBER(height, nd_i32), ND_MEMBER(drift, nd_vector(nd_f32, 2)));
    const nd_kernel wave = nd_kernel_from_file(
        "wave.cu", "wave", &(nd_kernel_options){.defines = (const char *[]){"CRESTS=3", NULL}});
    const nd_array out = field(nd_i32, ND_EXTENT(2));
    const nd_status status =
        nd_for_each(wave, out.extent, nd_flip(out, 0), ND_VALUE(type, &((swell){5, {0, 2}})));
    if (!status) HOLDS(out, int32_t, 1017 + 1, 1017);
    nd_kernel_free(wave);
    return status;
}

Test(bundle_format, the_sources_of_format_1_compile) {
    OK(nd_bundle_load(BESIDE("format1.ndb")));
    setenv("NDCUDA_NO_COMPILE", "1", 1);
    FAILS(run_wave(), ND_ERR_COMPILE, "another build of ndcuda, 0.2.0; run ndcuda bundle --update");
    unsetenv("NDCUDA_NO_COMPILE");
    OK(run_wave());
}

Test(bundle_format, format_1_can_be_updated) {
    if (on_gpu() || strcmp(PLAINEST_CPU, "x86-64") != 0) cr_skip_test("it is for x86-64");
    size_t size = 0;
    const char *bytes = kept(&size);
    write_bytes("app.ndb", bytes, size);
    ENDS(TOOL("bundle", "app.ndb"), 0, "cannot use its code");
    const ending updated = TOOL("bundle", "app.ndb", "--update");
    cr_assert(updated.code == 0 && !strstr(updated.errors, "warning"), "%s", updated.errors);
    ship();
    OK(run_wave());
    ENDS(RUN(built("test/shipped"), "format1"), 0, "passed");
}

/* A reader that follows docs/bundle-format.md, and nothing else. */
Test(bundle_format, is_as_documented) {
    MAKES(BUNDLE_RUN(own_target(), write_temporary("k.cu", "void k(nd::index<1>, auto) {}"), "k"));
    setenv("KEPT", BESIDE("format1.ndb"), 1);
    numpy(read_whole(BESIDE("reader.py"), NULL));
}
