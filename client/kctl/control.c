/* kctl cancel and kctl trace: one request to the daemon each. */
#include "client/kctl/view.h"

#include <inttypes.h>
#include <stdlib.h>

int command_cancel(char **words)
{
    static const struct usage usage = {
        "(CONTEXT... | --all)",
        "Ends the running and queued work of clients, which get the error 'cancelled'.",
        "'kctl status' shows each client's CONTEXT number. Root and the daemon's owner may cancel\n"
        "anyone's work, and others their own.\n"
    };
    g_autofree char *socket = NULL;
    gboolean all = FALSE;
    const GOptionEntry entries[] = {
        { "all", 0, 0, G_OPTION_ARG_NONE, &all, "All the work that you may cancel", NULL },
        SOCKET_OPTION(&socket),
        { NULL },
    };
    g_auto(GStrv) operands = g_strdupv(words);
    if (!parse_options(&operands, &usage, entries))
        return EXIT_USAGE;
    if (!operands[1] == !all)
        return complain(EXIT_USAGE, "give either the CONTEXT numbers from 'kctl status', or --all");

    size_t count = all ? 1 : g_strv_length(operands + 1);
    g_autofree uint64_t *contexts = g_new0(uint64_t, count);
    for (size_t i = 0; !all && i < count; i++)
        if (!read_count(operands[i + 1], 1, &contexts[i]))
            return complain(EXIT_USAGE, "'%s' is not the number of a context%s", operands[i + 1],
                            number_advice(operands[i + 1]));

    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        uint64_t streams;
        if (kiln_daemon_cancel(socket, contexts[i], &streams) != KILN_OK) {
            status = complain_of_kiln();
            continue;
        }
        if (streams)
            printf("Cancelled the work of %" PRIu64 " stream%s", streams, plural(streams));
        else
            printf("There was no work to cancel");
        printf("%s%s.\n", all ? "" : " in context ", all ? "" : operands[i + 1]);
    }
    return status;
}

int command_trace(char **words)
{
    static const struct usage usage = {
        NULL, "Records what each core and each stream does, as Chrome trace events.",
        "Open the file at https://ui.perfetto.dev.\n"
    };
    g_autofree char *socket = NULL, *output = NULL, *seconds_text = NULL;
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
          "Where it goes (default: kiln-trace.json; - is standard output)", "FILE" },
        { "seconds", 0, 0, G_OPTION_ARG_FILENAME, &seconds_text, "How long to record (default: 5)",
          "SECONDS" },
        SOCKET_OPTION(&socket),
        { NULL },
    };
    double seconds = 5;
    if (!parse_only_options(words, &usage, entries) ||
        !parse_seconds("--seconds", seconds_text, &seconds) || !check_output(output))
        return EXIT_USAGE;

    g_autofree char *json = NULL;
    fprintf(stderr, "Recording for %g s.\n", seconds);
    if (kiln_daemon_trace(socket, seconds, &json) != KILN_OK)
        return complain_of_kiln();
    const char *path = output ? output : "kiln-trace.json";
    g_autoptr(GError) error = NULL;
    if (!write_file(path, json, strlen(json), &error))
        return complain(EXIT_FAILURE, "%s", error->message);
    if (!g_str_equal(path, "-"))
        fprintf(stderr, "Wrote %s, which https://ui.perfetto.dev opens.\n", path);
    return EXIT_SUCCESS;
}
