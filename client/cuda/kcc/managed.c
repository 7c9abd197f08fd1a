#include "client/cuda/kcc/managed.h"

/* Each variable comes as its alignment, which is a page or more, then its bytes, then its size. */
static char *add_gaps(const char *assembly)
{
    GString *padded = g_string_new("");
    g_auto(GStrv) lines = g_strsplit(assembly, "\n", -1);
    const char *alignment = "";
    bool managed = false;
    for (char **line = lines; *line; line++) {
        g_string_append_printf(padded, "%s\n", *line);
        if (g_str_has_prefix(*line, "\t.section\t") || g_str_equal(*line, "\t.text") ||
            g_str_equal(*line, "\t.data") || g_str_equal(*line, "\t.bss"))
            managed = g_str_has_prefix(*line, "\t.section\tkiln_managed,");
        else if (g_str_has_prefix(*line, "\t.p2align\t"))
            alignment = *line;
        else if (managed && g_str_has_prefix(*line, "\t.size\t"))
            g_string_append_printf(padded, "\t.byte 0\n%s\n", alignment);
    }
    return g_string_free(padded, false);
}

bool assemble_with_gaps(struct build *build, const char *path)
{
    g_autofree char *assembly = read_text(path);
    if (!assembly)
        return false;
    g_autofree char *padded = add_gaps(assembly);
    const char *copy = temporary(build, ".s");
    g_autoptr(GPtrArray) command = new_clang_command(false);
    add_words(command, "-c", copy, NULL);
    add_list(command, build->invocation->host_flags);
    add_words(command, "-g0", "-Wa,--no-warn", "-o", path, NULL);
    return write_text(copy, padded, -1) && status_of(build->invocation, command) == 0;
}
