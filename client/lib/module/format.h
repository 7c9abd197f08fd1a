/* A module's bytes, as proto/module.proto describes them. */
#pragma once

#include "proto/failure.h"
#include "proto/module.pb-c.h"

/* The caller frees the bytes. NULL without memory. */
uint8_t *kiln_module_encode(const Kiln__Module *message, size_t *ret_count);

/* Refuses bytes that are damaged, or whose parts do not fit each other. It does not look inside the
 * bitcode, which only the compiler's own process reads. */
int kiln_module_decode(const uint8_t *bytes, size_t count, Kiln__Module **ret,
                       struct kiln_failure *failure);
