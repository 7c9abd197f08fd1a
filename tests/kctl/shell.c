#include "tests/kctl/shell.h"

static struct run_result run_line(const char *line)
{
    g_autofree char *script = g_strconcat("cd \"$1\" && PATH=$2:$PATH || exit\n", line, NULL);
    return run_program(
        (const char *[]){ "sh", "-c", script, "sh", fixture.folder, installed_path("bin"), NULL });
}

struct run_result shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_line(line);
}

const char *output_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct run_result result = run_line(line);
    cr_assert_eq(result.status, 0, "%s gave status %d:\n%s%s", line, result.status, result.out,
                 result.err);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", result.out, 0, 0);
    g_autofree char *joined = g_strjoinv(" ", words);
    return g_intern_string(g_strstrip(joined));
}

void expect_failure_with(struct run_result result, int status, const char *const *texts)
{
    cr_expect_eq(result.status, status, "the status is %d, with:\n%s", result.status, result.err);
    for (; *texts; texts++)
        expect_holds(result.err, *texts);
}

void save_text(const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(fixture.folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    cr_assert(g_mkdir_with_parents(folder, 0700) == 0 && g_file_set_contents(path, text, -1, NULL));
}

void run_numpy(const char *script)
{
    g_autofree char *whole = g_strconcat("import numpy as np\n", script, NULL);
    save_text("script.py", whole);
    output_of("OPENBLAS_NUM_THREADS=1 /usr/bin/python3 -W ignore script.py");
}
