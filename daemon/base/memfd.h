/* Shared memory that no holder can shrink under the daemon's feet. */
#pragma once

#include "proto/failure.h"

/* A sparse memfd whose size and seals are fixed. */
int memfd_open(const char *name, uint64_t size, int *ret_fd, struct kiln_failure *failure);

/* Likewise, and mapped. */
int memfd_open_mapped(const char *name, size_t size, int *ret_fd, void **ret_data,
                      struct kiln_failure *failure);
