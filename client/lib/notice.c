/* What the daemon sends unasked: kernels' output and the checker's findings. */
#include "client/lib/context.h"
#include "client/lib/error.h"

#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/uio.h>

/* JSON holds only UTF-8, and a file's name may be anything. */
static json_t *json_text(const char *text)
{
    json_t *value = json_string(text ?: "");
    KILN_AUTO_FREE char *ascii = value || !text ? NULL : strdup(text);
    if (!ascii)
        return value;
    for (char *c = ascii; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    return json_string(ascii);
}

/* One write for each line keeps those of many processes whole. */
static bool record_finding(const char *path, const kiln_error *finding)
{
    const kiln_location *at = &finding->location;
    json_auto_t *record = json_pack(
        "{si ss so so so sI sI sI so}", "pid", getpid(), "kind", kiln_code_name(finding->code),
        "sentence", json_text(finding->sentence), "kernel", json_text(finding->kernel), "file",
        json_text(at->file), "line", (json_int_t)at->line, "column", (json_int_t)at->column,
        "count", (json_int_t)finding->count, "text", json_text(finding->text));
    KILN_AUTO_FREE char *line = json_dumps(record, JSON_COMPACT);
    KILN_AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (!line || file < 0)
        return false;
    struct iovec parts[] = { { line, strlen(line) }, { "\n", 1 } };
    return writev(file, parts, 2) == (ssize_t)parts[0].iov_len + 1;
}

static void deliver_finding(kiln_context *context, const Kiln__Error *message)
{
    KILN_AUTO(kiln_error) const kiln_error *finding = kiln_error_new(message, NULL);
    context->findings++;
    const char *path = context->settings.findings_path;
    if (path && !record_finding(path, finding))
        (void)fprintf(stderr, "kiln: cannot add a finding to the file in KILN_FINDINGS: %m\n");
    if (context->options.on_finding)
        context->options.on_finding(finding, context->options.data);
    else
        (void)fputs(finding->text, stderr);
}

static void deliver_output(kiln_context *context, ProtobufCBinaryData text)
{
    if (context->options.on_output) {
        context->options.on_output((const char *)text.data, text.len, context->options.data);
    } else {
        (void)fwrite(text.data, 1, text.len, stdout);
        (void)fflush(stdout);
    }
}

void kiln_context_on_notice(const Kiln__Reply *reply, void *context)
{
    if (reply->kind_case == KILN__REPLY__KIND_FINDING)
        deliver_finding(context, reply->finding);
    else if (reply->kind_case == KILN__REPLY__KIND_OUTPUT && reply->output.len > 0)
        deliver_output(context, reply->output);
}
