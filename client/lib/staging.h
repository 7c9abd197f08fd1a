/* When the buffers that wrap the program's memory are pushed and pulled. A push comes before a
 * launch, and a pull after it. Within a run of launches that the program cannot observe, having
 * submitted nothing else to the stream, each is done only once. */
#pragma once

#include "client/lib/mirror.h"

/* Submits `command`, which uses these ranges, after the pushes that it needs. */
kiln_code kiln_staging_submit(kiln_stream *stream, const Kiln__Command *command, bool noisy,
                              const struct kiln_mirrored *ranges, size_t count);

/* Submits the pulls that were put off. A caller that will wait anyway lets them `wait`. */
kiln_code kiln_staging_end(kiln_stream *stream, bool wait);

/* Does that on each stream that has staged a part of the buffer. */
void kiln_staging_end_for(struct kiln_allocation *allocation);
