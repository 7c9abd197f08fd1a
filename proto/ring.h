/* The memory through which the daemon hands ready commands and cores to an executor. */
#pragma once

#include "proto/device_limits.h"

#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>

/* What kiln-exec inherits. */
enum {
    KILN_FD_ORDERS = 3, /* A stream socket: Order frames in, Report frames out. */
    KILN_FD_MEMORY,
    KILN_FD_PROGRESS,
    KILN_FD_RING,
    KILN_FD_NOTIFY, /* An eventfd that wakes the daemon. */
};

enum { KILN_EXIT_COLLISION = 75 };

/* Sent to a worker's thread: stop wherever you are if your core is no longer leased. */
#define KILN_SIGNAL_PARK SIGUSR1

enum kiln_entry_kind {
    KILN_ENTRY_LAUNCH,
    KILN_ENTRY_COPY,
    KILN_ENTRY_FILL,  /* The payload is the pattern. */
    KILN_ENTRY_WRITE, /* The payload is the data, at most KILN_MAX_CHUNK_BYTES. */
    KILN_ENTRY_MARK,  /* Only notes the time. */
};

enum kiln_entry_placement {
    KILN_PLACE_FREELY,
    KILN_PLACE_GANG,   /* All blocks are live at once on `workers` workers. */
    KILN_PLACE_SPREAD, /* One unit on each of `workers` workers. */
};

/* Validated and complete: no extent is zero. The payload is the packed arguments. */
struct kiln_launch_entry {
    uint64_t variant;
    uint64_t globals; /* An address. */
    uint64_t global_size[3], global_offset[3];
    uint64_t timeout_ns; /* Counted by the executor from the launch's start; zero: none. */
    uint32_t blocks[3], block_size[3], cluster_size[3];
    uint32_t dimensions;
    uint32_t shared_bytes; /* Static, dynamic and __local arguments together. */
    uint32_t dynamic_shared_bytes;
    uint32_t placement;
    uint32_t workers; /* The most that the launch can use. */
    uint32_t report_benign_races;
};

struct kiln_transfer_entry {
    uint64_t to, to_row_pitch, to_slice_pitch;
    uint64_t from, from_row_pitch, from_slice_pitch;
    uint64_t row_bytes, rows, slices;
};

struct kiln_entry {
    uint64_t command;
    uint64_t orders; /* How many orders the executor must have obeyed first. */
    uint32_t kind;
    uint32_t stream;
    /* A fault halts (stream, epoch): later entries of that pair complete without running. The
     * daemon takes a new epoch, unique in the context, for each new stream and after each drain. */
    uint64_t epoch;
    uint32_t payload_offset, payload_bytes; /* The offset is a multiple of 128. */
    union {
        struct kiln_launch_entry launch;
        struct kiln_transfer_entry transfer;
    };
};

enum { KILN_RING_ENTRIES = 2048, KILN_RING_PAYLOAD_BYTES = 512 << 10 };

/* Worker w only ever runs on the pool's core w, so one bit names both. */
struct kiln_worker_set {
    _Atomic uint64_t words[KILN_MAX_WORKERS / 64];
};

/* Entries are numbered from one: entry s is in slot s % KILN_RING_ENTRIES. They run in order. */
struct kiln_ring {
    /* Written by the daemon. */
    alignas(64) _Atomic uint64_t submitted;
    /* The executor notifies when `completed` reaches this, and when a worker goes to sleep that
     * was the last awake or has no lease. */
    _Atomic uint64_t notify_at;
    /* How much of the context's memory has held a buffer. An access beyond it is a fault. */
    _Atomic uint64_t used_bytes;
    /* CLOCK_MONOTONIC. Until then, workers that wake make room on their CPUs now and then. */
    _Atomic uint64_t courteous_until;
    struct kiln_worker_set leased;
    struct kiln_worker_set pinned;

    /* Written by the executor. */
    alignas(64) _Atomic uint64_t completed;
    /* Reports sent so far, stored before `completed`. The daemon believes `completed` only once it
     * has received this many, so no fault or output is overtaken by its entry's end. */
    _Atomic uint64_t reports;
    _Atomic uint64_t started; /* The last entry that began to run. */
    /* Workers that are parked with a live block, which can go on only on their own core. */
    struct kiln_worker_set holding;
    /* Workers that are awake: running or spinning. */
    struct kiln_worker_set awake;

    /* Futexes. After a change of `submitted` or `leased`, the daemon increments the doorbell of
     * the lowest leased worker and wakes it unless it is awake; after a change of `leased` or
     * `pinned` also those of the workers concerned. Workers wake each other in the same way.
     * The last one wakes the thread that starts workers, for one that does not exist yet. */
    struct {
        alignas(64) _Atomic uint32_t rings;
    } doorbells[KILN_MAX_WORKERS + 1];

    uint64_t started_ns[KILN_RING_ENTRIES], ended_ns[KILN_RING_ENTRIES]; /* By the executor. */
    struct kiln_entry entries[KILN_RING_ENTRIES];
    alignas(128) uint8_t payload[KILN_RING_PAYLOAD_BYTES];
};
