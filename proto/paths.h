/* Where the parts of an installed Kiln find each other. */
#pragma once

#include "config.h"

/* A digest of the sources: it names the per-user socket and keys the compile cache. */
extern const char kiln_build_id[];

/* The path of `relative` in the prefix that holds the file `anchor`, such as "/proc/self/exe".
 * `to_prefix` is the KILN_PREFIX_FROM_ macro of the anchor's folder. The caller frees the result;
 * NULL sets errno. */
char *kiln_installed_path(const char *anchor, const char *to_prefix, const char *relative);
