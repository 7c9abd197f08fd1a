/* What the daemon sends unasked: kernels' output, the checker's findings and long waits. */
#include "client/lib/context.h"
#include "client/lib/error.h"

#include <fcntl.h>
#include <jansson.h>
#include <search.h>
#include <string.h>
#include <sys/uio.h>

/* JSON holds only UTF-8, and a file's name may be anything. */
static json_t *json_text(const char *text)
{
    json_t *value = json_string(text);
    KILN_AUTO_FREE char *ascii = value ? NULL : strdup(text);
    if (!ascii)
        return value;
    for (char *c = ascii; *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    return json_string(ascii);
}

static json_t *json_location(const kiln_location *at)
{
    if (!at->file)
        return json_null();
    return json_pack("{so sI sI}", "file", json_text(at->file), "line", (json_int_t)at->line,
                     "column", (json_int_t)at->column);
}

static json_t *json_position(const uint32_t *id)
{
    if (!id)
        return json_null();
    return json_pack("[III]", (json_int_t)id[0], (json_int_t)id[1], (json_int_t)id[2]);
}

/* With the keys of a finding in the daemon's status. */
static json_t *json_finding(const kiln_error *finding)
{
    json_t *notes = json_array();
    for (const kiln_note *note = finding->notes; note < finding->notes + finding->note_count;
         note++)
        json_array_append_new(notes,
                              json_pack("{so so}", "location", json_location(&note->location),
                                        "sentence", json_text(note->sentence)));
    return json_pack("{si ss so so so so so so sI so}", "pid", getpid(), "code",
                     kiln_code_name(finding->code), "sentence", json_text(finding->sentence),
                     "kernel", finding->kernel ? json_text(finding->kernel) : json_null(),
                     "location", json_location(&finding->location), "block",
                     json_position(finding->block), "unit", json_position(finding->unit), "notes",
                     notes, "count", (json_int_t)finding->count, "text", json_text(finding->text));
}

/* Takes `record` over. One write for each line keeps those of many processes whole. */
static void append_record(const char *path, json_t *record)
{
    KILN_AUTO_FREE char *line = json_dumps(record, JSON_COMPACT);
    json_decref(record);
    KILN_AUTO_CLOSE int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct iovec parts[] = { { line, line ? strlen(line) : 0 }, { "\n", 1 } };
    if (!line || file < 0 || writev(file, parts, 2) != (ssize_t)parts[0].iov_len + 1)
        (void)fprintf(stderr, "kiln: cannot add to the file in KILN_FINDINGS_FILE: %m\n");
}

void kiln_context_note_checking(kiln_context *context)
{
    if (context->settings.findings_path && !atomic_exchange(&context->has_checked, true))
        append_record(context->settings.findings_path, json_pack("{si}", "pid", getpid()));
}

static int compare_keys(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* A loop of launches finds the same fault each time. Without memory, it is said again. */
static bool is_news(kiln_context *context, const kiln_error *finding)
{
    kiln_location at = finding->location;
    kiln_location other = finding->note_count > 0 ? finding->notes[0].location : at;
    char *key;
    if (asprintf(&key, "%d %s %s:%u:%u %s:%u:%u", finding->code, finding->kernel ?: "",
                 at.file ?: "", at.line, at.column, other.file ?: "", other.line, other.column) < 0)
        return true;
    char **found = tsearch(key, &context->printed_findings, compare_keys);
    bool is_new = !found || *found == key;
    if (!found || !is_new)
        free(key);
    return is_new;
}

static void deliver_finding(kiln_context *context, const Kiln__Error *message)
{
    KILN_AUTO(kiln_error) const kiln_error *finding = kiln_error_new(message, NULL);
    context->findings++;
    if (context->settings.findings_path)
        append_record(context->settings.findings_path, json_finding(finding));
    if (context->options.on_finding)
        context->options.on_finding(finding, context->options.data);
    else if (is_news(context, finding))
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

static void tell_of_wait(const Kiln__Error *message)
{
    KILN_AUTO(kiln_error) const kiln_error *wait = kiln_error_new(message, NULL);
    (void)fputs(wait->text, stderr);
}

void kiln_context_on_notice(const Kiln__Reply *reply, void *context)
{
    if (reply->kind_case == KILN__REPLY__KIND_FINDING)
        deliver_finding(context, reply->finding);
    else if (reply->kind_case == KILN__REPLY__KIND_OUTPUT && reply->output.len > 0)
        deliver_output(context, reply->output);
    else if (reply->kind_case == KILN__REPLY__KIND_LONG_WAIT)
        tell_of_wait(reply->long_wait);
}
