#include "daemon/serve/client.h"

#include "daemon/serve/inquiry.h"
#include "daemon/serve/requests.h"
#include "daemon/serve/trace.h"
#include "daemon/server.h"
#include "daemon/work/context.h"

#include <inttypes.h>

static struct client *client_of(struct channel *channel)
{
    return CONTAINER_OF(channel, struct client, channel);
}

void client_close(struct client *client, const struct kiln_failure *failure)
{
    struct server *server = client->server;
    if (failure && !client->dismissal.link.data)
        client_say_farewell(client, failure);
    channel_close(&client->channel);
    if (client->context)
        context_destroy(client->context);
    if (client->trace)
        trace_abandon(client->trace);
    if (client->inquiry)
        inquiry_abandon(client->inquiry);
    chore_cancel(&server->loop, &client->dismissal);
    client_charge_unsent(client, 0);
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
    client_charge_unsent(client, 0);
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
    struct account *account = account_of(server->accounts, peer.uid, &server->options->quota);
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
