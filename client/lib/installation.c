#include "client/lib/installation.h"

#include "kiln.h"
#include "proto/paths.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

static char library_path[PATH_MAX];

/* The loader's name for the file may be relative to a folder that the program later leaves. */
__attribute__((constructor)) static void locate_library(void)
{
    Dl_info library;
    if (!dladdr(library_path, &library) || !realpath(library.dli_fname, library_path))
        library_path[0] = '\0';
}

char *kiln_installed_file(const char *relative)
{
    return kiln_installed_path(library_path, KILN_PREFIX_FROM_LIBDIR, relative);
}

const char *kiln_version(void)
{
    return KILN_VERSION;
}
