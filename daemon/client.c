#include "daemon/client.h"

#include "daemon/context.h"
#include "daemon/inquiry.h"
#include "daemon/requests.h"
#include "daemon/server.h"
#include "daemon/text.h"
#include "daemon/trace.h"

#include <inttypes.h>

#define BEHIND_BYTES (512 * KILN_KIB)

static struct client *client_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct client, channel);
}

static void charge_unsent(struct client *client, size_t bytes)
{
    client->identity.account->used.queue_bytes += bytes - client->unsent_charge;
    client->unsent_charge = bytes;
}

static void send_failure(struct client *client, uint64_t tag, const struct kiln_failure *failure)
{
    g_autofree char *sentence = text_lines(failure->sentence, sizeof failure->sentence);
    Kiln__Error error = KILN__ERROR__INIT;
    error.code = failure->code;
    error.sentence = sentence;
    channel_send(&client->channel, &REPLY(tag, REFUSED, .refused = &error).base);
}

static void say_farewell(struct client *client, const struct kiln_failure *failure)
{
    struct log_subject subject = identity_subject(&client->identity);
    log_line(LOG_NOTICE, &subject, "disconnected: %s", failure->sentence);
    send_failure(client, 0, failure);
}

void client_dismiss(struct client *client, const struct kiln_failure *failure)
{
    if (client->dismissal.link.data || client->channel.closed)
        return;
    say_farewell(client, failure);
    channel_pause(&client->channel, true);
    chore_schedule(&client->server->loop, &client->dismissal);
}

/* The daemon never stops reading, so it cannot slow down a client that does. */
static void check_unsent(struct client *client)
{
    size_t unsent = channel_unsent(&client->channel);
    charge_unsent(client, unsent);
    const struct account *account = client->identity.account;
    bool over_quota = account->used.queue_bytes > account->quota->queue_bytes;
    if (unsent > (over_quota ? 2 * BEHIND_BYTES : KILN_MAX_UNREAD_BYTES)) {
        struct kiln_failure failure;
        KILN_FAIL(&failure, LIMIT, "the client has left %zu bytes of replies unread", unsent);
        client_dismiss(client, &failure);
    }
}

void client_send(struct client *client, const Kiln__Reply *reply)
{
    if (client->dismissal.link.data)
        return;
    channel_send(&client->channel, &reply->base);
    check_unsent(client);
}

void client_send_outcome(struct client *client, uint64_t tag, bool failed)
{
    Kiln__Outcome outcome = KILN__OUTCOME__INIT;
    outcome.failed = failed;
    client_send(client, &REPLY(tag, OUTCOME, .outcome = &outcome));
}

void client_send_refusal(struct client *client, uint64_t tag, const struct kiln_failure *failure)
{
    if (tag == 0) {
        client_dismiss(client, failure);
        return;
    }
    send_failure(client, tag, failure);
    check_unsent(client);
}

void client_send_text(struct client *client, uint64_t tag, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ProtobufCBinaryData chunk = { MIN(left, KILN_MAX_CHUNK_BYTES), (uint8_t *)text };
        client_send(client, &REPLY(tag, DATA, .data = chunk));
        text += chunk.len;
        left -= chunk.len;
    }
    client_send(client, &DONE(tag));
}

bool client_is_behind(const struct client *client)
{
    const struct channel *channel = &client->channel;
    return channel->deaf || client->dismissal.link.data || channel_unsent(channel) >= BEHIND_BYTES;
}

void client_close(struct client *client, const struct kiln_failure *failure)
{
    struct server *server = client->server;
    if (failure && !client->dismissal.link.data)
        say_farewell(client, failure);
    channel_close(&client->channel);
    if (client->context)
        context_destroy(client->context);
    if (client->trace)
        trace_abandon(client->trace);
    if (client->inquiry)
        inquiry_abandon(client->inquiry);
    chore_cancel(&server->loop, &client->dismissal);
    charge_unsent(client, 0);
    client->identity.account->connections--;
    queue_leave(&server->clients, &client->link);
    if (server->clients.length == 0 && server->deserted)
        server->deserted(server);
}

static void run_dismissal(struct chore *chore)
{
    client_close(CONTAINER_OF(chore, struct client, dismissal), NULL);
}

static void on_message(struct channel *channel, ProtobufCMessage *message)
{
    request_serve(client_of(channel), (const Kiln__Request *)message);
}

static void on_drained(struct channel *channel)
{
    struct client *client = client_of(channel);
    charge_unsent(client, 0);
    if (client->context && !client_is_behind(client))
        context_resume_replies(client->context);
}

static void on_ended(struct channel *channel, const struct kiln_failure *failure)
{
    client_close(client_of(channel), failure);
}

static void on_closed(struct channel *channel)
{
    g_ref_string_release(client_of(channel)->identity.name);
    g_free(client_of(channel));
}

void client_open(struct server *server, int fd)
{
    static const struct channel_handlers handlers = {
        &kiln__request__descriptor, on_message, on_drained, on_ended, on_closed,
    };
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) < 0) {
        close(fd);
        return;
    }
    struct account *account = server_account(server, peer.uid);
    struct client *client = g_new(struct client, 1);
    *client = (struct client){
        .server = server,
        .identity = { account, g_ref_string_new(""), peer.pid },
        .dismissal.run = run_dismissal,
    };
    channel_open(&client->channel, &server->loop, fd, &handlers);
    queue_join(&server->clients, &client->link, client);

    uint64_t limit = account->quota->contexts + KILN_SPARE_CONNECTIONS;
    if (++account->connections > limit) {
        struct kiln_failure failure;
        KILN_FAIL(&failure, LIMIT, "%" PRIu64 " connections are over the user's quota of %" PRIu64,
                  account->connections, limit);
        client_close(client, &failure);
    }
}
