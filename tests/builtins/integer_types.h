/* OpenCL's integer types, with their values held exactly. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef __int128 exact_integer;

struct integer_type {
    const char *name;
    int bits;
    bool is_signed;
};

enum { INTEGER_TYPE_COUNT = 8 };
extern const struct integer_type integer_types[INTEGER_TYPE_COUNT];

/* What a C cast to the type gives. */
exact_integer wrapped(const struct integer_type *type, exact_integer value);
exact_integer saturated(const struct integer_type *type, exact_integer value);

/* Often small, or next to a power of two. */
uint64_t random_integer(GRand *random);
