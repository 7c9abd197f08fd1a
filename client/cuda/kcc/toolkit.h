/* Kiln's own files, and NVIDIA's, which a Makefile may name but no build may use. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A path under the prefix that kcc is installed in, for the caller to g_free(). */
char *installed_path(const char *relative);

/* Whether a library, by its name after -l or by its path, is one of the toolkit's. If so, adds
 * what links Kiln's own, where there is one. */
bool replace_toolkit_library(GPtrArray *link_flags, const char *name);

/* Takes the toolkit's folders out of the variables that compilers search. */
void drop_toolkit_from_environment(void);
