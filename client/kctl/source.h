/* The FILE that `run` and `build` take, and the compiler's options for it. */
#pragma once

#include "client/kctl/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(kiln_module, kiln_module_release)

#define COMPILER_OPTIONS_HELP                                                                      \
    "Compiler options:\n"                                                                          \
    "  -DNAME[=VALUE], -UNAME, -IFOLDER, -include FILE, -w, -Werror,\n"                            \
    "  OpenCL's -cl-..., and CUDA's -std=STANDARD, -arch=sm_NN, --use_fast_math, --fmad=false\n"

/* Copies `words` to `ret_rest`, but for the compiler's options, which go to `ret_options`. */
void split_compiler_options(char **words, char ***ret_rest, char ***ret_options);

/* These print what is wrong, and return an exit status. */
int source_open(const char *path, char **options, kiln_module **ret);
/* Without a name, the module must hold just one kernel. */
int source_find_kernel(const kiln_module *module, const char *name, size_t *ret_index);

/* Such as "scale(float* data, int n)". The caller frees it. */
char *signature_text(const kiln_signature *signature);
