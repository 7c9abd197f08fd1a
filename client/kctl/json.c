#include "client/kctl/json.h"

const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool member_is(const json_t *object, const char *key, const char *text)
{
    return g_strcmp0(member_text(object, key), text) == 0;
}

long long member_count(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double member_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}
