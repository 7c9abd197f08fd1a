/* The calling thread's last report. */
#pragma once

#include "kiln.h"
#include "proto/device_limits.h"
#include "proto/failure.h"

/* Makes the report one error with this sentence, which may be long, and returns `code`. */
__attribute__((format(printf, 2, 3))) kiln_code kiln_report_fail(kiln_code code, const char *format,
                                                                 ...);

/* Likewise, but the report's text is `text` as it stands, such as a compiler's messages. */
kiln_code kiln_report_text(kiln_code code, const char *text);

/* These make the report from what another layer found, and return its first code. */
kiln_code kiln_report_failure(const struct kiln_failure *failure);
kiln_code kiln_report_error(const Kiln__Error *error);
kiln_code kiln_report_outcome(const Kiln__Outcome *outcome);

/* For a call that failed with `errno`: the sentence ends with its meaning. */
__attribute__((format(printf, 1, 2))) kiln_code kiln_report_errno(const char *format, ...);

kiln_code kiln_report_no_memory(void);

/* Between these two, a call that goes on to succeed may fail inside without harm to the report
 * that the program is still reading. */
struct kiln_saved_report {
    kiln_report report;
    const kiln_error *errors[KILN_MAX_SINK_ERRORS];
    char *text;
};

void kiln_report_save(struct kiln_saved_report *saved);
void kiln_report_restore(const struct kiln_saved_report *saved);

/* Refuses the calling function's null argument. */
#define KILN_REQUIRE(argument)                                                                     \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return kiln_report_fail(KILN_ERROR_INVALID, "%s: '%s' is NULL", __func__, #argument);  \
    } while (0)

/* Copies a caller's struct, which starts with its size, into a zeroed one of `size` bytes. Fails if
 * it is NULL or too short, or if it is longer and sets a field that this release does not know. */
kiln_code kiln_copy_options(void *to, size_t size, const void *from, const char *type_name);
