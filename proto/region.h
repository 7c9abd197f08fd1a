/* The bounds of a transfer, which the library and the daemon must judge alike. */
#pragma once

#include "proto/failure.h"

/* Refuses rows or slices that overlap, and a region that ends past `size` bytes. `role` names it in
 * the refusal, as in "the source". */
int kiln_region_check(const Kiln__Region *region, const Kiln__Extent *extent, uint64_t size,
                      const char *role, struct kiln_failure *failure);
