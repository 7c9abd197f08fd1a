/* Client processes, each with a context on the first OpenCL device. The parent makes no OpenCL
 * call, so it can fork them. Any failure ends the program. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

enum { MAX_CLIENTS = 512, MAX_SAMPLES = 1 << 18 };

/* Shared by the parent and the clients. */
struct board {
    atomic_int ready;
    atomic_bool stop;
    atomic_uint launches[MAX_CLIENTS];
    double rounds_per_ms, failed_at_ms;
    unsigned sample_count;
    double samples[MAX_SAMPLES];
};

extern struct board *board;

/* Measures, in a client that has the device to itself, how long the kernel takes. */
void clients_calibrate(void);

enum role {
    ROLE_BUSY,  /* Launches and waits, again and again. */
    ROLE_TIMED, /* Likewise, and notes each time in `samples`. */
    ROLE_IDLE,
    ROLE_DOOMED, /* Launches once, and notes when that fails. */
};

/* Returns once the client has run the kernel, which then takes `kernel_ms`. */
pid_t client_start(enum role role, double kernel_ms);
/* Waits for them all, and clears the board for the next ones, except for its results. */
void clients_stop(void);
