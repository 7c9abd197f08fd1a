#include "client/cuda/kcc/chevrons.h"

#include "client/cuda/kcc/command.h"

/* The first group is what must stay as it is: comments, literals, numbers with separators, and the
 * name of a template's operator. */
#define TOKENS                                                                                     \
    "(//[^\\n]*|/\\*.*?\\*/|R\"(\\w*)\\(.*?\\)\\2\"|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|"               \
    "\\b\\d[\\w']*|'(?:[^'\\\\\\n]|\\\\.)*+'|operator\\s*(?:<<|>>))|"                              \
    "<<[ \\t]+<|<[ \\t]+<[ \\t]*<|>>[ \\t]+>(?=\\s*\\()|>[ \\t]+>[ \\t]*>(?=\\s*\\()"

/* Each keeps its length, so that messages keep their columns. */
static gboolean join_brackets(const GMatchInfo *match, GString *result, void *changed)
{
    g_autofree char *text = g_match_info_fetch(match, 0);
    if (g_match_info_get_match_count(match) > 1) {
        g_string_append(result, text);
        return false;
    }
    g_string_append_printf(result, "%*s", (int)strlen(text), *text == '<' ? "<<<" : ">>>");
    *(bool *)changed = true;
    return false;
}

static char *mended_text(const char *path)
{
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_autoptr(GRegex) tokens = g_regex_new(TOKENS, G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    bool changed = false;
    g_autofree char *mended =
        g_regex_replace_eval(tokens, text, -1, 0, 0, join_brackets, &changed, NULL);
    return changed ? g_steal_pointer(&mended) : NULL;
}

bool mend_chevrons(const char *messages, GHashTable *mended)
{
    guint before = g_hash_table_size(mended);
    FOR_EACH_MATCH (match, "^(.+?):\\d+:\\d+: (error|note): ", messages) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *path = g_canonicalize_filename(name, NULL);
        char *text = g_hash_table_contains(mended, path) ? NULL : mended_text(path);
        if (text)
            g_hash_table_insert(mended, g_steal_pointer(&path), text);
    }
    return g_hash_table_size(mended) > before;
}
