/* Questions to the daemon that need no context. */
#include "client/lib/discovery.h"
#include "client/lib/error.h"
#include "client/lib/report.h"

#define AUTO_LINK __attribute__((cleanup(kiln_link_done)))

static int greet(struct kiln_link *link, void *unused, struct kiln_failure *failure)
{
    (void)unused;
    Kiln__Device *device;
    return kiln_link_greet(link, NULL, &device, failure);
}

static int find(const char *socket, struct kiln_link *link, struct kiln_failure *failure)
{
    struct kiln_search search = { .socket = socket, .handshake = greet };
    return kiln_find_daemon(&search, link, failure);
}

static int collect_text(struct kiln_link *link, FILE *out, struct kiln_failure *failure)
{
    Kiln__Reply *reply;
    while (!kiln_link_receive(link, &reply, failure)) {
        if (reply->kind_case != KILN__REPLY__KIND_DATA)
            return kiln_reply_expect(reply, KILN__REPLY__KIND_DONE, failure);
        (void)fwrite(reply->data.data, 1, reply->data.len, out);
    }
    return failure->code;
}

static kiln_code inspect(const char *socket, Kiln__Inspect__Topic topic, uint64_t duration_ns,
                         char **ret)
{
    Kiln__Inspect question = KILN__INSPECT__INIT;
    question.topic = topic;
    question.duration_ns = duration_ns;
    Kiln__Request *request = KILN_REQUEST(INSPECT, inspect, &question);
    request->tag = 1;

    AUTO_LINK struct kiln_link link = KILN_LINK_CLOSED;
    struct kiln_failure failure;
    if (find(socket, &link, &failure) || kiln_link_send(&link, request, &failure))
        return kiln_report_failure(&failure);

    char *buffer;
    size_t length;
    FILE *out = open_memstream(&buffer, &length);
    if (!out)
        return kiln_report_no_memory();
    int code = collect_text(&link, out, &failure);
    KILN_AUTO_FREE char *text = kiln_close_text(out, &buffer);
    if (code)
        return kiln_report_failure(&failure);
    if (!text)
        return kiln_report_no_memory();
    *ret = KILN_STEAL(text);
    return KILN_OK;
}

kiln_code kiln_daemon_status(const char *socket, char **ret_json)
{
    KILN_REQUIRE(ret_json);
    return inspect(socket, KILN__INSPECT__TOPIC__STATUS, 0, ret_json);
}

kiln_code kiln_daemon_trace(const char *socket, double seconds, char **ret_json)
{
    KILN_REQUIRE(ret_json);
    if (!(seconds > 0 && seconds < 1e9))
        return kiln_report_fail(KILN_ERROR_INVALID, "a trace cannot last %g seconds", seconds);
    return inspect(socket, KILN__INSPECT__TOPIC__TRACE, seconds * 1e9, ret_json);
}

kiln_code kiln_daemon_cancel(const char *socket, uint64_t context_id, uint64_t *ret_count)
{
    KILN_REQUIRE(ret_count);
    Kiln__Cancel cancel = KILN__CANCEL__INIT;
    cancel.context = context_id;
    cancel.all = context_id == 0;

    AUTO_LINK struct kiln_link link = KILN_LINK_CLOSED;
    struct kiln_failure failure;
    Kiln__Reply *reply;
    if (find(socket, &link, &failure) || kiln_link_ask(&link, KILN_REQUEST(CANCEL, cancel, &cancel),
                                                       KILN__REPLY__KIND_DONE, &reply, &failure))
        return kiln_report_failure(&failure);
    *ret_count = reply->done->cancelled_streams;
    return KILN_OK;
}
