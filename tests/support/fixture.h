/* A real daemon on a private socket, and short forms of the calls that most tests make.
 * Each of these fails the test, with the report's text, if anything goes wrong. */
#pragma once

#include "kiln.h"

#include <criterion/criterion.h>
#include <unistd.h>

#define assert_ok(call) cr_assert_eq((call), KILN_OK, "%s: %s", #call, kiln_last_report()->text)

#define VALUE(type, number) ((kiln_argument){ .value = &(type){ number }, .size = sizeof(type) })
#define BUFFER(handle) ((kiln_argument){ .kind = KILN_ARGUMENT_BUFFER, .buffer = (handle) })
#define SHARED(bytes) ((kiln_argument){ .kind = KILN_ARGUMENT_SHARED, .size = (bytes) })
/* Fills two fields of kiln_launch_options. */
#define ARGUMENTS(...)                                                                             \
    .arguments = (kiln_argument[]){ __VA_ARGS__ },                                                 \
    .argument_count = sizeof((kiln_argument[]){ __VA_ARGS__ }) / sizeof(kiln_argument)
#define EXTENTS(...) ((const uint64_t[]){ __VA_ARGS__ })

/* For what no message announces. The test's timeout bounds it. */
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(2000)

struct fixture {
    char folder[64]; /* Private to the test, and removed after it. */
    char socket[96]; /* Also in $KILN_SOCKET. */
    pid_t daemon;    /* Dies with the test's process. */
    kiln_context *context;
    kiln_stream *stream;
    const kiln_device *device;
};

extern struct fixture fixture;

/* For `.init`: starts a daemon, with $KILN_TEST_WORKERS workers if set, and opens a stream. */
void fixture_start(void);
/* Only starts the daemon. `flags` ends with NULL. */
void fixture_start_daemon(const char *const *flags);
/* Opens the context and the stream, for a test that started the daemon itself. */
void fixture_open(const kiln_context_options *options);
/* Sends the daemon a signal and gives its exit status. Another may then be started. */
int fixture_kill_daemon(int signal_number);
/* What the daemon has logged so far. The caller g_free()s it. */
char *fixture_daemon_log(void);
/* Waits for the text to be in the log, which a thread of the daemon writes in its own time. */
void assert_logged(const char *part);
/* For `.fini`: also fails the test if the daemon did not exit cleanly. */
void fixture_stop(void);

/* Makes the private folder, for a test that starts no daemon. fixture_stop() removes it. */
void fixture_make_folder(void);

/* A path under the installed prefix, or under the source tree. It lives as long as the test. */
const char *installed_path(const char *relative);
const char *source_path(const char *relative);

/* These live until fixture_stop(). `data` may be NULL. */
kiln_kernel *build_kernel(kiln_language language, const char *source, const char *name);
kiln_buffer *make_buffer(const void *data, size_t size);

/* Submits to the fixture's stream; `size` is filled in, and `dimensions` defaults to 1. */
void launch(kiln_kernel *kernel, kiln_launch_options options);
void read_buffer(kiln_buffer *buffer, void *data, size_t size);

struct run_result {
    int status; /* The exit status, or 128 plus the signal. */
    const char *out, *err;
};

/* Runs a program to its end. The texts live as long as the test. */
struct run_result run_program(const char *const *argv);

/* Reaps a child and gives its status as run_program() does. */
int wait_for_exit(pid_t child);

/* For a new child to call, since a test that times out would leave it behind. */
void die_with_parent(void *unused);
