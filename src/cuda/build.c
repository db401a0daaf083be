#include "cuda/build.h"

#include "core/error.h"
#include "core/tokens.h"

/* These are about host code or linking, are always in effect, or are in the source's text. */
static const char idle[] =
    " D U O0 O1 O2 O3 O optimize g debug m64 machine c compile Xcompiler compiler-options Xlinker"
    " linker-options cudart library library-path rdc relocatable-device-code t threads x"
    " generate-line-info expt-relaxed-constexpr extended-lambda expt-extended-lambda"
    " Wno-deprecated-gpu-targets forward-unknown-to-host-compiler ";

/* These would have a compiler make something else, or put it elsewhere. */
static const char refused[] = " o output-file odir output-directory keep-dir run E preprocess ptx"
                              " cubin fatbin dlto dlink-time-opt dc device-c dryrun ";

bool ndi_flag_in(const char *flag, const char *names) {
    const char *name = flag + strspn(flag, "-");
    return ndi_token_in((ndi_token){.text = name, .length = strcspn(name, "=")}, names);
}

bool ndi_has_flag(const ndi_gpu_build *job, const char *names) {
    for (int i = 0; i < job->flags.count; i++)
        if (ndi_flag_in(job->flags.items[i], names)) return true;
    return false;
}

static const char *value_of(const char *flag) {
    const char *equals = strchr(flag, '=');
    return equals ? equals + 1 : "";
}

/* ndcuda's own headers need C++20, which takes programs of the earlier standards too. */
static bool is_idle(const char *flag) {
    return ndi_flag_in(flag, idle) || flag[1] == 'l' || flag[1] == 'L' ||
           (ndi_flag_in(flag, " std ") &&
            ndi_flag_in(value_of(flag), " c++03 c++11 c++14 c++17 c++20 "));
}

typedef struct choice {
    const char *flag; /* The last that names an architecture, or NULL. */
    long best;        /* The newest of those that the chip can run, or 0. */
    char suffix[2];
} choice;

static void consider(const char *flag, int chip, choice *chosen) {
    if (ndi_flag_in(value_of(flag), " native all all-major ")) return;
    const char *underscore = strchr(flag, '_');
    char *end = NULL;
    const long number = underscore ? strtol(underscore + 1, &end, 10) : 0;
    chosen->flag = flag;
    if (number <= 0 || number > chip || number < chosen->best || (*end == 'a' && number != chip))
        return;
    chosen->best = number;
    *chosen->suffix = (char)(*end == 'a' || *end == 'f' ? *end : '\0');
}

nd_status ndi_take_flags(ndi_gpu_build *job, int chip) {
    const ndi_source *source = job->source;
    choice chosen = {0};
    for (int i = 0; i < source->include_dirs->count; i++)
        ndi_add_string(&job->directories, "%s", source->include_dirs->items[i]);
    for (int i = 0; i < source->gpu_flags->count; i++) {
        const char *flag = source->gpu_flags->items[i];
        if (*flag != '-' || ndi_flag_in(flag, refused))
            return ndi_fail(ND_ERR_COMPILE,
                            "\"%s\" cannot be among the GPU flags (want an option for the code of "
                            "one file, such as --maxrregcount=64)",
                            flag);
        if (ndi_flag_in(flag, " arch gpu-architecture gencode generate-code code gpu-code "))
            consider(flag, chip, &chosen);
        else if (ndi_flag_in(flag, " I include-path isystem system-include "))
            ndi_add_string(&job->directories, "%s", value_of(flag));
        else if (!is_idle(flag))
            ndi_add_string(&job->flags, "%s", flag);
    }
    if (source->fast_math && !ndi_has_flag(job, " use_fast_math "))
        ndi_add_string(&job->flags, "-use_fast_math");
    if (chosen.flag && !chosen.best)
        return ndi_fail(ND_ERR_COMPILE, "the GPU flag %s names no architecture that sm_%d can run",
                        chosen.flag, chip);
    if (chosen.flag) {
        snprintf(job->target.name, sizeof job->target.name, "%ld%s", chosen.best, chosen.suffix);
        job->target.is_ptx = chosen.best != chip;
    }
    return job->directories.failed || job->flags.failed ? ndi_out_of_memory() : ND_OK;
}

static bool is_plain(const char *path) {
    while (*path >= ' ' && *path <= '~' && *path != '"' && *path != '\\') path++;
    return !*path;
}

bool ndi_allows_line_info(const ndi_gpu_build *job, const ndi_depends *includes) {
    bool plain = is_plain(job->source->path) && is_plain(job->scratch) && !includes->is_partial;
    ndi_dependency record;
    size_t at = 0;
    for (const char *path; (path = ndi_next_dependency(&includes->records, &at, &record));)
        plain &= record.presence != NDI_FILE || is_plain(path);
    return plain && !job->source->target && !ndi_has_flag(job, " G device-debug ");
}
