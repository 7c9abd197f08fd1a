#pragma once

#include "client/lib/context.h"

/* Asks the daemon for a buffer. If only buffers that were freed stand in its way, waits for the
 * commands that still use them, and for the user's other contexts to drop their spares. */
kiln_code kiln_room_create_buffer(kiln_context *context, uint64_t size, uint64_t alignment,
                                  struct kiln_storage *ret);
