#include "client/cuda/libraries/nvrtc/options.h"

#include "client/cuda/sources.h"
#include "config.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRUTH "@(true|false)"
#define ANY "?*"

struct option {
    const char *long_name, *short_name;
    const char *values; /* A pattern, or NULL for a switch. */
    void (*apply)(struct options *options, const struct option *option, const char *value);
    const char *flag;
};

#define HANDLER(name)                                                                              \
    static void name(struct options *options, __attribute__((unused)) const struct option *option, \
                     __attribute__((unused)) const char *value)

static bool is_on(const char *value)
{
    return strcmp(value, "false") != 0;
}

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

HANDLER(pass)
{
    words_add(&options->flags, "%s%s", option->flag, value);
}

HANDLER(add_include)
{
    if (is_toolkit_include(value))
        words_add(&options->toolkits, "%s", value);
    else
        pass(options, option, value);
}

HANDLER(set_architecture)
{
    options->architecture = architecture_named(value);
    options->is_for_real_gpu = *value == 's';
}

/* Kiln's headers need C++11, which has nearly all of its predecessor. */
HANDLER(set_standard)
{
    pass(options, option, strcmp(value, "c++03") == 0 ? "c++11" : value);
}

HANDLER(set_relocatable)
{
    options->is_relocatable = is_on(value);
}

HANDLER(set_whole)
{
    options->is_relocatable = false;
}

HANDLER(set_lto)
{
    options->is_for_lto = true;
}

HANDLER(set_device_default)
{
    options->is_device_default = true;
    pass(options, option, value);
}

HANDLER(set_move_forward)
{
    options->has_move_forward = is_on(value);
}

HANDLER(set_initializer_list)
{
    options->has_initializer_list = is_on(value);
}

HANDLER(refuse)
{
    words_add(&options->complaints, "Kiln does not support --%s", option->long_name);
}

static const struct option table[] = {
    { "gpu-architecture", "arch", "@(sm|compute)_@([3-9]|[1-9][0-9])[0-9]?([af])",
      set_architecture },
    { "device-c", "dc", NULL, set_relocatable },
    { "device-w", "dw", NULL, set_whole },
    { "relocatable-device-code", "rdc", TRUTH, set_relocatable },
    { "dlink-time-opt", "dlto", NULL, set_lto },
    { "optix-ir", "optix-ir", NULL, refuse },
    { "ftz", "ftz", TRUTH, pass, "--ftz=" },
    { "prec-div", "prec-div", TRUTH, pass, "--prec-div=" },
    { "fmad", "fmad", TRUTH, pass, "--fmad=" },
    { "use_fast_math", "use_fast_math", NULL, pass, "--use_fast_math" },
    { "define-macro", "D", ANY, pass, "-D" },
    { "undefine-macro", "U", ANY, pass, "-U" },
    { "include-path", "I", ANY, add_include, "-I" },
    { "pre-include", "include", ANY, pass, "-include" },
    { "no-source-include", "no-source-include", NULL, pass, "--no-source-include" },
    { "std", "std", "c++@(03|11|14|17|20|23)", set_standard, "-std=" },
    { "builtin-move-forward", "builtin-move-forward", TRUTH, set_move_forward },
    { "builtin-initializer-list", "builtin-initializer-list", TRUTH, set_initializer_list },
    { "disable-warnings", "w", NULL, pass, "-w" },
    { "device-as-default-execution-space", "default-device", NULL, set_device_default,
      "-D__KILN_DEFAULT_DEVICE" },
    { "device-int128", "device-int128", NULL, pass, "-D__CUDACC_RTC_INT128__" },
    { "minimal", "minimal", NULL, pass, "-D__CUDACC_RTC_MINIMAL__" },
    { "device-debug", "G", NULL, pass, "-D__CUDACC_DEBUG__" },
    { "extensible-whole-program", "ewp", NULL, pass, "-D__CUDACC_EWP__" },

    /* These tune a GPU's code, or NVIDIA's compiler and its messages. */
    { "generate-line-info", "lineinfo" },
    { "dopt", "dopt", "on" },
    { "Ofast-compile", "Ofc", "@(0|min|mid|max)" },
    { "ptxas-options", "Xptxas", ANY },
    { "maxrregcount", "maxrregcount", "+([0-9])" },
    { "prec-sqrt", "prec-sqrt", TRUTH },
    { "extra-device-vectorization", "extra-device-vectorization" },
    { "modify-stack-limit", "modify-stack-limit", TRUTH },
    { "gen-opt-lto", "gen-opt-lto" },
    { "jump-table-density", "jtd", ANY },
    { "device-stack-protector", "device-stack-protector", TRUTH },
    { "device-float128", "device-float128" },
    { "no-cache", "no-cache" },
    { "frandom-seed", "frandom-seed", ANY },
    { "restrict", "restrict" },
    { "pch", "pch" },
    { "create-pch", "create-pch", ANY },
    { "use-pch", "use-pch", ANY },
    { "pch-dir", "pch-dir", ANY },
    { "pch-verbose", "pch-verbose", TRUTH },
    { "pch-messages", "pch-messages", TRUTH },
    { "instantiate-templates-in-pch", "instantiate-templates-in-pch", TRUTH },
    { "optimization-info", "opt-info", ANY },
    { "display-error-number", "err-no" },
    { "no-display-error-number", "no-err-no" },
    { "diag-error", "diag-error", ANY },
    { "diag-suppress", "diag-suppress", ANY },
    { "diag-warn", "diag-warn", ANY },
    { "brief-diagnostics", "brief-diag", TRUTH },
    { "time", "time", ANY },
    { "split-compile", "split-compile", ANY },
    { "fdevice-syntax-only", "fdevice-syntax-only" },
    { "fdevice-time-trace", "fdevice-time-trace", ANY },
};

/* What follows the option's name in `word`, or NULL if that is another option. */
static const char *after_name(const char *word, const struct option *option)
{
    if (*word++ != '-')
        return NULL;
    bool is_long = *word == '-';
    const char *name = is_long ? option->long_name : option->short_name;
    if (strncmp(word + is_long, name, strlen(name)) != 0)
        return NULL;
    const char *rest = word + is_long + strlen(name);
    bool may_be_joined = option->values && strlen(name) == 1;
    return !*rest || may_be_joined || (option->values && strchr("= ", *rest)) ? rest : NULL;
}

/* `next` may be NULL. Gives how many of the two it has taken. */
static size_t parse_one(struct options *options, const char *word, const char *next)
{
    for (const struct option *option = table; option < *(&table + 1); option++) {
        const char *value = after_name(word, option);
        if (!value)
            continue;
        bool takes_next = option->values && !*value && next;
        value = takes_next ? next : value + strspn(value, "= ");
        if (option->values && !matches(option->values, value))
            words_add(&options->complaints, "--%s cannot have the value '%s'", option->long_name,
                      value);
        else if (option->apply)
            option->apply(options, option, value);
        return 1 + takes_next;
    }
    words_add(&options->complaints, "there is no option '%s'", word);
    return 1;
}

static void add_trimmed(struct words *words, const char *word)
{
    word += strspn(word, " \t\n");
    size_t length = strlen(word);
    while (length > 0 && isspace((unsigned char)word[length - 1]))
        length--;
    words_add(words, "%.*s", (int)length, word);
}

static void add_cccl(struct options *options)
{
    Dl_info own;
    char prefix[PATH_MAX] = "";
    if (dladdr(table, &own) && strrchr(own.dli_fname, '/'))
        (void)snprintf(prefix, sizeof prefix, "%.*s/../../../" KILN_PREFIX_FROM_LIBDIR,
                       (int)(strrchr(own.dli_fname, '/') - own.dli_fname), own.dli_fname);
    char *folder = find_cccl(prefix, options->toolkits.count ? options->toolkits.items[0] : NULL);
    if (folder)
        words_add(&options->flags, "-isystem%s", folder);
    free(folder);
}

static void add_environment(struct options *options)
{
    struct words *flags = &options->flags;
    words_add(flags, "--rtc");
    words_add(flags, "-arch=sm_%u", options->architecture);
    words_add(flags, "-D__CUDA_ARCH_LIST__=%u0", options->architecture);
    if (options->is_relocatable)
        words_add(flags, "-D__CUDACC_RDC__");
    if (options->has_move_forward)
        words_add(flags, "-D__NV_BUILTIN_MOVE_FORWARD");
    if (options->has_initializer_list)
        words_add(flags, "-D__NV_BUILTIN_INITIALIZER_LIST");
    for (const char *const *flag = lenient_flags; *flag; flag++)
        words_add(flags, "%s", *flag);
    add_cccl(options);
}

void options_parse(const char *const *given, size_t count, struct options *ret)
{
    *ret = (struct options){ .architecture = LOWEST_ARCHITECTURE,
                             .has_move_forward = true,
                             .has_initializer_list = true };
    struct words words = { 0 };
    for (size_t i = 0; i < count; i++)
        add_trimmed(&words, given[i]);
    for (size_t i = 0; i < words.count;)
        i += parse_one(ret, words.items[i], i + 1 < words.count ? words.items[i + 1] : NULL);
    add_environment(ret);
    ret->flags.lacks_memory |= words.lacks_memory || ret->complaints.lacks_memory;
    words_clear(&words);
}

void options_clear(struct options *options)
{
    words_clear(&options->flags);
    words_clear(&options->toolkits);
    words_clear(&options->complaints);
}
