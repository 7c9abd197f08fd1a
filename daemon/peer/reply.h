/* One connection, and the replies that go out on it. */
#pragma once

#include "daemon/base/channel.h"
#include "daemon/peer/error.h"

struct server;

struct client {
    GList link;
    struct server *server;
    struct channel channel;
    struct identity identity;
    bool greeted;
    struct context *context;
    struct trace *trace;
    struct inquiry *inquiry; /* One that waits. */
    size_t unsent_charge;
    struct chore dismissal;
};

#define REPLY(request_tag, kind, ...)                                                              \
    ((Kiln__Reply){ PROTOBUF_C_MESSAGE_INIT(&kiln__reply__descriptor), .tag = (request_tag),       \
                    .kind_case = KILN__REPLY__KIND_##kind, __VA_ARGS__ })
#define DONE(request_tag, ...)                                                                     \
    REPLY(request_tag, DONE,                                                                       \
          .done = &(Kiln__Done){ PROTOBUF_C_MESSAGE_INIT(&kiln__done__descriptor), __VA_ARGS__ })

/* Closes it later in this turn of the loop, so that it may be called from anywhere. */
void client_dismiss(struct client *client, const struct kiln_failure *failure);

void client_send(struct client *client, const Kiln__Reply *reply);
void client_send_outcome(struct client *client, uint64_t tag, bool failed);
/* With no tag to answer, the client is dismissed. */
void client_send_refusal(struct client *client, uint64_t tag, const struct kiln_failure *failure);
/* Data in chunks, then Done. */
void client_send_text(struct client *client, uint64_t tag, const char *text);

/* Whether what can wait, such as a download, should wait until the client has read more. */
bool client_is_behind(const struct client *client);

/* For a connection that is closing, and one that has sent all. */
void client_say_farewell(struct client *client, const struct kiln_failure *failure);
void client_charge_unsent(struct client *client, size_t bytes);
