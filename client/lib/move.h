#pragma once

#include "kiln.h"

/* As memmove(), but much memory is copied by several threads and past the cache. */
void kiln_move_bytes(void *to, const void *from, size_t bytes, const kiln_device *device);

typedef void kiln_piece_function(void *data, size_t start, size_t bytes);

/* Calls `function` for pieces that make up `bytes`, on several threads if they are many. */
void kiln_share_bytes(kiln_piece_function *function, void *data, size_t bytes,
                      const kiln_device *device);
