#include "client/kctl/cli.h"

#include "config.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

char *plain_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT)
            g_string_append_printf(plain, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(plain, character);
    }
    return g_string_free(plain, FALSE);
}

char *path_in_prefix(const char *relative)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *path =
        g_build_filename(self ?: "", "..", KILN_PREFIX_FROM_BINDIR, relative, NULL);
    return g_canonicalize_filename(path, NULL);
}

const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

int complain(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *plain = plain_text(message);
    fprintf(stderr, "kctl: %s\n", plain);
    return status;
}

int complain_of_kiln(void)
{
    const char *text = kiln_last_report()->text;
    fprintf(stderr, "%s%s", text, g_str_has_suffix(text, "\n") ? "" : "\n");
    return EXIT_FAILURE;
}

bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, format, arguments));
    va_end(arguments);
    return false;
}

bool parse_options(char ***words, const struct usage *usage, const GOptionEntry *entries)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->details);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_strict_posix(context, usage->options_first);

    g_autoptr(GError) error = NULL;
    if (g_option_context_parse_strv(context, words, &error))
        return true;
    complain(EXIT_USAGE, "%s; see '%s --help'", error->message, g_get_prgname());
    return false;
}

bool parse_only_options(char **words, const struct usage *usage, const GOptionEntry *entries)
{
    g_auto(GStrv) operands = g_strdupv(words);
    if (!parse_options(&operands, usage, entries))
        return false;
    if (operands[1])
        complain(EXIT_USAGE, "unexpected '%s'; see '%s --help'", operands[1], g_get_prgname());
    return !operands[1];
}

bool has_leading_zero(const char *numbers)
{
    return g_regex_match_simple("(^|,)\\s*[-+]?0[0-9]", numbers, G_REGEX_RAW, 0);
}

const char *number_advice(const char *text)
{
    if (g_regex_match_simple("^[-+]?[0-9]{1,3}([,._' ][0-9]{3})+$", text, G_REGEX_RAW, 0))
        return "; write a number without separators between its thousands";
    if (has_leading_zero(text))
        return "; a leading zero may mean octal, or a comma within a number, so leave it out";
    return "";
}

bool read_count(const char *text, uint64_t lowest, uint64_t *ret)
{
    return !has_leading_zero(text) &&
           g_ascii_string_to_unsigned(text, 10, lowest, UINT64_MAX, ret, NULL);
}

bool parse_count(const char *option, const char *text, uint64_t *ret)
{
    if (!text || read_count(text, 0, ret))
        return true;
    complain(EXIT_USAGE, "%s takes a whole number below 2^64, not '%s'%s", option, text,
             number_advice(text));
    return false;
}

bool parse_extents(const char *option, const char *text, struct extents *ret)
{
    if (!text)
        return true;
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    ret->count = g_strv_length(parts);
    bool valid = ret->count >= 1 && ret->count <= G_N_ELEMENTS(ret->sizes);
    for (uint32_t i = 0; valid && i < ret->count; i++)
        valid = read_count(g_strstrip(parts[i]), 0, &ret->sizes[i]);
    if (!valid)
        complain(EXIT_USAGE, "%s takes X[,Y[,Z]], whole numbers below 2^64, not '%s'%s", option,
                 text, number_advice(text));
    return valid;
}

bool parse_seconds(const char *option, const char *text, double *ret)
{
    if (!text)
        return true;
    char *end;
    *ret = g_ascii_strtod(text, &end);
    if (!*end && !has_leading_zero(text) && *ret > 0 && *ret <= 1e9)
        return true;
    complain(EXIT_USAGE, "%s takes a number of seconds above 0 and up to 1e9, not '%s'%s", option,
             text, number_advice(text));
    return false;
}

const char *engine_name(kiln_engine engine)
{
    return engine == KILN_ENGINE_SIMD ? "simd" : "fibers";
}

bool parse_engine(const char *text, kiln_engine *ret)
{
    if (!text)
        return true;
    *ret = g_str_equal(text, "simd") ? KILN_ENGINE_SIMD : KILN_ENGINE_FIBERS;
    if (g_str_equal(text, engine_name(*ret)))
        return true;
    complain(EXIT_USAGE, "--engine takes simd or fibers, not '%s'", text);
    return false;
}

bool check_output(const char *path)
{
    if (!path)
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    if (!*path)
        complain(EXIT_USAGE, "the name of an output file is empty");
    else if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        complain(EXIT_USAGE, "cannot write %s: there is no folder %s", path, folder);
    else if (g_file_test(path, G_FILE_TEST_IS_DIR))
        complain(EXIT_USAGE, "cannot write %s: it is a folder", path);
    else
        return true;
    return false;
}

static bool write_in_place(const char *path, const void *bytes, size_t count)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fwrite(bytes, 1, count, file) == count;
    return fclose(file) == 0 && written;
}

bool write_file(const char *path, const void *bytes, size_t count, GError **error)
{
    if (g_str_equal(path, "-"))
        return fwrite(bytes, 1, count, stdout) == count ||
               refuse(error, "cannot write to standard output: %s", g_strerror(errno));
    bool special =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    if (special)
        return write_in_place(path, bytes, count) ||
               refuse(error, "cannot write %s: %s", path, g_strerror(errno));

    return g_file_set_contents(path, bytes, (gssize)count, error);
}
