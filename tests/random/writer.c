#include "tests/random/writer.h"

unsigned below(struct writer *w, unsigned bound)
{
    return g_rand_int(w->random) % bound;
}

bool chance(struct writer *w, unsigned percent)
{
    return below(w, 100) < percent;
}

const char *text(struct writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *result = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(w->texts, result);
    return result;
}

const char *new_name(struct writer *w, const char *prefix)
{
    return text(w, "%s%u", prefix, w->names++);
}

void line(struct writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *content = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    w->indent -= content[0] == '}';
    g_string_append_printf(w->out, "%*s%s\n", 4 * w->indent, "", content);
    w->indent += g_str_has_suffix(content, "{");
}

bool next_piece_omitted(struct writer *w)
{
    GHashTable *omitted = w->kernel->recipe.omitted;
    unsigned piece = w->kernel->pieces++;
    return omitted && g_hash_table_contains(omitted, GUINT_TO_POINTER(piece));
}

/* An omitted piece is written and then erased, so that all the others stay as they were. */
bool write_piece(struct writer *w, bool (*write)(struct writer *w))
{
    size_t length = w->out->len, helpers_length = w->helpers->len;
    bool omitted = next_piece_omitted(w);
    bool written = write(w);
    if (omitted) {
        g_string_truncate(w->out, length);
        g_string_truncate(w->helpers, helpers_length);
    }
    return written;
}
