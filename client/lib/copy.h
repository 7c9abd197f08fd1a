/* Moves bytes now, between the program and memory that no command is using. */
#pragma once

#include "client/lib/buffer.h"

/* A region whose handle has been looked up and whose pitches are filled in. */
struct kiln_side {
    struct kiln_allocation *allocation; /* NULL in the program's memory. */
    uint8_t *host;
    uint64_t offset, row_pitch, slice_pitch;
};

/* At most one side is a buffer, and both are in range. */
struct kiln_copy {
    struct kiln_side to, from;
    kiln_extent extent;
};

kiln_code kiln_copy_now(kiln_context *context, const struct kiln_copy *copy);

/* From the first byte of a side that is in range to its last. */
static inline uint64_t kiln_side_bytes(const struct kiln_side *side, const kiln_extent *extent)
{
    if (extent->row_bytes == 0 || extent->rows == 0 || extent->slices == 0)
        return 0;
    return (extent->slices - 1) * side->slice_pitch + (extent->rows - 1) * side->row_pitch +
           extent->row_bytes;
}
