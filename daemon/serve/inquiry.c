#include "daemon/serve/inquiry.h"

#include "daemon/serve/status.h"
#include "daemon/server.h"

/* A user's questions get a tenth of the loop's time, and a burst of 20 ms. */
#define REST_FACTOR 10
#define CREDIT_NS (200 * NS_PER_MS)

struct inquiry {
    uv_timer_t timer;
    struct client *client;
    uint64_t tag;
};

static void release(uv_handle_t *timer)
{
    g_free(CONTAINER_OF(timer, struct inquiry, timer));
}

void inquiry_abandon(struct inquiry *inquiry)
{
    inquiry->client->inquiry = NULL;
    uv_close((uv_handle_t *)&inquiry->timer, release);
}

static void try_again(uv_timer_t *timer)
{
    struct inquiry *inquiry = CONTAINER_OF(timer, struct inquiry, timer);
    inquiry_abandon(inquiry);
    if (inquiry->client->dismissal.link.data)
        return;
    channel_pause(&inquiry->client->channel, false);
    inquiry_make(inquiry->client, inquiry->tag);
}

void inquiry_make(struct client *client, uint64_t tag)
{
    /* The questions of a client that has gone must not use up its user's time. */
    if (client->channel.deaf)
        return;
    uint64_t *paid_at = &client->identity.account->status_paid_at, now = uv_hrtime();
    if (*paid_at <= now + CREDIT_NS) {
        uint64_t before = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        status_send(client, tag);
        *paid_at = MAX(*paid_at, now) + REST_FACTOR * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before);
        return;
    }
    struct inquiry *inquiry = client->inquiry = g_new(struct inquiry, 1);
    *inquiry = (struct inquiry){ .client = client, .tag = tag };
    channel_pause(&client->channel, true);
    uv_timer_init(&client->server->loop.uv, &inquiry->timer);
    uv_timer_start(&inquiry->timer, try_again, (*paid_at - now - CREDIT_NS) / NS_PER_MS + 1, 0);
}
