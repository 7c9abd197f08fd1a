/* Holds an access against the earlier ones that its cells remember, and then joins them. */
#pragma once

#include "runtime/exec/check/objects.h"

void races_read(uint32_t number, const struct place *place, size_t bytes);
void races_write(uint32_t number, const struct place *place, size_t bytes, bool changes_nothing);
void races_atomic(uint32_t number, const struct place *place, size_t bytes);
