#include "runtime/exec/print.h"

#include "runtime/exec/runner.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

/* The C library works out a number's digits on the fiber's stack. */
enum { MAX_NUMBER_PRECISION = 2048 };

struct conversion {
    char flags[8];
    int width, precision; /* The precision is negative if there is none. */
    unsigned lanes;       /* Zero for a scalar. */
    unsigned bytes;       /* As the length modifier says, or zero. */
    char kind;
};

struct call {
    struct runner *runner;
    const char *format;
    const uint8_t *arguments;
    size_t offset;
    int taken;
    bool too_long;
};

static uint64_t take(struct call *call, unsigned bytes)
{
    uint64_t value = 0; /* The supported CPUs are little-endian. */
    call->offset = align_up(call->offset, bytes);
    memcpy(&value, call->arguments + call->offset, bytes);
    call->offset += bytes;
    return value;
}

static int parse_number(struct call *call)
{
    if (*call->format == '*') {
        call->format++;
        call->taken++;
        int64_t given = (int32_t)take(call, sizeof(int32_t));
        return MAX(MIN(given, (int64_t)KILN_MAX_OUTPUT_BYTES + 1), -(int64_t)KILN_MAX_OUTPUT_BYTES);
    }
    uint64_t number = 0;
    for (; isdigit((unsigned char)*call->format); call->format++)
        number = MIN(number * 10 + (*call->format - '0'), KILN_MAX_OUTPUT_BYTES + 1);
    return number;
}

static unsigned parse_length(struct call *call)
{
    static const struct {
        char text[3];
        unsigned bytes;
    } modifiers[] = { { "hh", 1 }, { "hl", 4 }, { "h", 2 }, { "ll", 8 }, { "l", 8 },
                      { "z", 8 },  { "j", 8 },  { "t", 8 }, { "L", 8 } };
    for (size_t i = 0; i < sizeof modifiers / sizeof *modifiers; i++) {
        size_t length = strlen(modifiers[i].text);
        if (strncmp(call->format, modifiers[i].text, length) == 0) {
            call->format += length;
            return modifiers[i].bytes;
        }
    }
    return 0;
}

/* Reads what follows a percent sign. */
static bool parse(struct call *call, struct conversion *conversion)
{
    *conversion = (struct conversion){ .precision = -1 };
    for (size_t count = 0; *call->format && strchr("-+ #0", *call->format); call->format++)
        if (!strchr(conversion->flags, *call->format))
            conversion->flags[count++] = *call->format;
    conversion->width = parse_number(call);
    if (*call->format == '.') {
        call->format++;
        conversion->precision = parse_number(call);
    }
    if (*call->format == 'v') {
        call->format++;
        unsigned lanes = conversion->lanes = parse_number(call);
        if (lanes != 2 && lanes != 3 && lanes != 4 && lanes != 8 && lanes != 16)
            return false;
    }
    conversion->bytes = parse_length(call);
    conversion->kind = *call->format;
    if (!conversion->kind ||
        !strchr(conversion->lanes ? "diouxXfFeEgGaA" : "diouxXfFeEgGaAcsp", conversion->kind))
        return false;
    call->format++;
    return conversion->kind == 's' || conversion->precision <= MAX_NUMBER_PRECISION;
}

/* The arguments must have been read once already: the worker is shielded here. */
static void append(struct call *call, const char *format, ...)
{
    struct kiln_bytes *text = &call->runner->text;
    runner_shield(call->runner);
    for (size_t room = 128; !call->too_long;) {
        char *end = (char *)kiln_bytes_reserve(text, room);
        va_list arguments;
        va_start(arguments, format);
        size_t length = end ? (size_t)vsnprintf(end, room, format, arguments) : SIZE_MAX;
        va_end(arguments);
        call->too_long = length > KILN_MAX_OUTPUT_BYTES - text->end;
        if (length < room && !call->too_long) {
            text->end += length;
            break;
        }
        room = length + 1;
    }
    runner_expose(call->runner);
}

static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

static double float_value(uint64_t bits, unsigned bytes)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } value = { bits };
    return bytes == 8 ? value.wide : bytes == 4 ? value.narrow : half_value(bits);
}

static void append_number(struct call *call, const struct conversion *conversion)
{
    bool is_float = !strchr("diouxX", conversion->kind);
    unsigned bytes = conversion->bytes ? conversion->bytes : 4;
    unsigned stored = conversion->lanes ? bytes : is_float ? 8 : MAX(bytes, 4);
    uint64_t bits = take(call, stored);

    char format[24];
    (void)snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_float ? "" : "j",
                   conversion->kind);
    unsigned spare = 64 - 8 * bytes;
    if (is_float)
        append(call, format, conversion->width, conversion->precision, float_value(bits, stored));
    else if (strchr("di", conversion->kind))
        append(call, format, conversion->width, conversion->precision,
               (intmax_t)(bits << spare) >> spare);
    else
        append(call, format, conversion->width, conversion->precision, bits << spare >> spare);
}

static void append_string(struct call *call, const struct conversion *conversion, int width)
{
    const char *string = (const char *)take(call, sizeof string);
    if (!string)
        string = "(null)";
    size_t most =
        conversion->precision < 0 ? KILN_MAX_OUTPUT_BYTES + 1 : (size_t)conversion->precision;
    append(call, "%*.*s", width, (int)strnlen(string, most), string);
}

static void convert(struct call *call, const struct conversion *conversion)
{
    int width = strchr(conversion->flags, '-') ? -abs(conversion->width) : conversion->width;
    call->taken++;
    if (conversion->kind == 's') {
        append_string(call, conversion, width);
    } else if (conversion->kind == 'c') {
        append(call, "%*c", width, (int)take(call, sizeof(int32_t)));
    } else if (conversion->kind == 'p') {
        append(call, "%*p", width, (void *)take(call, sizeof(void *)));
    } else {
        append_number(call, conversion);
        for (unsigned lane = 1; lane < conversion->lanes; lane++) {
            append(call, ",");
            append_number(call, conversion);
        }
    }
}

/* False if the format is invalid. Its rest is then printed as it stands. */
static bool render(struct call *call)
{
    for (;;) {
        size_t literal = strcspn(call->format, "%");
        const char *percent = call->format + literal;
        append(call, "%.*s", (int)literal, call->format);
        if (!*percent)
            return true;
        call->format = percent + 1;
        struct conversion conversion;
        if (*call->format == '%') {
            call->format++;
            append(call, "%%");
        } else if (parse(call, &conversion)) {
            convert(call, &conversion);
        } else {
            append(call, "%.*s", (int)strlen(percent), percent);
            return false;
        }
    }
}

static void send_output(const struct job *job, const void *text, size_t length)
{
    Kiln__Report report = KILN__REPORT__INIT;
    report.queue = job_index(job);
    report.sequence = job->sequence;
    report.kind_case = KILN__REPORT__KIND_OUTPUT;
    report.output = (ProtobufCBinaryData){ length, (uint8_t *)text };
    send_report(&report);
}

static void send_held(struct job *job, size_t at_least)
{
    struct kiln_bytes *held = &job->output.held;
    while (held->end - held->start >= at_least) {
        size_t length = MIN(held->end - held->start, KILN_MAX_CHUNK_BYTES);
        send_output(job, held->data + held->start, length);
        held->start += length;
    }
}

static bool keep(const struct call *call)
{
    struct output *output = &call->runner->job->output;
    const struct kiln_bytes *text = &call->runner->text;
    pthread_mutex_lock(&output->lock);
    bool fits =
        !output->full && !call->too_long && text->end <= KILN_MAX_OUTPUT_BYTES - output->total;
    uint8_t *room = fits ? kiln_bytes_reserve(&output->held, text->end + 1) : NULL;
    if (room) {
        memcpy(room, text->data, text->end);
        output->held.end += text->end;
        output->total += text->end;
        send_held(call->runner->job, KILN_MAX_CHUNK_BYTES);
    } else {
        output->full = true;
    }
    pthread_mutex_unlock(&output->lock);
    return room;
}

int32_t print(struct kiln_unit *unit, const char *format, const void *arguments)
{
    if (!format || job_of(unit)->output.full)
        return -1;
    struct call call = { this_runner, format, arguments };
    call.runner->text.end = 0;
    bool valid = render(&call);
    runner_shield(call.runner);
    bool kept = keep(&call);
    runner_expose(call.runner);
    return valid && kept ? call.taken : -1;
}

void print_end(struct job *job)
{
    struct output *output = &job->output;
    if (!output->held.data && !output->full)
        return;
    send_held(job, 1);
    if (output->full) {
        char notice[128];
        send_output(job, notice,
                    snprintf(notice, sizeof notice,
                             "\nkiln: the rest is lost: a launch may print %" PRIu64 " bytes\n",
                             KILN_MAX_OUTPUT_BYTES));
    }
    kiln_bytes_done(&output->held);
    output->total = 0;
    output->full = false;
}
