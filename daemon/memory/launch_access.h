/* Which buffers a launch reads and writes, by its arguments and what the compiler found. */
#pragma once

#include "daemon/memory/access.h"

/* How many accesses the launch can have at most. */
size_t launch_access_count(const Kiln__Launch *launch);

/* A launch that is refused spoils what it would have written, so this takes one that is wrong in
 * any way, and passes over arguments that name no buffer. `manifest` may be NULL. */
void launch_add_accesses(struct accesses *accesses, const struct memory *memory,
                         const Kiln__Launch *launch, const Kiln__Manifest *manifest);

/* Likewise for arguments that are packed, and stand for their whole buffers. */
void launch_add_packed_accesses(struct accesses *accesses, const struct memory *memory,
                                const Kiln__Manifest *manifest, const uint8_t *payload,
                                uint64_t globals_address);
