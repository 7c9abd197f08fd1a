#include "client/cuda/kcc/bodies.h"

#include "client/cuda/kcc/command.h"

#define DIRECTIVE "^\\h*#(?:\\\\\\r?\\n|\\N)*"
#define COMMENT "//\\N*|/\\*(?s:.*?)\\*/"
#define LITERAL                                                                                    \
    "R\"(\\w*)\\((?s:.*?)\\)\\1\"|\"(?:[^\"\\\\\\n]++|\\\\(?s:.))*+\"|\\b\\d[\\w']*|"              \
    "'(?:[^'\\\\\\n]|\\\\.)*+'"

/* In clang's messages. */
#define PLACE "^(?:\\e\\[\\d*m)*(.+?):(\\d+):(\\d+): "
#define NO_RETURN "does not return a value\\N*-Wreturn-type]"

/* Only a device function may call it, so a body that was taken for one in error does not build. */
#define NEW_BODY_CALLS "__kiln_emptied_body"
#define NEW_BODY NEW_BODY_CALLS "();"

/* Keeps the ends of lines. */
static void blank(char *text, const GMatchInfo *match)
{
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    for (char *at = text + start; at < text + end; at++)
        *at = *at == '\n' ? '\n' : ' ';
}

/* A copy with the same offsets, and without comments, literals and directives. */
static char *code_of(const char *text)
{
    char *code = g_strdup(text);
    FOR_EACH_MATCH (match, DIRECTIVE "|" COMMENT "|" LITERAL, text)
        blank(code, match);
    return code;
}

struct function {
    size_t qualifier, open, close;
    bool is_needed; /* Host code may ask for its constant value, or for its deduced result. */
};

static bool matches(const char *pattern, const char *head)
{
    return g_regex_match_simple(pattern, head, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

/* Libraries have macros for the qualifiers. A lambda's body decides its captures, and must stay. */
static bool opens_device_function(const char *code, size_t brace, struct function *ret)
{
    size_t start = brace;
    while (start > 0 && !strchr(";{}", code[start - 1]))
        start--;
    g_autofree char *head = g_strndup(code + start, brace - start);
    g_autoptr(GMatchInfo) match = first_match(
        "(?s)(__device__|__global__|\\b[A-Z_]*(DEVICE|GLOBAL|KERNEL)[A-Z_]*\\s).*\\w.*\\)", head);
    int qualifier;
    if (!g_match_info_matches(match) || !g_match_info_fetch_pos(match, 0, &qualifier, NULL) ||
        matches("__host__|HOST|(?<!\\])\\]\\s*(__device__|[A-Z_]+\\b)", head))
        return false;
    *ret = (struct function){ start + qualifier, brace,
                              .is_needed = matches("constexpr|^[^(]*\\bauto\\b(?!.*->)", head) };
    return true;
}

/* The outermost device function around `offset`. */
static bool find_function(const char *code, size_t offset, struct function *ret)
{
    int depth = 0, body_depth = -1;
    bool found = false;
    for (size_t i = 0; code[i]; i++) {
        if (code[i] == '{' && body_depth < 0 && i < offset && opens_device_function(code, i, ret))
            body_depth = depth;
        depth += (code[i] == '{') - (code[i] == '}');
        if (code[i] == '}' && depth == body_depth) {
            body_depth = -1;
            found = i >= offset;
            ret->close = i;
        }
    }
    /* Branches of an #if may each open a brace. */
    return found && depth == 0;
}

/* In a function for both sides, clang reports what a side lacks only if that side uses it. */
static char *for_both_sides(const char *text, size_t qualifier)
{
    return g_strdup_printf("%.*s__host__ %s", (int)qualifier, text, text + qualifier);
}

/* Conditions and definitions of macros stay, since the text after the body may depend on them. */
static char *without_body(const char *text, size_t open, size_t close)
{
    g_autofree char *body = g_strndup(text + open + 1, close - open - 1);
    g_autofree char *kept = g_strdup(body);
    g_autofree char *code = code_of(body);
    if (g_str_equal(g_strstrip(code), NEW_BODY))
        return NULL;
    FOR_EACH_MATCH (match,
                    "(?=\\h*#\\h*(?:if|el|endif|define|undef))" DIRECTIVE "(*SKIP)(*FAIL)|" COMMENT
                    "|\\S",
                    body)
        blank(kept, match);
    return g_strdup_printf("%.*s%s" NEW_BODY "%s", (int)open + 1, text, kept, text + close);
}

/* The new text of a file, in whose `function` a message points at `offset`; or NULL. */
typedef char *body_change(const char *text, size_t offset, const struct function *function);

static char *dropped(const char *text, size_t offset, const struct function *function)
{
    (void)offset;
    return function->is_needed ? for_both_sides(text, function->qualifier)
                               : without_body(text, function->open, function->close);
}

static char *closed(const char *text, size_t offset, const struct function *function)
{
    (void)function;
    if (text[offset] != '}')
        return NULL;
    return g_strdup_printf("%.*s__builtin_unreachable();%s", (int)offset, text, text + offset);
}

/* `place` is a match of PLACE. */
static bool change_body_at(const GMatchInfo *place, body_change *change, GHashTable *mended)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(place);
    g_autofree char *path = realpath(parts[1], NULL);
    if (!path)
        return false;
    g_autofree char *text = g_strdup(g_hash_table_lookup(mended, path));
    if (!text && (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
                  !g_file_get_contents(path, &text, NULL, NULL)))
        return false;
    size_t offset = 0;
    for (size_t line = strtoul(parts[2], NULL, 10); line > 1 && text[offset]; offset++)
        line -= text[offset] == '\n';
    offset += strtoul(parts[3], NULL, 10) - 1;
    g_autofree char *code = code_of(text);
    struct function function = { 0 };
    char *changed = find_function(code, offset, &function) ? change(text, offset, &function) : NULL;
    if (changed)
        g_hash_table_insert(mended, g_steal_pointer(&path), changed);
    return changed;
}

bool drop_device_bodies(const char *messages, GHashTable *mended)
{
    bool changed = false;
    FOR_EACH_MATCH (match, PLACE "\\S*(?:error|note): ", messages)
        changed |= change_body_at(match, dropped, mended);
    return changed;
}

/* The two sides may name a file's folder differently. */
static bool has_message_on_line(const char *messages, const GMatchInfo *place)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(place);
    g_autofree char *name = g_path_get_basename(parts[1]);
    g_autofree char *start = g_strdup_printf("%s:%s:", name, parts[2]);
    return strstr(messages, start);
}

bool close_device_bodies(const char *messages, const char *device_messages, GHashTable *mended)
{
    bool changed = false;
    FOR_EACH_MATCH (match, PLACE "\\N*" NO_RETURN, messages)
        if (!has_message_on_line(device_messages, match))
            changed |= change_body_at(match, closed, mended);
    return changed;
}

bool misses_a_body(const char *messages)
{
    return strstr(messages, "'" NEW_BODY_CALLS "'");
}
