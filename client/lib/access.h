/* Tells the daemon which bytes the library or the program uses in place, so that it can keep their
 * buffer and its marks. */
#pragma once

#include "client/lib/buffer.h"

/* The room for one Access message. */
struct kiln_declared {
    Kiln__Access access;
    Kiln__Region region;
    Kiln__Extent extent;
};

/* `uses` has kiln_access_flag bits. Both return the message. */
Kiln__Access *kiln_declare(struct kiln_declared *room, const Kiln__Region *region,
                           const Kiln__Extent *extent, uint32_t uses);
Kiln__Access *kiln_declare_range(struct kiln_declared *room,
                                 const struct kiln_allocation *allocation, uint64_t offset,
                                 uint64_t size, uint32_t uses);
