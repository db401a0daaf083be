/* Chooses a kernel's target and compiler: NVRTC, and nvcc for a raw source that needs more. */
#include "core/error.h"
#include "core/tokens.h"
#include "cuda/cuda.h"
#include "cuda/nvcc.h"
#include "cuda/nvrtc.h"
#include "cuda/toolkit.h"

#include <ctype.h>

static nd_status ask_capability(int ordinal, int *chip) {
    int major = 0, minor = 0;
    ndi_scope scope = {ordinal, .error = cudaDeviceGetAttribute(
                                    &major, cudaDevAttrComputeCapabilityMajor, ordinal)};
    if (!scope.error)
        scope.error = cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal);
    *chip = 10 * major + minor;
    return scope.error ? ndi_cuda_leave(&scope, "a query of its properties") : ND_OK;
}

/* Machine code for the chip if NVRTC knows it, and otherwise PTX. A `*chip` of 0 becomes that of
 * the device. */
static nd_status choose_target(int ordinal, int *chip, ndi_nvrtc_info *nvrtc, ndi_gpu_build *job) {
    nd_status status = ndi_open_nvrtc(nvrtc);
    if (!status && !*chip) status = ask_capability(ordinal, chip);
    if (status) return status;
    int best = 0;
    for (int i = 0; i < nvrtc->architecture_count; i++)
        if (nvrtc->architectures[i] <= *chip && nvrtc->architectures[i] > best)
            best = nvrtc->architectures[i];
    if (!best)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "sm_%d is too old for NVRTC %d.%d (%sset NDCUDA_DEVICE=cpu)", *chip,
                        nvrtc->major, nvrtc->minor,
                        nvrtc->major > 12 ? "build ndcuda with CUDA 12.8 or 12.9, or " : "");
    job->target.is_ptx = best != *chip;
    snprintf(job->target.name, sizeof job->target.name, "%d", best);
    ndi_find_toolkit(nvrtc->path, job->toolkit);
    return ND_OK;
}

nd_status ndi_cuda_name_compiler(int ordinal, const ndi_source *source, ndi_text *name,
                                 ndi_text *fingerprint) {
    ndi_gpu_build job = {0};
    ndi_nvrtc_info nvrtc;
    int chip = source && source->target ? source->target->level : 0;
    const nd_status status = choose_target(ordinal, &chip, &nvrtc, &job);
    if (status) return status;
    if (source && source->target && job.target.is_ptx)
        return ndi_fail(ND_ERR_UNSUPPORTED,
                        "NVRTC %d.%d does not know sm_%d (the code for sm_%s runs on later GPUs)",
                        nvrtc.major, nvrtc.minor, chip, job.target.name);
    ndi_print(name, "NVRTC %d.%d -arch=%s_%s", nvrtc.major, nvrtc.minor,
              job.target.is_ptx ? "compute" : "sm", job.target.name);
    /* The library's name has the patch level. */
    ndi_print(fingerprint, "%s\n%s\n", nvrtc.path, job.toolkit);
    if (!source || !source->is_raw) return ND_OK;
    char nvcc[PATH_MAX];
    struct stat info;
    if (ndi_find_tool(job.toolkit, "nvcc", nvcc, &info))
        ndi_print(fingerprint, "%s %lld %lld\n", nvcc, (long long)info.st_size,
                  (long long)info.st_mtim.tv_sec);
    static const char *const settings[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                           "CPATH", "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (ndi_setting(settings[i]))
            ndi_print(fingerprint, "%s=%s\n", settings[i], ndi_setting(settings[i]));
    return ND_OK;
}

static bool has_host_code(const char *text) {
    for (ndi_token token = ndi_first_token(text); token.kind; token = ndi_next_token(token))
        if (strncmp(token.text, "<<<", 3) == 0 ||
            (ndi_token_in(token, " main ") && *ndi_next_token(token).text == '(') ||
            (strncmp(token.text, "cuda", 4) == 0 && isupper((unsigned char)token.text[4])))
            return true;
    return false;
}

/* Whether the system's headers may have this name, which ends in a quote. */
static bool may_be_systems(const char *name) {
    static const char *const marks[] = {"_t\"", "_MAX", "_MIN",  "\"M_", "FLT_",  "DBL_",
                                        "_BIT", "_C\"", "\"FP_", "\"CU", "EXIT_", "\"PRI"};
    char quoted[64];
    const ndi_token word = ndi_first_token(name);
    snprintf(quoted, sizeof quoted, "\"%.*s\"", (int)word.length, name);
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(quoted, marks[i])) return true;
    return ndi_token_in(word, " uint ushort ulong u_char u_short u_int u_long FILE stdout stderr"
                              " fprintf sprintf snprintf puts putchar fflush fopen sscanf strlen"
                              " strcmp strcpy rand srand drand48 exit abort calloc atoi atof ");
}

typedef enum verdict { IS_MISTAKE, IS_UNCLEAR, NEEDS_NVCC } verdict;

/* Why NVRTC refused a source, going by its first error. */
static verdict judge(const char *text, const char *log) {
    if (strstr(log, "open source file") || strstr(log, "nvrtc: error")) return NEEDS_NVCC;
    const char *error = strstr(log, ": error");
    char cause[256];
    snprintf(cause, sizeof cause, "%.*s", error ? (int)strcspn(error, "\n") : 0,
             error ? error : "");
    if (strstr(cause, "static assertion failed with") &&
        (strstr(cause, "argument") || strstr(cause, "on the host")))
        return IS_MISTAKE;
    if (has_host_code(text)) return NEEDS_NVCC;
    const char *name = strstr(cause, "identifier \"");
    if (name) return may_be_systems(name + strlen("identifier \"")) ? IS_UNCLEAR : IS_MISTAKE;
    return strstr(cause, ": expected ") ? IS_MISTAKE : IS_UNCLEAR;
}

/* Where it is unclear why NVRTC failed, and nvcc fails too, NVRTC's log is kept. */
static nd_status try_nvcc(const ndi_gpu_build *job, ndi_compiled *result) {
    const verdict why = judge(job->source->text, result->log.data);
    char nvcc[PATH_MAX];
    struct stat info;
    if (why == IS_MISTAKE) return ND_ERR_COMPILE;
    if (!ndi_find_tool(job->toolkit, "nvcc", nvcc, &info)) {
        if (why == NEEDS_NVCC)
            ndi_print(&result->log,
                      "Host code, the system's headers and some flags need nvcc, which is not in "
                      "PATH or in %s/bin (install the CUDA Toolkit, and set CUDA_HOME).\n",
                      job->toolkit);
        return ND_ERR_COMPILE;
    }
    ndi_text first = result->log;
    result->log = (ndi_text){0};
    const nd_status status = ndi_compile_with_nvcc(job, nvcc, result);
    const bool keeps_first = status == ND_ERR_COMPILE && why == IS_UNCLEAR &&
                             !(result->log.size && strstr(result->log.data, "static assertion"));
    ndi_text_free(keeps_first ? &result->log : &first);
    if (keeps_first) result->log = first;
    return status;
}

static nd_status compile(const ndi_gpu_build *job, ndi_compiled *result) {
    ndi_text *log = &result->log;
    nd_status status = ndi_compile_with_nvrtc(job, result);
    if (status == ND_ERR_COMPILE && log->size && job->source->is_raw)
        status = try_nvcc(job, result);
    if (status == ND_ERR_COMPILE && log->size &&
        (strstr(log->data, "open source file") || strstr(log->data, "No such file")))
        ndi_print(
            log,
            "Headers are sought beside the kernel's file, in include_dirs and under CUDA_HOME.\n");
    /* What these read is not traced. */
    result->includes.is_partial |= ndi_has_flag(job, " include pre-include optf options-file ");
    return status;
}

nd_status ndi_cuda_compile(int ordinal, const ndi_source *source, const char *scratch,
                           ndi_compiled *result) {
    ndi_gpu_build job = {.source = source, .scratch = scratch};
    ndi_nvrtc_info nvrtc;
    int chip = source->target ? source->target->level : source->capability;
    nd_status status = choose_target(ordinal, &chip, &nvrtc, &job);
    if (!status) status = ndi_take_flags(&job, chip);
    job.target.is_ptx &= !source->disassembles;
    job.target.is_ptx |= source->target && source->target->family == NDI_PTX;
    if (!status) status = compile(&job, result);
    if (!status && source->disassembles) {
        ndi_text_free(&result->log);
        status = ndi_disassemble(job.toolkit, &result->image);
    }
    ndi_strings_free(&job.directories);
    ndi_strings_free(&job.flags);
    return status;
}
