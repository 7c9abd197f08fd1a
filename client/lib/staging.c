#include "client/lib/staging.h"

#include "client/lib/host_step.h"

/* Each launch looks through the list, so a long one is ended. */
enum { MAX_STAGED = 64 };

struct kiln_staged {
    struct kiln_mirrored range; /* Its allocation is retained. */
    uint64_t host_writes;       /* Of other streams, before the push. */
    struct kiln_staged *next;
};

typedef kiln_code exchange_function(const struct kiln_mirrored *range);

struct exchange {
    kiln_stream *stream;
    exchange_function *function;
    struct kiln_mirrored range;
};

static uint64_t others_host_writes(const kiln_stream *stream)
{
    return stream->context->host_writes - stream->host_writes;
}

static kiln_code exchange_now(const struct exchange *exchange)
{
    kiln_code code = exchange->function(&exchange->range);
    if (exchange->function == kiln_mirror_pull)
        kiln_stream_count_host_write(exchange->stream);
    return code;
}

static kiln_code exchange_at_turn(void *data, bool skipped)
{
    KILN_AUTO_FREE struct exchange *exchange = data;
    kiln_code code = skipped ? KILN_OK : exchange_now(exchange);
    kiln_allocation_release(exchange->range.allocation);
    return code;
}

/* An error in the sink does not stop it. It would lose what sound launches wrote before the error,
 * and leave those after the drain with old data. */
static kiln_code submit_exchange(kiln_stream *stream, exchange_function *function,
                                 const struct kiln_mirrored *range, bool wait)
{
    struct exchange wanted = { stream, function, *range };
    if (kiln_stream_begin_bypass(stream, wait)) {
        kiln_code code = exchange_now(&wanted);
        kiln_stream_end_bypass(stream);
        return code;
    }
    struct exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return kiln_report_no_memory();
    *exchange = wanted;
    kiln_allocation_retain(range->allocation);

    Kiln__HostStep step = KILN__HOST_STEP__INIT;
    step.always = true;
    Kiln__Command *command = KILN_COMMAND(HOST_STEP, host_step, &step);
    struct kiln_declared held;
    command->accesses = &(Kiln__Access *){ kiln_declare_range(&held, range->allocation, 0, 0, 0) };
    command->n_accesses = 1;
    kiln_code code = kiln_step_submit(stream, command, exchange_at_turn, exchange, true);
    if (code)
        exchange_at_turn(exchange, true);
    return code;
}

static kiln_code pull_all(kiln_stream *stream, bool wait)
{
    kiln_code code = KILN_OK;
    /* An entry goes only after its pull, so a thread that sees none submits after them all. */
    for (struct kiln_staged *staged; (staged = stream->staged); free(staged)) {
        if (staged->range.writes)
            code = submit_exchange(stream, kiln_mirror_pull, &staged->range, wait) ?: code;
        stream->staged = staged->next;
        staged->range.allocation->mirror->staged--;
        kiln_allocation_release(staged->range.allocation);
    }
    return code;
}

kiln_code kiln_staging_end(kiln_stream *stream, bool wait)
{
    if (!stream->staged)
        return KILN_OK;
    KILN_LOCKED(&stream->staging_lock);
    return pull_all(stream, wait);
}

void kiln_staging_end_for(struct kiln_allocation *allocation)
{
    for (uint32_t id = 1; id <= KILN_MAX_STREAMS && allocation->mirror->staged > 0; id++) {
        kiln_stream *stream = kiln_stream_by_id(allocation->context, id);
        if (stream)
            kiln_staging_end(stream, false);
    }
}

/* Whether a push of these would miss a write to the same memory by another name, or what is
 * staged may have been written since. */
static bool is_behind(kiln_stream *stream, const struct kiln_mirrored *ranges, size_t count)
{
    size_t length = 0;
    for (const struct kiln_staged *staged = stream->staged; staged; staged = staged->next) {
        if (++length > MAX_STAGED || staged->host_writes != others_host_writes(stream))
            return true;
        for (size_t i = 0; staged->range.writes && i < count; i++)
            if (kiln_mirrored_alias(&staged->range, &ranges[i]))
                return true;
    }
    return false;
}

static bool covers(const struct kiln_mirrored *have, const struct kiln_mirrored *need)
{
    return have->allocation == need->allocation && have->writes >= need->writes &&
           have->offset <= need->offset && have->offset + have->size >= need->offset + need->size;
}

static kiln_code stage(kiln_stream *stream, const struct kiln_mirrored *range)
{
    for (const struct kiln_staged *staged = stream->staged; staged; staged = staged->next)
        if (covers(&staged->range, range))
            return KILN_OK;
    KILN_AUTO_FREE struct kiln_staged *staged = malloc(sizeof *staged);
    if (!staged)
        return kiln_report_no_memory();
    *staged = (struct kiln_staged){ *range, others_host_writes(stream), stream->staged };
    kiln_code code = submit_exchange(stream, kiln_mirror_push, range, false);
    if (code)
        return code;
    kiln_allocation_retain(range->allocation);
    range->allocation->mirror->staged++;
    stream->staged = KILN_STEAL(staged);
    return KILN_OK;
}

kiln_code kiln_staging_submit(kiln_stream *stream, const Kiln__Command *command, bool noisy,
                              const struct kiln_mirrored *ranges, size_t count)
{
    KILN_LOCKED(&stream->staging_lock);
    kiln_code code = is_behind(stream, ranges, count) ? pull_all(stream, false) : KILN_OK;
    for (size_t i = 0; i < count && !code; i++)
        code = stage(stream, &ranges[i]);
    if (!code)
        kiln_stream_submit(stream, command, noisy);
    return code;
}
