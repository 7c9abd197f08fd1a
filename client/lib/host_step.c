#include "client/lib/host_step.h"

#include <stdio.h>

struct pending_step {
    struct kiln_call call;
    kiln_stream *stream;
    kiln_host_function *function;
    void *data;
    bool own;
};

static void release_stream(kiln_stream *stream, kiln_code code, const char *sentence)
{
    Kiln__Error error = KILN__ERROR__INIT;
    error.code = (Kiln__Code)code;
    error.sentence = (char *)sentence;
    Kiln__FinishHostStep finish = KILN__FINISH_HOST_STEP__INIT;
    finish.stream = stream->id;
    finish.error = code ? &error : NULL;
    struct kiln_channel *channel = &stream->context->channel;
    kiln_outbox_post(channel, KILN_REQUEST(FINISH_HOST_STEP, finish_host_step, &finish));
    kiln_outbox_flush(channel);
}

static void run_pending(struct kiln_callback *callback)
{
    struct pending_step *step = (struct pending_step *)callback;
    const Kiln__Reply *reply = step->call.reply;
    bool skipped =
        !reply || reply->kind_case != KILN__REPLY__KIND_OUTCOME || reply->outcome->failed;
    kiln_code code = step->function(step->data, skipped);
    step->stream->context->holds -= !step->own;

    if (!skipped && code && !step->own) {
        char sentence[64];
        (void)snprintf(sentence, sizeof sentence, "a host step returned the code '%s' (%d)",
                       kiln_code_name(code), code);
        release_stream(step->stream, KILN_ERROR_HOST, sentence);
    } else if (!skipped) {
        release_stream(step->stream, code, code ? kiln_last_report()->errors[0]->sentence : NULL);
    }
    kiln_call_done(&step->call);
    free(step);
}

kiln_code kiln_step_submit(kiln_stream *stream, const Kiln__Command *step,
                           kiln_host_function *function, void *data, bool own)
{
    struct pending_step *pending = malloc(sizeof *pending);
    if (!pending)
        return kiln_report_no_memory();
    *pending = (struct pending_step){
        { .callback.run = run_pending, .callbacks = &stream->steps }, stream, function, data, own,
    };
    kiln_context *context = stream->context;
    context->holds += !own;
    kiln_code code =
        kiln_callbacks_start(&stream->steps)
            ?: kiln_call_begin(&context->channel, &pending->call, &step->host_step->tag);
    if (code) {
        context->holds -= !own;
        free(pending);
        return code;
    }
    kiln_stream_submit(stream, step, false);
    return KILN_OK;
}

kiln_code kiln_step_run(kiln_stream *stream, const Kiln__Command *step,
                        kiln_host_function *function, void *data)
{
    step->host_step->drain = true;
    KILN_AUTO_CALL struct kiln_call call = { .callbacks = &stream->steps };
    kiln_code code = kiln_stream_await_drain(stream, step, &step->host_step->tag, &call);
    if (code)
        return code;
    code = function(data, false);
    /* The caller hears of a failure, so the sink need not. */
    release_stream(stream, KILN_OK, NULL);
    return code;
}

kiln_code kiln_host_step(kiln_stream *stream, kiln_host_function *function, void *data)
{
    KILN_REQUIRE(stream);
    KILN_REQUIRE(function);
    Kiln__HostStep step = KILN__HOST_STEP__INIT;
    return kiln_stream_prepare(stream)
               ?: kiln_step_submit(stream, KILN_COMMAND(HOST_STEP, host_step, &step), function,
                                   data, false);
}
