/* A variant's manifest, checked once so that each launch can rely on it. */
#pragma once

#include "proto/failure.h"

/* `manifest` may be NULL. */
int manifest_check(const Kiln__Manifest *manifest, uint64_t image_bytes,
                   struct kiln_failure *failure);

/* The packed arguments, and for the checker then the size of each SHARED one, in eight bytes. */
uint32_t manifest_payload_bytes(const Kiln__Manifest *manifest);
uint32_t manifest_sizes_offset(const Kiln__Manifest *manifest);

/* For kiln__manifest__free_unpacked(). NULL if an unknown field does not survive being packed. */
Kiln__Manifest *manifest_copy(const Kiln__Manifest *manifest);
/* About what a copy takes. */
size_t manifest_size(const Kiln__Manifest *manifest);
