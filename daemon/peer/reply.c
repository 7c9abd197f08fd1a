#include "daemon/peer/reply.h"

#include "daemon/base/text.h"
#include "daemon/server.h"

#define BEHIND_BYTES (512 * KILN_KIB)

void client_charge_unsent(struct client *client, size_t bytes)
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

void client_say_farewell(struct client *client, const struct kiln_failure *failure)
{
    struct log_subject subject = identity_subject(&client->identity);
    log_line(LOG_NOTICE, &subject, "disconnected: %s", failure->sentence);
    send_failure(client, 0, failure);
}

void client_dismiss(struct client *client, const struct kiln_failure *failure)
{
    if (client->dismissal.link.data || client->channel.closed)
        return;
    client_say_farewell(client, failure);
    channel_pause(&client->channel, true);
    chore_schedule(&client->server->loop, &client->dismissal);
}

/* The daemon never stops reading, so it cannot slow down a client that does. */
static void check_unsent(struct client *client)
{
    size_t unsent = channel_unsent(&client->channel);
    client_charge_unsent(client, unsent);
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
