/* The files on which a module depends, for the cache and for the checker. */
#include "runtime/compiler/front/front.h"
#include "runtime/compiler/location.h"
#include "runtime/compiler/tool.h"

#include <string.h>

/* Takes the next word off a rule for make, undoing clang's escapes. */
static char *next_word(const char **cursor)
{
    const char *at = *cursor;
    while (*at == ' ' || *at == '\n' || g_str_has_prefix(at, "\\\n"))
        at++;
    if (!*at)
        return NULL;
    GString *word = g_string_new(NULL);
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        if (g_str_has_prefix(at, "\\ ") || g_str_has_prefix(at, "\\#") ||
            g_str_has_prefix(at, "$$"))
            at++;
        g_string_append_c(word, *at);
    }
    *cursor = at;
    return g_string_free(word, false);
}

static void note(struct kiln_build *build, GHashTable *seen, char *path, bool was_read)
{
    if (g_hash_table_contains(seen, path))
        return;
    g_hash_table_add(seen, path);
    Kiln__Dependency *dependency = KILN_NEW(Kiln__Dependency, KILN__DEPENDENCY__INIT);
    dependency->path = path;
    dependency->was_read = was_read;
    g_ptr_array_add(build->dependencies, dependency);
}

/* What follows `folder` in `path`, or NULL. clang drops a leading "./" from the paths in a rule. */
static const char *name_within(const char *path, const char *folder)
{
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    const char *start = prefix;
    while (g_str_has_prefix(start, "./"))
        start += 2;
    if (!*start && g_path_is_absolute(path))
        return NULL;
    return g_str_has_prefix(path, start) ? path + strlen(start) : NULL;
}

/* A header would be hidden by a new one of its name in another of the user's folders. */
static void note_rivals(struct kiln_build *build, GHashTable *seen, const char *path,
                        const GPtrArray *folders)
{
    for (unsigned home = 0; home < folders->len; home++) {
        const char *name = name_within(path, folders->pdata[home]);
        for (unsigned other = 0; name && other < folders->len; other++)
            if (other != home)
                note(build, seen, g_build_filename(folders->pdata[other], name, NULL), false);
    }
}

void kiln_note_dependencies(struct kiln_build *build, const char *rule, const GPtrArray *folders)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_free(next_word(&rule)); /* The target. */
    for (char *path; (path = next_word(&rule));)
        if (!g_str_has_prefix(path, KILN_TEXT_FOLDER) && !g_str_has_prefix(path, "/proc/self/fd/"))
            note(build, seen, path, true);
    for (unsigned i = 0, count = build->dependencies->len; i < count; i++) {
        const Kiln__Dependency *dependency = build->dependencies->pdata[i];
        note_rivals(build, seen, dependency->path, folders);
    }
}

static void keep(Kiln__Module *message, const char *name, const void *text, size_t size)
{
    Kiln__SourceText *source = KILN_NEW(Kiln__SourceText, KILN__SOURCE_TEXT__INIT);
    source->name = (char *)name;
    source->text = (ProtobufCBinaryData){ size, (uint8_t *)text };
    message->sources[message->n_sources++] = source;
}

void kiln_keep_sources(const struct kiln_build *build, const Kiln__SourceJob *job,
                       Kiln__Module *message)
{
    message->sources = g_new(Kiln__SourceText *, 1 + job->n_headers + build->dependencies->len);
    if (job->has_text)
        keep(message, *job->path ? job->path : KILN_NAMELESS_SOURCE, job->text.data, job->text.len);
    for (size_t i = 0; i < job->n_headers; i++)
        message->sources[message->n_sources++] = job->headers[i];

    g_autofree char *own_headers = kiln_data_path("include");
    for (unsigned i = 0; i < build->dependencies->len; i++) {
        const Kiln__Dependency *file = build->dependencies->pdata[i];
        GBytes *text;
        if (file->was_read && !kiln_is_library_file(file->path) &&
            !g_str_has_prefix(file->path, own_headers) &&
            !kiln_read_file(file->path, &text, &(struct kiln_failure){ 0 }))
            keep(message, file->path, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    }
}
