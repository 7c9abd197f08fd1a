/* Short ways into JSON objects. A key that is missing reads as null. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* NULL unless the member is a string. */
const char *member_text(const json_t *object, const char *key);
bool member_is(const json_t *object, const char *key, const char *text);
long long member_count(const json_t *object, const char *key);
double member_number(const json_t *object, const char *key);
