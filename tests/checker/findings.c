#include "tests/checker/findings.h"

enum { MAX_LINES = 1000 };

static GString *text;
static uint32_t codes_by_line[MAX_LINES]; /* A bit for each. */

static void keep(const kiln_error *finding, void *data)
{
    (void)data;
    g_string_append(text, finding->text);
    codes_by_line[finding->location.line % MAX_LINES] |= 1U << finding->code;
    if (finding->code == KILN_ERROR_RACE)
        codes_by_line[finding->notes[0].location.line % MAX_LINES] |= 1U << finding->code;
}

void start_with_findings(void)
{
    const char *workers = g_getenv("KILN_TEST_WORKERS");
    text = g_string_new("");
    fixture_start_daemon((const char *[]){ workers ? "--workers" : NULL, workers, NULL });
    fixture_open(&(kiln_context_options){ sizeof(kiln_context_options), .on_finding = keep });
}

void forget_findings(void)
{
    g_string_truncate(text, 0);
    memset(codes_by_line, 0, sizeof codes_by_line);
}

const char *found_text(void)
{
    return text->str;
}

char *found_lines(void)
{
    GString *lines = g_string_new("");
    for (unsigned line = 0; line < MAX_LINES; line++)
        for (uint32_t rest = codes_by_line[line]; rest; rest &= rest - 1)
            g_string_append_printf(lines, "%u: %s\n", line, kiln_code_name(__builtin_ctz(rest)));
    return g_string_free(lines, false);
}
