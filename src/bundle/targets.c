#include "bundle/targets.h"

#include "core/error.h"

#include <ctype.h>

static const struct cpu {
    const char *name;
    ndi_target target;
} cpus[] = {{"x86-64", {NDI_X86_64, 16}},
            {"x86-64-v3", {NDI_X86_64, 32}},
            {"x86-64-v4", {NDI_X86_64, 64}},
            {"aarch64", {NDI_AARCH64, 16}}};

enum { CPUS = sizeof cpus / sizeof *cpus, MOST_GPUS = (NDI_MAX_TARGETS - CPUS) / 2 };

ndi_target_name ndi_name_target(ndi_target target) {
    ndi_target_name name;
    snprintf(name.text, sizeof name.text, "%s_%d",
             target.family == NDI_CUBIN ? "sm"
             : target.family == NDI_PTX ? "compute"
                                        : "cpu",
             target.level);
    for (int i = 0; i < CPUS; i++)
        if (ndi_same_target(cpus[i].target, target)) strcpy(name.text, cpus[i].name);
    return name;
}

static bool has(const ndi_targets *targets, ndi_target target) {
    for (int i = 0; i < targets->count; i++)
        if (ndi_same_target(targets->at[i], target)) return true;
    return false;
}

static void add(ndi_targets *targets, ndi_target target) {
    if (!has(targets, target)) targets->at[targets->count++] = target;
}

static nd_status add_named(ndi_targets *targets, const char *name) {
    bool is_cpu = false;
    for (int i = 0; i < CPUS; i++) {
        if (cpus[i].target.family != NDI_HOST_FAMILY ||
            (strcmp(name, "cpu") != 0 && strcmp(name, cpus[i].name) != 0))
            continue;
        add(targets, cpus[i].target);
        is_cpu = true;
    }
    if (is_cpu) return ND_OK;
    char *end = NULL;
    const long level =
        ndi_starts(name, "sm_") && isdigit((unsigned char)name[3]) ? strtol(name + 3, &end, 10) : 0;
    if (level < 10 || level > 999 || *end)
        return ndi_fail(
            ND_ERR_ARGUMENT, "\"%s\" is not a target (want cpu, or a GPU such as sm_90%s)", name,
            NDI_HOST_FAMILY == NDI_X86_64 ? "; or of cpu only x86-64, x86-64-v3 or x86-64-v4" : "");
    add(targets, (ndi_target){NDI_CUBIN, (int)level});
    int gpus = 0;
    for (int i = 0; i < targets->count; i++) gpus += targets->at[i].family == NDI_CUBIN;
    return gpus <= MOST_GPUS ? ND_OK
                             : ndi_fail(ND_ERR_ARGUMENT, "more than %d GPUs are named", MOST_GPUS);
}

static int place_of(const ndi_target *target) {
    return ndi_is_for_gpu(*target) ? 1000 + 2 * target->level + (target->family == NDI_PTX)
                                   : target->level;
}

static int compare(const void *a, const void *b) { return place_of(a) - place_of(b); }

/* Machine code serves the later chips of its major architecture. PTX fills each gap after that. */
static void add_ptx(ndi_targets *targets) {
    qsort(targets->at, (size_t)targets->count, sizeof *targets->at, compare);
    for (int i = 0, count = targets->count; i < count; i++) {
        const int level = targets->at[i].level;
        if (targets->at[i].family == NDI_CUBIN &&
            (i + 1 == count || targets->at[i + 1].level > (level / 10 + 1) * 10))
            add(targets, (ndi_target){NDI_PTX, level});
    }
    qsort(targets->at, (size_t)targets->count, sizeof *targets->at, compare);
}

nd_status ndi_add_targets(ndi_targets *targets, const char *list) {
    ndi_targets named = {0};
    for (int i = 0; i < targets->count; i++)
        if (targets->at[i].family != NDI_PTX) add(&named, targets->at[i]);
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        char name[64];
        size_t length = strcspn(at, ",");
        const char *end = at + length;
        while (length > 0 && at[length - 1] == ' ') length--;
        snprintf(name, sizeof name, "%.*s", (int)(length < sizeof name ? length : sizeof name), at);
        const nd_status status = add_named(&named, name);
        if (status) return status;
        at = end;
        if (!*at) break;
    }
    add_ptx(&named);
    *targets = named;
    return ND_OK;
}

void ndi_print_targets(const ndi_targets *targets, ndi_text *out) {
    bool has_all_cpus = true;
    for (int i = 0; i < CPUS; i++)
        has_all_cpus &= cpus[i].target.family != NDI_HOST_FAMILY || has(targets, cpus[i].target);
    const char *comma = has_all_cpus ? "," : "";
    ndi_print(out, "%s", has_all_cpus ? "cpu" : "");
    for (const ndi_target *each = targets->at; each < targets->at + targets->count; each++) {
        if (ndi_is_for_gpu(*each) ? each->family == NDI_PTX : has_all_cpus) continue;
        ndi_print(out, "%s%s", comma, ndi_name_target(*each).text);
        comma = ",";
    }
}
