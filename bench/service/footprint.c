#include "bench/service/footprint.h"

#include <glib.h>
#include <glob.h>

static double number_after(const char *folder, const char *file, const char *label)
{
    g_autofree char *path = g_build_filename(folder, file, NULL), *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
}

static double cpu_ms(pid_t pid)
{
    clockid_t clock;
    struct timespec time = { 0 };
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

struct footprint footprint_of(const char *name)
{
    struct footprint sum = { 0 };
    glob_t found;
    if (glob("/proc/[0-9]*", 0, NULL, &found) != 0)
        return sum;
    for (char **folder = found.gl_pathv; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, "comm", NULL), *command = NULL;
        pid_t pid = g_ascii_strtoull(strrchr(*folder, '/') + 1, NULL, 10);
        if (pid == getpid() || !g_file_get_contents(path, &command, NULL, NULL) ||
            strcmp(g_strchomp(command), name) != 0)
            continue;
        sum.resident_mb += number_after(*folder, "status", "VmRSS:") * 1024 / 1e6;
        sum.proportional_mb += number_after(*folder, "smaps_rollup", "Pss:") * 1024 / 1e6;
        sum.cpu_ms += cpu_ms(pid);
    }
    globfree(&found);
    return sum;
}
