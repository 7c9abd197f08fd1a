/* A variant's manifest, checked once so that each launch can rely on it. */
#pragma once

#include "proto/failure.h"

/* `manifest` may be NULL. */
int manifest_check(const Kiln__Manifest *manifest, uint64_t image_bytes,
                   struct kiln_failure *failure);

/* About what a copy takes. */
size_t manifest_size(const Kiln__Manifest *manifest);
