#pragma once

#include "client/lib/context.h"

/* Asks the daemon for a buffer. If only buffers that were freed stand in its way, waits for the
 * commands that still use them. */
kiln_code kiln_room_create_buffer(kiln_context *context, Kiln__CreateBuffer *wish,
                                  Kiln__Buffer *ret);
