/* Text from clients and executors, made safe for a terminal, a log and JSON. */
#pragma once

#include <stddef.h>

/* At most `max_bytes` of `text` as valid UTF-8, with '?' for each byte that is none and for each
 * character that would steer a terminal. The caller g_free()s it. */
char *text_line(const char *text, size_t max_bytes);

/* Likewise, but keeps newlines and tabs. */
char *text_lines(const char *text, size_t max_bytes);
