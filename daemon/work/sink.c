#include "daemon/work/sink.h"

#include "daemon/base/text.h"
#include "daemon/peer/reply.h"

/* Errors go out in full until they have taken this much, and then without notes and with a short
 * sentence, so that 64 of the longest still fit one frame. */
#define FULL_ERROR_BYTES (16 * KILN_KIB)

static void let_go(void *data)
{
    struct error *error = data;
    if (error->state == ERROR_UNREAD)
        error->state = ERROR_NEVER_READ;
    error_unref(error);
}

void sink_add(struct sink *sink, struct error *error)
{
    if (sink->errors.length < KILN_MAX_SINK_ERRORS) {
        g_queue_push_tail(&sink->errors, error);
        return;
    }
    sink->more_errors++;
    let_go(error);
}

void sink_merge(struct sink *to, struct sink *from)
{
    while (sink_cause(from))
        sink_add(to, g_queue_pop_head(&from->errors));
    to->more_errors += from->more_errors;
    to->skipped += from->skipped;
    *from = (struct sink){ 0 };
}

void sink_discard(struct sink *sink)
{
    g_queue_clear_full(&sink->errors, let_go);
    *sink = (struct sink){ 0 };
}

static void send_errors(const struct sink *sink, struct client *client, uint64_t tag)
{
    Kiln__Error messages[KILN_MAX_SINK_ERRORS], *list[KILN_MAX_SINK_ERRORS];
    g_autoptr(GPtrArray) shortened = g_ptr_array_new_with_free_func(g_free);
    Kiln__Outcome outcome = KILN__OUTCOME__INIT;
    outcome.failed = true;
    outcome.errors = list;
    outcome.more_errors = sink->more_errors;
    outcome.skipped = sink->skipped;

    size_t bytes = 0;
    FOR_EACH (struct error, error, &sink->errors) {
        (error->repeats ? error->cause : error)->state = ERROR_DELIVERED;
        Kiln__Error *message = &messages[outcome.n_errors];
        list[outcome.n_errors++] = message;
        *message = error->message;
        if (bytes > FULL_ERROR_BYTES) {
            message->n_notes = 0;
            message->sentence = text_lines(message->sentence, KILN_MAX_SENTENCE_BYTES);
            g_ptr_array_add(shortened, message->sentence);
        }
        bytes += kiln__error__get_packed_size(message);
    }
    client_send(client, &REPLY(tag, OUTCOME, .outcome = &outcome));
}

bool sink_drain(struct sink *sink, struct client *client, uint64_t tag)
{
    if (!sink_cause(sink)) {
        client_send_outcome(client, tag, false);
        return false;
    }
    send_errors(sink, client, tag);
    sink_discard(sink);
    return true;
}
