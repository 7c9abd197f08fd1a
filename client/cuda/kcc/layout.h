/* Whether device code reads the bytes that host code wrote as they were meant. Each of these prints
 * an error for the first difference, in the type itself or in what it points to. */
#pragma once

#include "client/cuda/kcc/listing.h"

bool check_parameters(const struct entry *host, const struct entry *device);
bool check_variable(const struct entry *host, const struct entry *device);

/* Prints "FILE:LINE: error: ..." for the entry's declaration, and returns false. */
G_GNUC_PRINTF(2, 3) bool complain_at(const struct entry *entry, const char *format, ...);
