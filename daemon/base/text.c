#include "daemon/base/text.h"

#include <glib.h>
#include <stdbool.h>

static bool steers(gunichar c)
{
    bool reorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return g_unichar_iscntrl(c) || reorders;
}

static char *clean(const char *text, size_t max_bytes, bool keep_layout)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        bool valid = g_unichar_validate(c);
        size_t length = valid ? (size_t)(g_utf8_next_char(text) - text) : 1;
        if (out->len + length > max_bytes)
            break;
        if (valid && (!steers(c) || (keep_layout && (c == '\n' || c == '\t'))))
            g_string_append_len(out, text, length);
        else
            g_string_append_c(out, '?');
        text += length;
    }
    return g_string_free(out, false);
}

char *text_line(const char *text, size_t max_bytes)
{
    return clean(text, max_bytes, false);
}

char *text_lines(const char *text, size_t max_bytes)
{
    return clean(text, max_bytes, true);
}
