/* nvcc takes a launch's brackets with a space inside, as in `kernel << <1, 1>> >()`, and editors
 * write them so. clang does not, and is given mended copies of the files that it stumbles on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Adds to `mended`, by absolute path, the text of each further file that `messages` names and that
 * has such brackets. False if there is none. */
bool mend_chevrons(const char *messages, GHashTable *mended);
