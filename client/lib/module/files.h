/* Whole files in and out of memory. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

/* All of a regular file, for the caller to free. NULL sets errno, to EFBIG past `limit` bytes. */
uint8_t *kiln_read_whole(int fd, size_t limit, size_t *ret_size);
bool kiln_write_whole(int fd, const void *bytes, size_t size);

/* A message's bytes, for the caller to free. NULL without memory. */
uint8_t *kiln_pack(const ProtobufCMessage *message, size_t *ret_size);
