#include "client/cuda/kcc/macros.h"

/* These describe device code's own types, and must stay true. */
#define DEVICE_FACTS "^__(CUDA_ARCH__|LDBL_|SIZEOF_LONG_DOUBLE__|BITINT_|CHAR_UNSIGNED__)"

static GPtrArray *new_macros_command(const struct invocation *invocation, enum side side)
{
    GPtrArray *command = new_cuda_command(side);
    add_standard(command, invocation);
    if (side == SIDE_HOST)
        add_list(command, invocation->host_flags);
    add_words(command, "-dM", "-E", "/dev/null", NULL);
    return command;
}

/* From each name to the rest of its -D flag. */
static GHashTable *read_macros(const char *text)
{
    GHashTable *macros = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GRegex) facts = g_regex_new(DEVICE_FACTS, G_REGEX_RAW, 0, NULL);
    FOR_EACH_MATCH (match, "^#define ([^ (]+)(\\S*) ?(.*)$", text) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!g_regex_match(facts, name, 0, NULL))
            g_hash_table_insert(macros, g_steal_pointer(&name),
                                g_match_info_expand_references(match, "\\2=\\3", NULL));
    }
    return macros;
}

/* In the order of their names, since the flags are part of the cache's key. */
static void add_differences(GPtrArray *flags, GHashTable *macros, GHashTable *others, bool define)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(macros), (GCompareFunc)strcmp);
    for (GList *name = names; name; name = name->next) {
        const char *value = g_hash_table_lookup(macros, name->data);
        if (g_strcmp0(value, g_hash_table_lookup(others, name->data)) != 0)
            g_ptr_array_add(
                flags, g_strconcat(define ? "-D" : "-U", name->data, define ? value : NULL, NULL));
    }
}

bool adopt_host_macros(struct source *source)
{
    g_autoptr(GPtrArray) on_host = new_macros_command(source->build->invocation, SIDE_HOST);
    g_autoptr(GPtrArray) on_device = new_macros_command(source->build->invocation, SIDE_DEVICE);
    g_auto(GStrv) texts = outputs_of(source->build, (GPtrArray *[]){ on_host, on_device }, 2);
    if (!texts)
        return false;
    g_autoptr(GHashTable) host = read_macros(texts[0]), device = read_macros(texts[1]);
    add_differences(source->as_host, device, host, false);
    add_differences(source->as_host, host, device, true);
    return true;
}
