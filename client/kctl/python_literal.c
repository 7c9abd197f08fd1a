#include "client/kctl/python_literal.h"

#include <errno.h>
#include <stdbool.h>

enum { MAX_DEPTH = 32 };

static json_t *parse_value(const char **at, unsigned depth);

static bool accept(const char **at, const char *token)
{
    *at += strspn(*at, " \t\r\n");
    bool found = strncmp(*at, token, strlen(token)) == 0;
    if (found)
        *at += strlen(token);
    return found;
}

static json_t *parse_string(const char **at, char quote)
{
    const char *start = *at, *end = start;
    for (; *end != quote; end += end[0] == '\\' && end[1] ? 2 : 1)
        if (!*end)
            return NULL;
    *at = end + 1;
    return json_stringn_nocheck(start, end - start);
}

static json_t *parse_number(const char **at)
{
    char *end;
    errno = 0;
    json_int_t number = g_ascii_strtoll(*at, &end, 10);
    *at = end + (*end == 'L'); /* Python 2 marked its longs. */
    return errno ? NULL : json_integer(number);
}

static bool parse_member(const char **at, json_t *container, unsigned depth)
{
    g_autoptr(json_t) first = parse_value(at, depth);
    if (json_is_array(container))
        return json_array_append(container, first) == 0;
    return json_is_string(first) && accept(at, ":") &&
           json_object_set_new(container, json_string_value(first), parse_value(at, depth)) == 0;
}

static json_t *parse_members(const char **at, json_t *empty, const char *close, unsigned depth)
{
    g_autoptr(json_t) container = empty;
    while (!accept(at, close)) {
        if (depth == MAX_DEPTH || !parse_member(at, container, depth + 1))
            return NULL;
        if (!accept(at, ","))
            return accept(at, close) ? g_steal_pointer(&container) : NULL;
    }
    return g_steal_pointer(&container);
}

static json_t *parse_value(const char **at, unsigned depth)
{
    if (accept(at, "{"))
        return parse_members(at, json_object(), "}", depth);
    if (accept(at, "["))
        return parse_members(at, json_array(), "]", depth);
    if (accept(at, "("))
        return parse_members(at, json_array(), ")", depth);
    if (accept(at, "'") || accept(at, "\""))
        return parse_string(at, (*at)[-1]);
    if (accept(at, "True"))
        return json_true();
    if (accept(at, "False"))
        return json_false();
    return g_ascii_isdigit(**at) ? parse_number(at) : NULL;
}

json_t *python_literal_parse(const char *text)
{
    g_autoptr(json_t) value = parse_value(&text, 0);
    return text[strspn(text, " \t\r\n")] ? NULL : g_steal_pointer(&value);
}
