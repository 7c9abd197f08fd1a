#pragma once

#include "kiln.h"

/* As memmove(), but much memory is copied by several threads and past the cache. */
void kiln_move_bytes(void *to, const void *from, size_t bytes, const kiln_device *device);
