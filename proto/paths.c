#include "proto/paths.h"

#include "proto/cleanup.h"

#include <libgen.h>
#include <stdio.h>

char *kiln_installed_path(const char *anchor, const char *to_prefix, const char *relative)
{
    KILN_AUTO_FREE char *file = realpath(anchor, NULL);
    char *path = NULL;
    if (!file || asprintf(&path, "%s/%s/%s", dirname(file), to_prefix, relative) < 0)
        return NULL;
    return path;
}
