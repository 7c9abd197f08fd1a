/* The protocol's errors in the form that users see. */
#pragma once

#include "kiln.h"
#include "proto/cleanup.h"
#include "proto/frame.h"

#include <stdio.h>

/* Stands in for an error that there was no memory to keep. */
extern const kiln_error kiln_error_no_memory;

/* A copy that needs nothing of `message`. A `text` replaces the usual one. Never NULL. */
const kiln_error *kiln_error_new(const Kiln__Error *message, const char *text);
void kiln_error_free(const kiln_error *error);
KILN_DEFINE_AUTO(kiln_error, const kiln_error, kiln_error_free)

/* Closes what open_memstream() gave for `*text`, and returns that or, if it is cut short, NULL. */
char *kiln_close_text(FILE *stream, char **text);
