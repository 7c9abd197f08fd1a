/* A client that speaks the protocol itself, and so can say what libkiln never would. */
#pragma once

#include "proto/device_limits.h"
#include "proto/frame.h"
#include "proto/progress.h"
#include "tests/daemon/messages.h"
#include "tests/daemon/native.h"
#include "tests/support/fixture.h"

#include <glib.h>
#include <jansson.h>
#include <signal.h>

/* What peer_open() makes. */
enum { STREAM = 1, NATIVE = 1 };

struct peer {
    int fd;
    struct kiln_bytes in;
    struct kiln_frame_arena arena;
    int descriptors[2]; /* The last that came. */
    uint64_t last_tag, output_bytes;

    uint32_t workers;
    uint64_t context, buffer;
    _Atomic uint32_t *word; /* The start of that buffer. */
    struct kiln_progress_page *progress;
};

/* For `.init` and `.fini`; the second also ends every peer. */
void start_daemon(void);
void stop_daemon(void);
#define START_DAEMON(...) fixture_start_daemon((const char *[]){ __VA_ARGS__, NULL })
#define RESTART_DAEMON(...) (fixture_kill_daemon(SIGTERM), START_DAEMON(__VA_ARGS__))

struct peer *peer_connect(void);
/* Connects, says Hello, and opens a context with a stream, a buffer and the native variant. */
struct peer *peer_open(void);
/* Peers made from now on belong to this user. Skips the test unless it runs as root. */
void peers_act_as(uid_t uid);
void peer_hang_up(struct peer *peer);

/* These two return false if the daemon has hung up. */
bool peer_write(struct peer *peer, const void *bytes, size_t count);
bool peer_send(struct peer *peer, const Kiln__Request *request);
/* NULL if the daemon has hung up. A reply lives until the next. Output is only counted. */
const Kiln__Reply *peer_receive(struct peer *peer);
/* Tags the request, and returns its answer. */
const Kiln__Reply *peer_ask(struct peer *peer, Kiln__Request *request);
/* Likewise, but it must succeed. */
const Kiln__Reply *peer_do(struct peer *peer, Kiln__Request *request);

uint64_t peer_buffer(struct peer *peer, uint64_t size);
/* `manifest` is from native_manifest(), whose size is filled in here. */
void peer_upload(struct peer *peer, uint64_t id, Kiln__Manifest *manifest);
void peer_submit(struct peer *peer, uint32_t stream, Kiln__Command *command);
void peer_launch(struct peer *peer, uint32_t stream, enum native_action action, uint32_t value);
const Kiln__Outcome *peer_drain(struct peer *peer, uint32_t stream);
/* Fails the test unless the peer can still run a kernel. */
void assert_works(struct peer *peer);

/* The answer to Inspect. It lives as long as the test. */
json_t *peer_inspect(struct peer *peer, Kiln__Inspect__Topic topic, uint64_t duration_ns);
/* Parts of JSON by a path such as "clients.0.name". The test fails if there is none. */
json_t *json_at(json_t *root, const char *path);
int64_t status_number(struct peer *peer, const char *path);
const char *status_text(struct peer *peer, const char *path);

void assert_error(const Kiln__Error *error, Kiln__Code code, const char *part);
/* The outcome must hold that one error. */
void assert_outcome(const Kiln__Outcome *outcome, Kiln__Code code, const char *part);
void assert_refused(const Kiln__Reply *reply, Kiln__Code code, const char *part);
