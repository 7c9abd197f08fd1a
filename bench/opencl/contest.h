/* Runs this program once for each of several OpenCL runtimes, and sets the times side by side. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `entrants` are NAME=VENDORS_FOLDER, and `command` measures the kernels in `names`.
 * Returns whether every result was right. */
bool hold_contest(char **entrants, char **command, const GPtrArray *names, int rounds);
