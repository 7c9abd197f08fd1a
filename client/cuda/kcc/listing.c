#include "client/cuda/kcc/listing.h"

#include "client/cuda/kcc/command.h"

#include <stdio.h>

#define SYMBOL "@(\"[^\"]+\"|[\\w$.]+)"

static struct node node_at(const struct listing *listing, const char *reference)
{
    if (*reference != '!')
        return (struct node){ listing };
    void *number = GSIZE_TO_POINTER(strtoul(reference + 1, NULL, 10));
    return (struct node){ listing, g_hash_table_lookup(listing->nodes, number) };
}

/* Inside a string, a quote is an escape. */
static const char *end_of_value(const char *at)
{
    return *at == '"' ? strchrnul(at + 1, '"') : at + strcspn(at, ",)");
}

const char *node_text(struct node node, const char *field)
{
    size_t length = strlen(field);
    for (const char *at = node.text; at && *at; at = strpbrk(end_of_value(at), ",")) {
        at += strspn(at, ", ");
        bool found = strncmp(at, field, length) == 0 && at[length] == ':';
        at += strcspn(at, ":");
        at += strspn(at, ": ");
        const char *start = at + (*at == '"');
        if (found)
            return g_string_chunk_insert_len(node.listing->strings, start,
                                             end_of_value(at) - start);
    }
    return "";
}

guint64 node_number(struct node node, const char *field)
{
    return g_ascii_strtoull(node_text(node, field), NULL, 10);
}

struct node node_follow(struct node node, const char *field)
{
    return node_at(node.listing, node_text(node, field));
}

GArray *node_items(struct node list)
{
    GArray *items = g_array_new(false, false, sizeof(struct node));
    for (const char *at = list.text; at && *at && *at != '}'; at += strcspn(at, ",")) {
        at += strspn(at, ", ");
        struct node item = node_at(list.listing, at);
        g_array_append_val(items, item);
    }
    return items;
}

/* Without its quotes, and with the bytes that its escapes stand for. */
static char *fetch(struct listing *listing, const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    char *to = text;
    for (const char *at = text; at && *at; at++) {
        if (*at == '\\' && g_ascii_isxdigit(at[1]) && g_ascii_isxdigit(at[2])) {
            *to++ = g_ascii_xdigit_value(at[1]) << 4 | g_ascii_xdigit_value(at[2]);
            at += 2;
        } else if (*at != '"') {
            *to++ = *at;
        }
    }
    return g_string_chunk_insert_len(listing->strings, text ?: "", to - text);
}

static void read_nodes(struct listing *listing, const char *ir)
{
    FOR_EACH_MATCH (match, "^!(\\d+) = (?:distinct )?!\\w*[({](.*)$", ir) {
        g_autofree char *text = g_match_info_fetch(match, 2);
        g_hash_table_insert(listing->nodes,
                            GSIZE_TO_POINTER(strtoul(fetch(listing, match, 1), NULL, 10)),
                            g_string_chunk_insert(listing->strings, text));
    }
}

/* From each match's first group to its second. */
static GHashTable *table_of(struct listing *listing, const char *pattern, const char *ir)
{
    GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_MATCH (match, pattern, ir)
        g_hash_table_insert(table, fetch(listing, match, 1), fetch(listing, match, 2));
    return table;
}

static void add_entry(const struct listing *listing, const char *symbol, const char *reference,
                      bool managed)
{
    struct node node = node_at(listing, reference ?: "");
    struct node variable = node_follow(node, "var");
    struct entry entry = { symbol, variable.text ? variable : node, managed };
    if (symbol && node.text)
        g_array_append_val(variable.text ? listing->variables : listing->kernels, entry);
}

static void read_host_entries(struct listing *listing, GHashTable *described, const char *ir)
{
    g_autoptr(GHashTable) names =
        table_of(listing, "^" SYMBOL " = private .*? c\"(.*)\\\\00\"", ir);
    g_autoptr(GHashTable) managed = table_of(listing, "^" SYMBOL " = .*\"kiln_managed\"", ir);
    g_autoptr(GHashTable) used =
        table_of(listing, "(?:^  (?!.*@__cudaRegister)|\\G(?!^)).*?" SYMBOL, ir);
    FOR_EACH_MATCH (
        match, "^  .*@__cudaRegister(Function|Var)\\(ptr %\\w+, ptr " SYMBOL ", ptr " SYMBOL, ir) {
        const char *own = fetch(listing, match, 2);
        bool is_managed = g_hash_table_contains(managed, own);
        if (*fetch(listing, match, 1) == 'F' || is_managed || g_hash_table_contains(used, own))
            add_entry(listing, g_hash_table_lookup(names, fetch(listing, match, 3)),
                      g_hash_table_lookup(described, own), is_managed);
    }
}

static void read_device_entries(struct listing *listing, GHashTable *described, const char *ir)
{
    FOR_EACH_MATCH (
        match, "^(?|!\\d+ = !\\{ptr " SYMBOL ", !\"kernel\"|" SYMBOL " = .*externally_initialized)",
        ir) {
        const char *symbol = fetch(listing, match, 1);
        add_entry(listing, symbol, g_hash_table_lookup(described, symbol), false);
    }
}

struct listing *listing_read(const char *ir)
{
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){ g_string_chunk_new(BUFSIZ), g_hash_table_new(NULL, NULL),
                                 g_array_new(false, false, sizeof(struct entry)),
                                 g_array_new(false, false, sizeof(struct entry)) };
    read_nodes(listing, ir);
    g_autoptr(GHashTable) described =
        table_of(listing, "^(?:define [^@]*)?" SYMBOL ".* !dbg (!\\d+)", ir);
    read_host_entries(listing, described, ir);
    read_device_entries(listing, described, ir);
    return listing;
}

void listing_free(struct listing *listing)
{
    g_string_chunk_free(listing->strings);
    g_hash_table_unref(listing->nodes);
    g_array_unref(listing->kernels);
    g_array_unref(listing->variables);
    g_free(listing);
}
