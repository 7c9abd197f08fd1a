#include "client/cuda/kcc/toolkit.h"

#include "config.h"

#include <glib.h>

char *installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ?: ".");
    g_autofree char *path = g_build_filename(folder, KILN_PREFIX_FROM_BINDIR, relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

bool is_toolkit_include(const char *folder)
{
    g_autofree char *header = g_build_filename(folder, "cuda_runtime_api.h", NULL);
    g_autofree char *internal = g_build_filename(folder, "cuda_device_runtime_api.h", NULL);
    return g_file_test(header, G_FILE_TEST_EXISTS) && g_file_test(internal, G_FILE_TEST_EXISTS);
}

bool is_toolkit_library(const char *name)
{
    return g_regex_match_simple(
        "(^|(^|/|:)lib)(cuda|cudart|cudadevrt|culibos|cublas(Lt)?|cufftw?|curand|cusparse|cusolver|"
        "cudnn|nccl|npp[a-z]+|nvrtc|nvToolsExt|nvidia-ml)(_static)?(\\.a|\\.so[.0-9]*)?$",
        name, 0, 0);
}

void drop_toolkit_from_environment(void)
{
    static const char *const variables[] = { "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH" };
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        g_auto(GStrv) folders = g_strsplit(g_getenv(variables[i]) ?: "", ":", -1);
        g_autoptr(GString) kept = g_string_new("");
        for (char **folder = folders; *folder; folder++)
            if (!is_toolkit_include(*folder))
                g_string_append_printf(kept, ":%s", *folder);
        if (kept->len > 0)
            g_setenv(variables[i], kept->str + 1, true);
        else
            g_unsetenv(variables[i]);
    }
}
