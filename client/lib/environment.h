/* The environment of the programs that the library starts. */
#pragma once

#include <stdbool.h>

enum { KILN_MAX_PASSED_VARIABLES = 12 };

struct kiln_environment {
    char *variables[KILN_MAX_PASSED_VARIABLES + 1];
};

/* The program's variables that are in `names`, which ends with NULL, and the sanitizers' options.
 *
 * LD_LIBRARY_PATH is the program's own business: a conda environment's has another LLVM and another
 * GLib. So callers go without it first, and ask for it only if their child could not be loaded. */
struct kiln_environment kiln_child_environment(const char *const *names, bool with_library_path);

bool kiln_has_library_path(void);
