/* The services for barriers of blocks, clusters and the grid, and for barrier objects. */
#pragma once

#include "runtime/device/abi.h"

void barrier_sync(struct kiln_unit *unit, uint32_t kind, uint32_t site);
void barrier_sync_object(struct kiln_unit *unit, uint32_t level, uint64_t key, uint32_t count,
                         uint32_t site);
uint32_t barrier_once_begin(struct kiln_unit *unit, uint32_t site);
void barrier_once_end(struct kiln_unit *unit);
