#include "daemon/base/log.h"

#include "daemon/base/text.h"

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <glib.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>

enum { MAX_WAITING_LINES = 4096, MAX_LINE_BYTES = 2048, MAX_FIELDS = 12 };

#define MESSAGE_FIELD "MESSAGE="

/* Each item is a GPtrArray of journal fields with the message first. An empty one ends the log. */
static GAsyncQueue *lines;
static pthread_t writer;
static uint64_t dropped, max_file_bytes;

static void write_to_journal(const GPtrArray *fields)
{
    struct iovec parts[MAX_FIELDS];
    for (guint i = 0; i < fields->len; i++)
        parts[i] = (struct iovec){ fields->pdata[i], strlen(fields->pdata[i]) };
    sd_journal_sendv(parts, fields->len);
}

static void write_to_stderr(const char *line)
{
    struct stat file;
    if (max_file_bytes && fstat(STDERR_FILENO, &file) == 0 &&
        (uint64_t)file.st_size >= max_file_bytes && ftruncate(STDERR_FILENO, 0) == 0) {
        lseek(STDERR_FILENO, 0, SEEK_SET);
        dprintf(STDERR_FILENO, "kilnd: the log was full, and starts again here\n");
    }
    dprintf(STDERR_FILENO, "kilnd: %s\n", line);
}

static void *write_lines(void *queue)
{
    bool journal = g_log_writer_is_journald(STDERR_FILENO);
    for (;;) {
        g_autoptr(GPtrArray) fields = g_async_queue_pop(queue);
        if (fields->len == 0)
            return NULL;
        if (journal)
            write_to_journal(fields);
        else
            write_to_stderr((char *)fields->pdata[0] + strlen(MESSAGE_FIELD));
    }
}

void log_start(uint64_t file_bytes)
{
    max_file_bytes = file_bytes;
    lines = g_async_queue_new();
    if (pthread_create(&writer, NULL, write_lines, lines) != 0)
        g_clear_pointer(&lines, g_async_queue_unref);
}

void log_stop(void)
{
    if (!lines)
        return;
    g_async_queue_push(lines, g_ptr_array_new());
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    if (pthread_timedjoin_np(writer, NULL, &deadline) == 0)
        g_async_queue_unref(lines);
    lines = NULL;
}

static void describe(const struct log_subject *subject, GString *message, GPtrArray *fields)
{
    g_string_append_printf(message, "client '%s' (pid %d)", subject->client, subject->pid);
    g_ptr_array_add(fields, g_strconcat("KILN_CLIENT=", subject->client, NULL));
    g_ptr_array_add(fields, g_strdup_printf("KILN_CLIENT_PID=%d", subject->pid));
    g_ptr_array_add(fields, g_strdup_printf("KILN_CLIENT_UID=%u", subject->uid));
    if (subject->context) {
        g_string_append_printf(message, ", context %" PRIu64, subject->context);
        g_ptr_array_add(fields, g_strdup_printf("KILN_CONTEXT=%" PRIu64, subject->context));
    }
    if (subject->stream) {
        g_string_append_printf(message, ", stream %" PRIu32, subject->stream);
        g_ptr_array_add(fields, g_strdup_printf("KILN_STREAM=%" PRIu32, subject->stream));
    }
    if (subject->command) {
        g_string_append_printf(message, ", command %" PRIu64, subject->command);
        g_ptr_array_add(fields, g_strdup_printf("KILN_COMMAND=%" PRIu64, subject->command));
    }
    if (subject->kernel && *subject->kernel) {
        g_string_append_printf(message, ", kernel '%s'", subject->kernel);
        g_ptr_array_add(fields, g_strconcat("KILN_KERNEL=", subject->kernel, NULL));
    }
    if (subject->code) {
        g_string_append_printf(message, ": %s", subject->code);
        g_ptr_array_add(fields, g_strconcat("KILN_CODE=", subject->code, NULL));
    }
    g_string_append(message, ": ");
}

void log_line(int priority, const struct log_subject *subject, const char *format, ...)
{
    if (!lines)
        return;
    if (g_async_queue_length(lines) >= MAX_WAITING_LINES) {
        dropped++;
        return;
    }
    g_autoptr(GString) message = g_string_new(MESSAGE_FIELD);
    if (dropped > 0)
        g_string_append_printf(message, "(%" PRIu64 " lines were dropped) ", dropped);
    dropped = 0;

    GPtrArray *fields = g_ptr_array_new_full(MAX_FIELDS, g_free);
    if (subject)
        describe(subject, message, fields);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(message, format, arguments);
    va_end(arguments);

    g_ptr_array_insert(fields, 0,
                       text_line(g_strdelimit(message->str, "\n\t", ' '), MAX_LINE_BYTES));
    g_ptr_array_add(fields, g_strdup_printf("PRIORITY=%d", priority));
    g_ptr_array_add(fields, g_strdup("SYSLOG_IDENTIFIER=kilnd"));
    g_async_queue_push(lines, fields);
}
