#include "client/lib/environment.h"

#include <stdlib.h>
#include <string.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

/* An empty variable counts as unset. */
static char **pass(char **end, const char *name)
{
    char *value = getenv(name);
    if (value && *value)
        *end++ = value - strlen(name) - strlen("=");
    return end;
}

struct kiln_environment kiln_child_environment(const char *const *names, bool with_library_path)
{
    struct kiln_environment environment = { 0 };
    char **end = pass(pass(environment.variables, "ASAN_OPTIONS"), "UBSAN_OPTIONS");
    if (with_library_path)
        end = pass(end, LIBRARY_PATH);
    while (*names && end < environment.variables + KILN_MAX_PASSED_VARIABLES)
        end = pass(end, *names++);
    return environment;
}

bool kiln_has_library_path(void)
{
    const char *path = getenv(LIBRARY_PATH);
    return path && *path;
}
