#include "client/cuda/kcc/layout.h"

#include <stdio.h>

struct comparison {
    GHashTable *seen; /* Pairs of types, which may point to themselves. */
    GString *difference;
};

/* Bytes that only the host has at the end do no harm, unless one such value follows another. */
enum fit { SAME_SIZE, HOST_MAY_BE_LONGER };

bool complain_at(const struct entry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s:%s: error: %s\n",
                  node_text(node_follow(entry->node, "file"), "filename"),
                  node_text(entry->node, "line"), sentence);
    return false;
}

G_GNUC_PRINTF(2, 3) static bool differ(struct comparison *comparison, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(comparison->difference, format, arguments);
    va_end(arguments);
    return false;
}

static bool is(struct node node, const char *tag)
{
    const char *own = node_text(node, "tag");
    return *own && g_str_equal(own + strlen("DW_TAG_"), tag);
}

static bool is_pointer(struct node type)
{
    return is(type, "pointer_type") || is(type, "reference_type") ||
           is(type, "rvalue_reference_type");
}

static bool is_record(struct node type)
{
    return is(type, "structure_type") || is(type, "class_type") || is(type, "union_type");
}

static bool is_closure(struct node type)
{
    return is(type, "class_type") && !*node_text(type, "name");
}

static bool is_float(struct node type)
{
    return strstr(node_text(type, "encoding"), "float");
}

static struct node bare(struct node type)
{
    while (is(type, "typedef") || is(type, "const_type") || is(type, "volatile_type") ||
           is(type, "restrict_type") || is(type, "atomic_type"))
        type = node_follow(type, "baseType");
    return type;
}

static char *describe(struct node type)
{
    const char *name = node_text(type, "name");
    if (is_closure(type))
        return g_strdup_printf("the lambda at line %s", node_text(type, "line"));
    return *name ? g_strdup_printf("'%s'", name)
                 : g_strdup(is(type, "array_type") ? "an array" : "a type");
}

/* Members, base classes and enumerators. */
static GArray *parts_of(struct node type)
{
    GArray *parts = node_items(node_follow(type, "elements"));
    for (guint i = parts->len; i-- > 0;) {
        struct node part = g_array_index(parts, struct node, i);
        if (strstr(node_text(part, "flags"), "StaticMember") ||
            !(is(part, "member") || is(part, "inheritance") || is(type, "enumeration_type")))
            g_array_remove_index(parts, i);
    }
    return parts;
}

/* Parts with one name, or with none, pair up in their order. */
static struct node take_part(GArray *parts, struct node like)
{
    const char *name = node_text(like, "name"), *tag = node_text(like, "tag");
    for (guint i = 0; i < parts->len; i++) {
        struct node part = g_array_index(parts, struct node, i);
        if (g_str_equal(node_text(part, "name"), name) &&
            g_str_equal(node_text(part, "tag"), tag)) {
            g_array_remove_index(parts, i);
            return part;
        }
    }
    return (struct node){ 0 };
}

static bool compare(struct comparison *comparison, struct node host, struct node device,
                    enum fit fit);

static bool compare_part(struct comparison *comparison, const char *owner, struct node host,
                         struct node device)
{
    const char *name = *node_text(device, "name") ? node_text(device, "name") : "a part";
    guint64 host_bits = node_number(host, "offset"), device_bits = node_number(device, "offset");
    if (!compare(comparison, node_follow(host, "baseType"), node_follow(device, "baseType"),
                 HOST_MAY_BE_LONGER))
        return false;
    if (node_number(host, "value") != node_number(device, "value"))
        return differ(comparison, "'%s' of %s is %s on the host and %s on the device", name, owner,
                      node_text(host, "value"), node_text(device, "value"));
    if (strstr(node_text(device, "flags"), "BitField") &&
        (host_bits != device_bits || node_number(host, "size") != node_number(device, "size")))
        return differ(comparison, "the bit-field '%s' of %s has other bits on the device", name,
                      owner);
    return host_bits == device_bits ||
           differ(comparison,
                  "'%s' of %s is at byte %" G_GUINT64_FORMAT " on the host and %" G_GUINT64_FORMAT
                  " on the device",
                  name, owner, host_bits / 8, device_bits / 8);
}

/* A struct may give the same bytes another name on each side, but a capture is one variable. */
static bool compare_parts(struct comparison *comparison, struct node host, struct node device)
{
    g_autofree char *owner = describe(device);
    g_autoptr(GArray) host_parts = parts_of(host), device_parts = parts_of(device);
    bool same_size = node_number(host, "size") == node_number(device, "size");
    for (guint i = 0; i < device_parts->len; i++) {
        struct node part = g_array_index(device_parts, struct node, i);
        struct node twin = take_part(host_parts, part);
        if (twin.text && !compare_part(comparison, owner, twin, part))
            return false;
        if (!twin.text && (is_closure(device) || !same_size))
            return differ(comparison, "%s %s '%s' only on the device", owner,
                          is_closure(device) ? "captures" : "has", node_text(part, "name"));
    }
    return true;
}

static bool compare(struct comparison *comparison, struct node host, struct node device,
                    enum fit fit)
{
    host = bare(host), device = bare(device);
    guint64 host_bytes = node_number(host, "size") / 8,
            device_bytes = node_number(device, "size") / 8;
    /* Such as void, or a type that one side only declares. */
    if (host_bytes == 0 || device_bytes == 0 ||
        !g_hash_table_add(comparison->seen,
                          g_strdup_printf("%p %p %d", host.text, device.text, fit)))
        return true;

    bool records = is_record(host) && is_record(device);
    if ((records || (is(host, "enumeration_type") && is(device, "enumeration_type"))) &&
        !compare_parts(comparison, host, device))
        return false;
    if (((is_pointer(host) && is_pointer(device)) ||
         (is(host, "array_type") && is(device, "array_type"))) &&
        !compare(comparison, node_follow(host, "baseType"), node_follow(device, "baseType"),
                 SAME_SIZE))
        return false;

    g_autofree char *name = describe(host), *other = describe(device);
    if (host_bytes != device_bytes &&
        !(records && fit == HOST_MAY_BE_LONGER && host_bytes > device_bytes))
        return differ(comparison,
                      "%s has %" G_GUINT64_FORMAT " bytes on the host and %" G_GUINT64_FORMAT
                      " on the device",
                      name, host_bytes, device_bytes);
    return is_record(host) || is_record(device) || is_float(host) == is_float(device) ||
           differ(comparison, "%s on the host is %s on the device", name, other);
}

static bool check(const struct entry *entry, const char *what, struct node host, struct node device,
                  enum fit fit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) difference = g_string_new("");
    return compare(&(struct comparison){ seen, difference }, host, device, fit) ||
           complain_at(entry, "host and device code disagree on %s '%s': %s", what,
                       node_text(entry->node, "name"), difference->str);
}

/* The result's type comes first. */
static GArray *types_of(const struct entry *kernel)
{
    return node_items(node_follow(node_follow(kernel->node, "type"), "types"));
}

bool check_parameters(const struct entry *host, const struct entry *device)
{
    g_autoptr(GArray) host_types = types_of(host), device_types = types_of(device);
    if (host_types->len != device_types->len)
        return complain_at(host, "host and device code disagree on how many arguments '%s' takes",
                           node_text(host->node, "name"));
    for (guint i = 1; i < host_types->len; i++) {
        g_autofree char *what = g_strdup_printf("argument %u of", i);
        if (!check(host, what, g_array_index(host_types, struct node, i),
                   g_array_index(device_types, struct node, i), HOST_MAY_BE_LONGER))
            return false;
    }
    return true;
}

bool check_variable(const struct entry *host, const struct entry *device)
{
    struct node host_type = bare(node_follow(host->node, "type"));
    struct node device_type = bare(node_follow(device->node, "type"));
    /* A copy is checked against the device's length. */
    if (!host->managed && is(host_type, "array_type") && is(device_type, "array_type")) {
        host_type = node_follow(host_type, "baseType");
        device_type = node_follow(device_type, "baseType");
    }
    return check(host, "the variable", host_type, device_type, SAME_SIZE);
}
