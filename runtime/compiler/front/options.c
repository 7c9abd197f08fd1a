/* Users' build options. Only those listed reach clang. */
#include "runtime/compiler/front/front.h"

#include <string.h>

/* SPIR-V also takes those of OpenCL C. */
enum {
    OPENCL = 1 << KILN__LANGUAGE__LANGUAGE_OPENCL,
    CUDA = 1 << KILN__LANGUAGE__LANGUAGE_CUDA,
    SPIRV = CUDA << 1
};

enum handling {
    PASS,
    IGNORE, /* It allows something that Kiln gains nothing from. */
    VALUE,  /* Joined to it, or in the next word. */
    STANDARD,
    ARCHITECTURE,
    RUN_TIME,
    NO_SOURCE_FOLDER,
};

static const struct rule {
    const char *pattern;
    unsigned languages;
    enum handling handling;
    const char *replacement[2];
} rules[] = {
    { "-D*", OPENCL | CUDA, VALUE },
    { "-U*", OPENCL | CUDA, VALUE },
    { "-include*", OPENCL | CUDA, VALUE },
    { "-I*", OPENCL | CUDA, VALUE },
    { "-isystem*", OPENCL | CUDA, VALUE },
    { "-iquote*", OPENCL | CUDA, VALUE },
    { "-idirafter*", OPENCL | CUDA, VALUE },
    { "-w", OPENCL | CUDA, PASS },
    { "-W?*", OPENCL | CUDA, PASS },
    { "-g", OPENCL | CUDA, IGNORE },
    { "-O?", OPENCL | CUDA, IGNORE },

    { "-cl-std=CL1.0", OPENCL, STANDARD },
    { "-cl-std=CL1.1", OPENCL, STANDARD },
    { "-cl-std=CL1.2", OPENCL, STANDARD },
    { "-cl-std=CL2.0", OPENCL, STANDARD },
    { "-cl-std=CL3.0", OPENCL, STANDARD },
    { "-cl-single-precision-constant", OPENCL, PASS },
    { "-cl-mad-enable", OPENCL, PASS },
    { "-cl-no-signed-zeros", OPENCL, IGNORE },
    { "-cl-unsafe-math-optimizations", OPENCL, PASS },
    /* Kernels that are built with these two still use INFINITY, which GPUs' compilers let pass. */
    { "-cl-finite-math-only", OPENCL, IGNORE },
    { "-cl-fast-relaxed-math",
      OPENCL,
      PASS,
      { "-cl-unsafe-math-optimizations", "-D__FAST_RELAXED_MATH__" } },
    { "-cl-uniform-work-group-size", OPENCL, PASS },
    { "-cl-fp32-correctly-rounded-divide-sqrt", OPENCL, IGNORE },
    { "-cl-denorms-are-zero", OPENCL, IGNORE },
    { "-cl-kernel-arg-info", OPENCL, IGNORE },
    { "-cl-no-subgroup-ifp", OPENCL, IGNORE },
    { "-cl-opt-disable", OPENCL, IGNORE },
    { "-cl-strict-aliasing", OPENCL, IGNORE },

    { KILN_CONSTANT_OPTION "?*", SPIRV, IGNORE }, /* For the translator. */

    { "-std=c++??", CUDA, STANDARD },
    { "-std=gnu++??", CUDA, STANDARD },
    { "-arch=sm_??*", CUDA, ARCHITECTURE },
    { "--use_fast_math", CUDA, PASS, { "-D__USE_FAST_MATH__" } },
    { "--prec-div=true", CUDA, PASS, { "-D__KILN_EXACT_DIVISION" } },
    { "--prec-div=false", CUDA, PASS, { "-U__KILN_EXACT_DIVISION" } },
    { "--ftz=false", CUDA, PASS, { "-D__KILN_KEEP_DENORMALS" } },
    { "--ftz=true", CUDA, PASS, { "-U__KILN_KEEP_DENORMALS" } },
    { "--rtc", CUDA, RUN_TIME },
    { "--no-source-include", CUDA, NO_SOURCE_FOLDER },
    { "--fmad=false", CUDA, PASS, { "-ffp-contract=off" } },
    { "--fmad=true", CUDA, IGNORE },
    { "--list-ptx", CUDA, IGNORE },              /* For NVVM IR. */
    { KILN_FILE_TAG_OPTION "?*", CUDA, IGNORE }, /* Not for clang. */
};

static const struct rule *rule_for(const char *word, unsigned languages)
{
    /* -Wl, and its kin are no warnings. */
    if (g_pattern_match_simple("-W?,*", word))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (rules[i].languages & languages && g_pattern_match_simple(rules[i].pattern, word))
            return &rules[i];
    return NULL;
}

static void add(struct kiln_options *options, const char *word)
{
    g_ptr_array_add(options->words, (char *)word);
}

/* clang's driver would read a word that starts with '@' as a file of options. */
static void add_with_value(struct kiln_options *options, const struct rule *rule, const char *value)
{
    int length = (int)strlen(rule->pattern) - 1;
    add(options, g_strdup_printf("%.*s%s", length, rule->pattern, value));
}

int kiln_translate_options(const Kiln__SourceTask *task, struct kiln_options *options,
                           struct kiln_failure *failure)
{
    for (size_t i = 0; i < task->n_options; i++) {
        const char *word = task->options[i];
        const struct rule *rule = rule_for(
            word, 1U << task->language | (task->form == KILN__FORM__FORM_SPIRV ? SPIRV : 0));
        if (!rule)
            return KILN_FAIL(failure, INVALID, "%s has no build option '%s'",
                             task->language == KILN__LANGUAGE__LANGUAGE_CUDA ? "CUDA" : "OpenCL C",
                             word);
        switch (rule->handling) {
        case PASS:
            add(options, rule->replacement[0] ? rule->replacement[0] : word);
            if (rule->replacement[1])
                add(options, rule->replacement[1]);
            break;
        case IGNORE:
            break;
        case STANDARD:
            options->standard = word;
            break;
        case RUN_TIME:
            options->is_run_time = true;
            break;
        case NO_SOURCE_FOLDER:
            options->skips_source_folder = true;
            break;
        case ARCHITECTURE:
            add(options, "-U__CUDA_ARCH__");
            add(options, g_strdup_printf("-D__CUDA_ARCH__=%lu0",
                                         strtoul(word + strlen("-arch=sm_"), NULL, 10)));
            break;
        case VALUE: {
            const char *value = word + strlen(rule->pattern) - 1;
            if (!*value && i + 1 < task->n_options)
                value = task->options[++i];
            if (!*value)
                return KILN_FAIL(failure, INVALID, "the build option '%s' needs a value", word);
            add_with_value(options, rule, value);
        }
        }
    }
    return 0;
}
