/* Commands as a user types them, in the fixture's folder and with the installed programs. */
#pragma once

#include "tests/support/fixture.h"

#include <glib.h>

struct run_result shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Fails the test unless the command succeeds. Gives its output with white space made one space. */
const char *output_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Checks the status, and that standard error holds each of the texts. */
#define expect_failure(result, status, ...)                                                        \
    expect_failure_with((result), (status), (const char *[]){ __VA_ARGS__, NULL })
void expect_failure_with(struct run_result result, int status, const char *const *texts);

#define expect_holds(text, part)                                                                   \
    cr_expect_not_null(strstr((text), (part)), "'%s' is not in:\n%s", (part), (text))

void save_text(const char *name, const char *text);

/* Runs Debian's Python, with NumPy imported as np. */
void run_numpy(const char *script);
