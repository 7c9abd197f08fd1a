/* A socket to kilnd, and how one is found. One thread may send while another receives. */
#pragma once

#include "proto/cleanup.h"
#include "proto/frame.h"

/* What the answer to OpenContext carries. */
enum { KILN_LINK_MEMORY, KILN_LINK_PROGRESS, KILN_LINK_DESCRIPTORS };

struct kiln_link {
    int socket;
    int descriptors[KILN_LINK_DESCRIPTORS]; /* The first that arrived, or -1. */
    struct kiln_bytes in;
    struct kiln_frame_arena arena;
};

#define KILN_LINK_CLOSED ((struct kiln_link){ .socket = -1, .descriptors = { -1, -1 } })

/* Fails with DISCONNECTED if nobody listens. Until kiln_link_be_patient(), so does a long silence.
 */
int kiln_link_connect(struct kiln_link *link, const char *path, struct kiln_failure *failure);
void kiln_link_be_patient(struct kiln_link *link);

/* Sends all of `out` and empties it. */
int kiln_link_write(struct kiln_link *link, struct kiln_bytes *out, struct kiln_failure *failure);
int kiln_link_send(struct kiln_link *link, const Kiln__Request *request,
                   struct kiln_failure *failure);

/* Waits for a reply, which lives until the next. */
int kiln_link_receive(struct kiln_link *link, Kiln__Reply **ret, struct kiln_failure *failure);

/* Fails with the daemon's refusal, or if the reply is of another kind. */
int kiln_reply_expect(const Kiln__Reply *reply, Kiln__Reply__KindCase kind,
                      struct kiln_failure *failure);

/* Sends a request and takes its only reply, while no other thread uses the link. */
int kiln_link_ask(struct kiln_link *link, Kiln__Request *request, Kiln__Reply__KindCase kind,
                  Kiln__Reply **ret, struct kiln_failure *failure);
int kiln_link_greet(struct kiln_link *link, const char *name, Kiln__Device **ret,
                    struct kiln_failure *failure);

void kiln_link_close_descriptors(struct kiln_link *link);
/* Safe in a forked child, where the memory may be in the middle of a change. */
void kiln_link_hang_up(struct kiln_link *link);
void kiln_link_done(struct kiln_link *link);

/* A request of one kind, such as KILN_REQUEST(FREE_BUFFER, free_buffer, id). */
#define KILN_REQUEST(KIND, field, value)                                                           \
    (&(Kiln__Request){ PROTOBUF_C_MESSAGE_INIT(&kiln__request__descriptor),                        \
                       .kind_case = KILN__REQUEST__KIND_##KIND, .field = (value) })
