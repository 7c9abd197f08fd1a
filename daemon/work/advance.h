#pragma once

#include "daemon/work/stream.h"

/* Its turn: goes on until it must wait, or has used up `*budget` commands. May destroy it. */
void stream_advance(struct stream *stream, unsigned *budget);
