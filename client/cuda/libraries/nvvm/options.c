#include "client/cuda/libraries/nvvm/options.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* libnvvm's own, where no option says otherwise. */
enum { DEFAULT_ARCHITECTURE = 75 };

static bool matches(const char *option, const char *pattern)
{
    return fnmatch(pattern, option, FNM_EXTMATCH) == 0;
}

static bool read_option(const char *option, struct nvvm_options *options)
{
    bool is_on = matches(option, "*=1");
    if (matches(option, "-arch=compute_[1-9][0-9]?([0-9])?([af])"))
        options->architecture = strtoul(strchr(option, '_') + 1, NULL, 10);
    else if (matches(option, "-gen-lto"))
        options->makes_lto = true;
    else if (matches(option, "-ftz=[01]"))
        options->flushes = is_on;
    else if (matches(option, "-fma=[01]"))
        options->fuses = is_on;
    else /* Lines are always kept, code is always optimised, and arithmetic always exact. */
        return matches(option,
                       "-@(g|generate-line-info|opt=[03]|prec-@(div|sqrt)=[01]|maxreg=+([0-9])|"
                       "jump-table-density=+([0-9])|split-compile=+([0-9]))");
    return true;
}

const char *nvvm_read_options(const char *const *options, size_t count, struct nvvm_options *ret)
{
    *ret = (struct nvvm_options){ DEFAULT_ARCHITECTURE, .fuses = true };
    for (size_t i = 0; i < count; i++)
        if (!options[i] || !read_option(options[i], ret))
            return options[i] ?: "(null)";
    (void)snprintf(ret->architecture_word, sizeof ret->architecture_word, "-arch=sm_%u",
                   ret->architecture);
    ret->words[ret->word_count++] = ret->architecture_word;
    /* Also for LTO-IR, since Numba asks for both and the cache then answers. */
    ret->words[ret->word_count++] = "--list-ptx";
    if (ret->flushes)
        ret->words[ret->word_count++] = "--ftz=true";
    if (!ret->fuses)
        ret->words[ret->word_count++] = "--fmad=false";
    return NULL;
}
