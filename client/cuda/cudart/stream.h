/* Streams, and the default stream's rule: its work waits for that of every blocking stream, and
 * theirs for its. */
#pragma once

#include "client/cuda/cudart/session.h"

/* Never freed, so a thread may wait for one without the lock. A destroyed one is used again. */
struct CUstream_st {
    cudaStream_t self; /* The table's key. */
    kiln_stream *queue;
    unsigned long long id;
    unsigned flags;
    int priority;  /* As CUDA counts: the lower goes first. */
    bool implicit; /* The default stream, or a thread's own. */
    bool destroyed;
    bool unjoined;         /* It has work that the default stream has not waited for. */
    uint64_t default_seen; /* How much of the default stream's work it has waited for. */
    bool unchecked;        /* It has work that nobody waits for, whose outcome is not known. */
    kiln_event *tail;      /* Behind all such work, if a look has found it unfinished. */
    UT_hash_handle hh;
};

enum { GREATEST_PRIORITY = -5 }; /* That of current GPUs. The least is zero. */

/* Set during a call from code that was compiled with --default-stream per-thread. */
extern _Thread_local bool stream_null_is_per_thread;

/* Finds the stream of a handle, and orders its next command by the default stream's rule. */
cudaError_t stream_prepare(cudaStream_t handle, cudaStream_t *ret);

/* Only checks the handle. */
cudaError_t stream_check(cudaStream_t handle);

cudaStream_t streams_first(void);
cudaError_t stream_synchronize(cudaStream_t stream);
cudaError_t streams_synchronize(void);

/* For a reset of the device. */
void streams_destroy(void);
void events_destroy(void);
