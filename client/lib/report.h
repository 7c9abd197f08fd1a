/* The calling thread's last report. */
#pragma once

#include "kiln.h"

/* Makes the report one error with this sentence, which may be long, and returns `code`. */
__attribute__((format(printf, 2, 3))) kiln_code kiln_report_fail(kiln_code code, const char *format,
                                                                 ...);

/* Likewise, but the report's text is `text` as it stands, such as a compiler's messages. */
kiln_code kiln_report_text(kiln_code code, const char *text);

/* Copies a caller's struct, which starts with its size, into a zeroed one of `size` bytes. Fails if
 * it is NULL or too short, or if it is longer and sets a field that this release does not know. */
kiln_code kiln_copy_options(void *to, size_t size, const void *from, const char *type_name);
