/* The scalar types of kernels, as text and as bytes. */
#pragma once

#include "kiln.h"

#include <glib.h>
#include <stdio.h>

struct scalar {
    const char *name;  /* In OpenCL C. */
    const char *dtype; /* In NumPy. */
    char kind;         /* NumPy's letter: b, i, u or f. */
    unsigned size;
};

/* Each gives NULL if there is no such scalar. */
const struct scalar *scalar_of(kiln_scalar scalar);
const struct scalar *scalar_named(const char *name);
const struct scalar *scalar_like(char kind, size_t size);

/* The largest whole number that the type holds. */
uint64_t scalar_max(const struct scalar *type);

/* A number that does not fit is an error; a fraction is rounded only for a floating type. */
bool scalar_parse(const struct scalar *type, const char *text, void *to, GError **error);

void scalar_store_count(const struct scalar *type, uint64_t count, void *to);

/* From 0 to below `bound`. With a bound of zero: to below 1 if floating, else any value. */
void scalar_store_random(const struct scalar *type, GRand *random, uint64_t bound, void *to);

/* Prints digits enough to read the same value back. */
void scalar_print(const struct scalar *type, const void *from, FILE *to);
