#include "client/cuda/kcc/toolkit.h"

#include "client/cuda/kcc/command.h"
#include "client/cuda/sources.h"
#include "config.h"

char *installed_path(const char *relative)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ?: ".");
    g_autofree char *path = g_build_filename(folder, KILN_PREFIX_FROM_BINDIR, relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

/* Its name without "lib" and the suffixes, or NULL. */
static char *toolkit_library_named(const char *name)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "(?:^|(?:^|/"
        "|:)lib)(cuda|cudart|cudadevrt|culibos|cublas(Lt)?|cufftw?|curand|cusparse|cusolver|"
        "cudnn|nccl|npp[a-z]+|nvrtc|nvvm|nvJitLink|nvToolsExt|nvidia-ml)(_static(_nocallback)?)?("
        "\\.a|\\.so[.0-9]*"
        ")?$",
        0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, name, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool replace_toolkit_library(GPtrArray *link_flags, const char *name)
{
    g_autofree char *stem = toolkit_library_named(name);
    if (!stem)
        return false;
    g_autofree char *folder = installed_path(KILN_LIBDIR "/kiln/cuda/lib64");
    g_autofree char *path = g_strdup_printf("%s/lib%s.so", folder, stem);
    /* The runtime, which has the driver API too, is always linked. The run path is of the kind that
     * goes before LD_LIBRARY_PATH, where NVIDIA's library may be. */
    if (!g_str_has_prefix(stem, "cuda") && g_file_test(path, G_FILE_TEST_EXISTS))
        add_words(link_flags, path, "-Xlinker", "--disable-new-dtags", "-Xlinker", "-rpath",
                  "-Xlinker", folder, NULL);
    return true;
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
