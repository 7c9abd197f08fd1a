#include "client/cuda/kcc/cccl.h"

#include <glib.h>
#include <stdio.h>

/* In a checkout, each part has a folder of its own. */
bool is_cccl_file(const char *path)
{
    static const char *const landmarks[][2] = {
        { "/cub/", "version.cuh" },  { "/cuda/", "std/version" },
        { "/nv/", "target" },        { "/cuda/", "experimental/group.cuh" },
        { "/thrust/", "version.h" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(landmarks); i++)
        for (const char *at = path; (at = strstr(at, landmarks[i][0])); at++) {
            g_autofree char *landmark = g_strdup_printf("%.*s%s%s", (int)(at - path), path,
                                                        landmarks[i][0], landmarks[i][1]);
            if (g_file_test(landmark, G_FILE_TEST_EXISTS))
                return true;
        }
    return false;
}

void advise_on_cccl(const char *messages)
{
    if (g_regex_match_simple("'(cub|cuda|nv|thrust)/\\S*' file not found", messages, G_REGEX_RAW,
                             0))
        (void)fputs("kcc: note: that header is CCCL's. Install a release that has it with "
                    "`pip install nvidia-cuda-cccl` or `conda install -c conda-forge cccl`, or "
                    "name its folder in KILN_CCCL\n",
                    stderr);
}
