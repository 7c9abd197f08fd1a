/* An error on its way up: worded where the facts are known, then passed on unchanged. */
#pragma once

#include "proto/kiln.pb-c.h"

enum { KILN_MAX_SENTENCE_BYTES = 1024 };

struct kiln_failure {
    Kiln__Code code;
    char sentence[KILN_MAX_SENTENCE_BYTES];
};

/* Fills `failure` and returns the code, which is never zero. */
__attribute__((format(printf, 3, 4))) int kiln_fail(struct kiln_failure *failure, Kiln__Code code,
                                                    const char *format, ...);

/* KILN_FAIL(failure, LIMIT, "...") spares the caller the generated prefix. */
#define KILN_FAIL(failure, code, ...) kiln_fail(failure, KILN__CODE__##code, __VA_ARGS__)
