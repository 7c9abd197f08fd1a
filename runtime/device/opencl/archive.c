#include "runtime/device/opencl/archive.h"

#include <string.h>

GVariant *kiln_archive_open(const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return NULL;

    /* Trusted, like the programs that it is installed with: checking would read all of it. */
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return g_variant_ref_sink(g_variant_new_from_bytes(KILN_ARCHIVE_TYPE, bytes, TRUE));
}

static const void *shard_at(GVariant *archive, size_t number, size_t *ret_size)
{
    g_autoptr(GVariant) shards = g_variant_get_child_value(archive, 1);
    g_autoptr(GVariant) shard = g_variant_get_child_value(shards, number);
    return g_variant_get_fixed_array(shard, ret_size, 1);
}

const void *kiln_archive_find(GVariant *archive, const char *symbol, size_t *ret_size)
{
    g_autoptr(GVariant) index = g_variant_get_child_value(archive, 0);
    size_t low = 0, high = g_variant_n_children(index);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const char *name;
        guint32 number;
        g_variant_get_child(index, middle, "(&su)", &name, &number);

        int order = strcmp(symbol, name);
        if (order == 0)
            return shard_at(archive, number, ret_size);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}
