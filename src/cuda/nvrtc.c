/* Compiles a kernel with NVRTC. The library is loaded at first use: it takes tens of milliseconds,
 * which a program that only uses the CPU, or only moves data, should not pay. */
#include "cuda/nvrtc.h"

#include "core/error.h"
#include "core/includes.h"
#include "core/library.h"
#include "cuda/cuda.h"
#include "cuda/image.h"
#include "cuda/mirror.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <unistd.h>

// clang-format off
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(Version) X(GetErrorString) X(GetNumSupportedArchs) X(GetSupportedArchs) X(CreateProgram)     \
    X(CompileProgram) X(GetProgramLogSize) X(GetProgramLog) X(GetCUBINSize) X(GetCUBIN)            \
    X(GetPTXSize) X(GetPTX) X(DestroyProgram) X(AddNameExpression) X(GetLoweredName)
// clang-format on

enum { MAX_ARCHITECTURES = 128 };

static struct {
#define DECLARE(name) __typeof__(nvrtc##name) *(name);
    NVRTC_FUNCTIONS(DECLARE)
    int major, minor, architectures[MAX_ARCHITECTURES], architecture_count;
} nvrtc;

static ndi_library library;

static void prepare(void) {
    nvrtc.Version(&nvrtc.major, &nvrtc.minor);
    /* NVRTC opens its builtins by bare name, which finds them only if they are loaded already or
     * the loader knows their directory. */
    char name[64];
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", nvrtc.major, nvrtc.minor);
    if (!ndi_load_beside(library.found, name)) (void)dlerror();
    nvrtc.GetNumSupportedArchs(&nvrtc.architecture_count);
    if (nvrtc.architecture_count > MAX_ARCHITECTURES ||
        nvrtc.GetSupportedArchs(nvrtc.architectures))
        nvrtc.architecture_count = 0;
}

#define SYMBOL(name) {"nvrtc" #name, &nvrtc.name, false},
static ndi_library library = {.files =
                                  (const char *const[]){NDI_SONAME("nvrtc", NDI_CUDA_MAJOR), NULL},
                              .neighbour = &ndi_cuda_runtime,
                              .symbols = (const ndi_symbol[]){NVRTC_FUNCTIONS(SYMBOL){0}},
                              .prepare = prepare};

nd_status ndi_open_nvrtc(ndi_nvrtc_info *info) {
    if (!ndi_has_library(&library))
        return !library.is_settled ? ndi_out_of_memory()
                                   : ndi_fail(ND_ERR_COMPILE,
                                              "GPU kernels need NVRTC: %s (put the CUDA Toolkit's "
                                              "lib64 in LD_LIBRARY_PATH)",
                                              library.found);
    *info = (ndi_nvrtc_info){library.found, nvrtc.major, nvrtc.minor, nvrtc.architectures,
                             nvrtc.architecture_count};
    return ND_OK;
}

enum { TOOLKIT_DIRECTORIES = 2 };

static void list_directories(const ndi_gpu_build *job, ndi_strings *directories) {
    for (int i = 0; i < job->directories.count; i++)
        ndi_add_string(directories, "%s", job->directories.items[i]);
    ndi_add_string(directories, "%s/include", job->toolkit);
    ndi_add_string(directories, "%s/include/cccl", job->toolkit);
}

/* Unlike nvcc, NVRTC does not split a list of options for ptxas. */
static void add_flag(ndi_strings *options, const char *flag) {
    if (!ndi_flag_in(flag, " Xptxas ptxas-options ")) {
        ndi_add_string(options, "%s", flag);
        return;
    }
    for (const char *at = strchr(flag, '='); at; at = strchr(at + 1, ','))
        ndi_add_string(options, "-Xptxas=%.*s", (int)strcspn(at + 1, ","), at + 1);
}

static void list_options(const ndi_gpu_build *job, const char *mirror,
                         const ndi_strings *directories, ndi_strings *options) {
    const ndi_source *source = job->source;
    ndi_add_string(options, "-std=c++20");
    ndi_add_string(options, "-default-device");
    if (!source->warns) ndi_add_string(options, "-w");
    ndi_add_string(options, "-arch=%s_%s", job->target.is_ptx ? "compute" : "sm", job->target.name);
    if (source->fast_math) ndi_add_string(options, "-DND_FAST_MATH");
    if (!source->is_raw && !ndi_has_flag(job, " fmad use_fast_math "))
        ndi_add_string(options, "-fmad=false");
    for (int i = 0; i < job->flags.count; i++) add_flag(options, job->flags.items[i]);
    for (int i = 0; i < job->directories.count && *mirror; i++)
        ndi_add_string(options, "-I%s%s", mirror, directories->items[i]);
    for (int i = 0; i < directories->count; i++)
        ndi_add_string(options, "-I%s", directories->items[i]);
}

static void fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                  nvrtcResult (*get)(nvrtcProgram, char *), ndi_text *text) {
    ndi_text_free(text);
    if (get_size(program, &text->size) == NVRTC_SUCCESS) text->data = calloc(text->size + 1, 1);
    text->capacity = text->size + 1;
    text->failed = !text->data || get(program, text->data) != NVRTC_SUCCESS;
}

static nvrtcResult build(nvrtcProgram program, const ndi_gpu_build *job, const ndi_strings *options,
                         ndi_compiled *result) {
    const bool has_kernel = ndi_has_raw_kernel(job->source);
    const char *name = "";
    nvrtcResult error =
        has_kernel ? nvrtc.AddNameExpression(program, "nd_raw_kernel") : NVRTC_SUCCESS;
    if (!error)
        error = nvrtc.CompileProgram(program, options->count, (const char *const *)options->items);
    fetch(program, nvrtc.GetProgramLogSize, nvrtc.GetProgramLog, &result->log);
    if (!error && has_kernel) error = nvrtc.GetLoweredName(program, "nd_raw_kernel", &name);
    if (error) return error;
    const bool wants_ptx = ndi_wants_ptx(job);
    ndi_text ptx = {0}, cubin = {0};
    if (wants_ptx || job->source->is_raw) fetch(program, nvrtc.GetPTXSize, nvrtc.GetPTX, &ptx);
    if (!wants_ptx) fetch(program, nvrtc.GetCUBINSize, nvrtc.GetCUBIN, &cubin);
    result->image.failed = ptx.failed || cubin.failed;
    if (!result->image.failed)
        ndi_make_image(job->source, name, ptx.data, wants_ptx ? &ptx : &cubin, &result->image);
    ndi_text_free(&ptx);
    ndi_text_free(&cubin);
    return NVRTC_SUCCESS;
}

static nd_status run_nvrtc(const ndi_gpu_build *job, const char *mirror,
                           const ndi_strings *directories, ndi_compiled *result) {
    const ndi_source *source = job->source;
    int count = 0;
    while (source->headers[count].name) count++;
    const char **names = calloc(2 * (size_t)count + 1, sizeof *names);
    if (!names) return ndi_out_of_memory();
    const char **texts = names + count;
    for (int k = 0; k < count; k++) {
        names[k] = source->headers[k].name;
        texts[k] = source->headers[k].text;
    }
    char name[PATH_MAX]; /* In the empty directory, so that nothing is found beside it. */
    snprintf(name, sizeof name, "%s" NDI_NEST "/kernel.cu", job->scratch);
    ndi_strings options = {0};
    list_options(job, mirror, directories, &options);
    if (ndi_allows_line_info(job, &result->includes)) ndi_add_string(&options, "-lineinfo");
    nvrtcProgram program = NULL;
    nvrtcResult error =
        options.failed ? NVRTC_ERROR_OUT_OF_MEMORY
                       : nvrtc.CreateProgram(&program, source->text, name, count, texts, names);
    if (!error) {
        error = build(program, job, &options, result);
        nvrtc.DestroyProgram(&program);
    }
    ndi_strings_free(&options);
    free(names);
    if (error == NVRTC_ERROR_OUT_OF_MEMORY || result->log.failed || result->image.failed)
        return ndi_out_of_memory();
    if (error && result->log.size > 1) return ND_ERR_COMPILE;
    return error ? ndi_fail(ND_ERR_COMPILE, "%s", nvrtc.GetErrorString(error)) : ND_OK;
}

nd_status ndi_compile_with_nvrtc(const ndi_gpu_build *job, ndi_compiled *result) {
    char mirror[PATH_MAX];
    snprintf(mirror, sizeof mirror, "%s/mirror", job->scratch);
    ndi_strings directories = {0};
    list_directories(job, &directories);
    nd_status status = directories.failed ? ndi_out_of_memory() : ND_OK;
    if (!status) {
        ndi_trace_includes(
            job->source,
            &(ndi_search){.directories = &directories, .toolkits = TOOLKIT_DIRECTORIES},
            &result->includes);
        status = ndi_mirror_includes(&result->includes, mirror);
    }
    if (!status) status = run_nvrtc(job, mirror, &directories, result);
    ndi_strings_free(&directories);
    if (!result->log.data) return status;
    result->log.size = strlen(result->log.data);
    if (*mirror) ndi_erase(&result->log, mirror);
    return status;
}
