#pragma once

#include "kiln.h"

/* Stores each byte in which `from` differs from `twin` in `twin` and in `to`. The other bytes of
 * `to` keep their values even while another thread writes them, and may be read-only. Returns about
 * how many bytes of pages it has written. */
size_t kiln_merge_changes(uint8_t *to, uint8_t *twin, const uint8_t *from, size_t bytes,
                          const kiln_device *device);
