#include "client/lib/report.h"

#include "client/lib/error.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <string.h>

static _Thread_local struct kiln_saved_report last;
static pthread_key_t release_at_thread_exit;
static bool have_key;

static void clear(void *state)
{
    struct kiln_saved_report *report = state;
    for (size_t i = 0; i < report->report.error_count; i++)
        kiln_error_free(report->errors[i]);
    free(report->text);
    *report = (struct kiln_saved_report){ 0 };
}

__attribute__((constructor)) static void create_key(void)
{
    have_key = pthread_key_create(&release_at_thread_exit, clear) == 0;
}

const kiln_report *kiln_last_report(void)
{
    static const kiln_report none = { .text = "" };
    return last.report.error_count ? &last.report : &none;
}

void kiln_report_save(struct kiln_saved_report *saved)
{
    *saved = KILN_EXCHANGE(last, (struct kiln_saved_report){ 0 });
}

void kiln_report_restore(const struct kiln_saved_report *saved)
{
    clear(&last);
    last = *saved;
}

static char *format(const kiln_report *report)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    for (size_t i = 0; i < report->error_count; i++)
        (void)fputs(report->errors[i]->text, out);
    if (report->more_errors)
        (void)fprintf(out, "kiln: note: %" PRIu64 " more %s not shown\n", report->more_errors,
                      report->more_errors == 1 ? "error is" : "errors are");
    if (report->skipped)
        (void)fprintf(out, "kiln: note: %" PRIu64 " later %s skipped\n", report->skipped,
                      report->skipped == 1 ? "command was" : "commands were");
    return kiln_close_text(out, &text);
}

/* Takes the errors over. They are made first, since they may quote the report that they replace. */
static kiln_code replace(const kiln_error **errors, size_t count, uint64_t more, uint64_t skipped)
{
    clear(&last);
    if (have_key)
        pthread_setspecific(release_at_thread_exit, &last);
    memcpy(last.errors, errors, count * sizeof *errors);
    last.report = (kiln_report){ last.errors, count, more, skipped };
    last.text = format(&last.report);
    last.report.text = last.text ?: errors[0]->text;
    return errors[0]->code;
}

static kiln_code replace_by_one(const kiln_error *error)
{
    return replace(&error, 1, 0, 0);
}

static kiln_code report_sentence(kiln_code code, const char *sentence, const char *text)
{
    Kiln__Error error = KILN__ERROR__INIT;
    error.code = (Kiln__Code)code;
    error.sentence = (char *)sentence;
    return replace_by_one(kiln_error_new(&error, text));
}

kiln_code kiln_report_no_memory(void)
{
    return replace_by_one(&kiln_error_no_memory);
}

kiln_code kiln_report_fail(kiln_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sentence;
    int length = vasprintf(&sentence, format, arguments);
    va_end(arguments);
    if (length < 0)
        return kiln_report_no_memory();
    code = report_sentence(code, sentence, NULL);
    free(sentence);
    return code;
}

kiln_code kiln_report_errno(const char *format, ...)
{
    int number = errno;
    char action[KILN_MAX_SENTENCE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(action, sizeof action, format, arguments);
    va_end(arguments);

    kiln_code code = KILN_ERROR_SYSTEM;
    if (number == ENOMEM)
        code = KILN_ERROR_NO_MEMORY;
    else if (number == EACCES || number == EPERM)
        code = KILN_ERROR_PERMISSION;
    errno = number;
    return kiln_report_fail(code, "%s: %m", action);
}

kiln_code kiln_report_text(kiln_code code, const char *text)
{
    return report_sentence(code, text, text);
}

kiln_code kiln_report_failure(const struct kiln_failure *failure)
{
    return report_sentence((kiln_code)failure->code, failure->sentence, NULL);
}

kiln_code kiln_report_error(const Kiln__Error *error)
{
    return replace_by_one(kiln_error_new(error, NULL));
}

kiln_code kiln_report_outcome(const Kiln__Outcome *outcome)
{
    if (outcome->n_errors == 0 && !outcome->failed)
        return KILN_OK;
    if (outcome->n_errors == 0)
        return kiln_report_fail(KILN_ERROR_DEPENDENCY,
                                "the command was skipped after an error in its stream");

    const kiln_error *errors[KILN_MAX_SINK_ERRORS];
    size_t count = 0;
    for (; count < outcome->n_errors && count < KILN_MAX_SINK_ERRORS; count++)
        errors[count] = kiln_error_new(outcome->errors[count], NULL);
    return replace(errors, count, outcome->more_errors + (outcome->n_errors - count),
                   outcome->skipped);
}

kiln_code kiln_copy_options(void *to, size_t size, const void *from, const char *type_name)
{
    enum { MAX_BYTES = 4096 }; /* Anything longer is a size that was never set. */
    if (!from)
        return kiln_report_fail(KILN_ERROR_INVALID, "the %s is NULL", type_name);
    size_t given = *(const size_t *)from;
    if (given < sizeof given || given > MAX_BYTES)
        return kiln_report_fail(KILN_ERROR_INVALID,
                                "the %s has size %zu; set its first field to sizeof(%s), or %zu",
                                type_name, given, type_name, size);
    for (size_t i = size; i < given; i++)
        if (((const uint8_t *)from)[i])
            return kiln_report_fail(KILN_ERROR_UNSUPPORTED,
                                    "the %s sets byte %zu, but this release knows only %zu bytes",
                                    type_name, i, size);
    if (given < size)
        memset(to, 0, size);
    memcpy(to, from, given < size ? given : size);
    return KILN_OK;
}
