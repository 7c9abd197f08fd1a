/* A hash table whose keys point at 64-bit ids. Clients choose the ids, so the hash is seeded. */
#pragma once

#include <glib.h>

GHashTable *id_table_new(GDestroyNotify release_value);
