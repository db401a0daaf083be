/* CUDA's less common names, for CPU kernels. C++ cannot declare a global function that gives way to
 * a user's variable, and `y0` is a fine name for one. So these are declared only once the compiler
 * has missed them, which also keeps them from slowing other compilations. */
#include "core/rare_math.h"
#include "cpu/cpu.h"

#include <ctype.h>

/* Each name of a group is one of its stems, then one of its endings. Spaces surround the words. */
static const struct group {
    const char *header, *stems, *endings;
} groups[] = {
    {"cpu_math", NDI_RARE_MATH, "  f "},
    {"cpu_math", " umin umax llmin llmax ullmin ullmax ", "  "},
    {"cpu_intrinsics",
     " __fadd __fsub __fmul __fdiv __frcp __fsqrt __fmaf __fmaf_ieee __dadd __dsub __dmul __ddiv "
     "__drcp __dsqrt __fma __float2int __float2uint __float2ll __float2ull __double2int "
     "__double2uint __double2ll __double2ull __double2float __int2float __uint2float __ll2float "
     "__ull2float __ll2double __ull2double ",
     " _rn _rz _ru _rd "},
    {"cpu_intrinsics",
     " __sinf __cosf __tanf __tanhf __sincosf __expf __exp10f __logf __log2f __log10f __powf "
     "__fdividef __saturatef __frsqrt_rn __int2double_rn __uint2double_rn __float_as_int "
     "__float_as_uint __int_as_float __uint_as_float __double_as_longlong __longlong_as_double "
     "__double2hiint __double2loint __hiloint2double __popc __popcll __clz __clzll __ffs __ffsll "
     "__brev __brevll __byte_perm __funnelshift_l __funnelshift_lc __funnelshift_r "
     "__funnelshift_rc __mulhi __umulhi __mul64hi __umul64hi __mul24 __umul24 __hadd __rhadd "
     "__uhadd __urhadd __sad __usad ",
     "  "},
    {"assert", " assert ", "  "}};

enum { MAX_NAME = 24 };

static bool has_word(const char *list, const char *word, int length) {
    char spaced[MAX_NAME + 3];
    snprintf(spaced, sizeof spaced, " %.*s ", length, word);
    return strstr(list, spaced);
}

static const char *header_of(const char *name, int length) {
    for (size_t i = 0; i < sizeof groups / sizeof *groups && length <= MAX_NAME; i++)
        for (int stem = length; stem > 0; stem--)
            if (has_word(groups[i].stems, name, stem) &&
                has_word(groups[i].endings, name + stem, length - stem))
                return groups[i].header;
    return NULL;
}

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

bool ndi_cpu_offer_name(const char *name, ndi_text *declarations) {
    int length = 0;
    while (is_in_name(name[length])) length++;
    const char *header = header_of(name, length);
    if (!header) return false;
    char lines[128];
    if (strcmp(header, "assert") == 0)
        snprintf(lines, sizeof lines, "#include \"ndk/dialect/assert.cuh\"\n");
    else
        snprintf(lines, sizeof lines, "#include \"ndk/dialect/%s.cuh\"\nusing nd::offered::%.*s;\n",
                 header, length, name);
    if (declarations->data && strstr(declarations->data, lines)) return false;
    ndi_print(declarations, "%s", lines);
    return !declarations->failed;
}

bool ndi_cpu_offer_names(const char *log, ndi_text *declarations) {
    /* What g++ and clang++ say just after a name that they miss, or just before it. */
    static const char *const after[] = {" was not declared", " has not been declared"};
    static const char *const before[] = {"there are no arguments to ", "undeclared identifier ",
                                         "no matching function for call to ", "call to function ",
                                         "no member named "};
    bool added = false;
    for (size_t i = 0; i < sizeof after / sizeof *after; i++) {
        for (const char *at = strstr(log, after[i]); at; at = strstr(at + 1, after[i])) {
            const char *name = at;
            while (name > log && !is_in_name(name[-1])) name--;
            while (name > log && is_in_name(name[-1])) name--;
            added |= ndi_cpu_offer_name(name, declarations);
        }
    }
    for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
        for (const char *at = strstr(log, before[i]); at; at = strstr(at + 1, before[i])) {
            const char *name = at + strlen(before[i]);
            while (*name && !is_in_name(*name)) name++;
            added |= ndi_cpu_offer_name(name, declarations);
        }
    }
    return added;
}
