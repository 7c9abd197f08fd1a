/* The context's buffers, of which the executor otherwise knows nothing. */
#pragma once

#include "proto/executor.pb-c.h"

#include <stdbool.h>

struct object;

struct buffer {
    uintptr_t begin;
    uint64_t bytes;
    bool freed;
    uint64_t launch; /* The one in which `object` is valid. */
    struct object *object;
};

/* For the main thread. The changes are the order of this number. */
void buffers_queue_changes(const Kiln__BufferChanges *changes, uint64_t order);

/* For a runner: makes the list what it was after so many orders. */
void buffers_catch_up(uint64_t orders);

/* A freed buffer is found until another takes its place. */
struct buffer *buffer_at(uintptr_t address);
