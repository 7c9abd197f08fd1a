/* The accesses that a variant could not settle by itself: see struct kiln_check_services. */
#pragma once

#include <stdint.h>

void *access_read(uint32_t number, void *base, void *address);
void *access_write(uint32_t number, void *base, void *address, uint64_t origin);
void *access_atomic(uint32_t number, void *base, void *address);
void access_copy(uint32_t number, void *to_base, void *to, void *from_base, void *from,
                 uint64_t bytes);
void access_set(uint32_t number, void *base, void *address, uint64_t bytes, uint32_t byte,
                uint64_t origin);
