/* kctl check: runs a program under the checker. Each of its processes appends its findings to the
 * file that $KILN_FINDINGS_FILE names, as a line of JSON each, and a line with no `code` to say
 * that it launched a kernel. */
#include "client/kctl/cli.h"
#include "client/kctl/cuda.h"
#include "client/kctl/json.h"
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128 };

struct summary {
    json_t *findings; /* By their kind and place, in order of arrival. */
    bool kernels_ran;
    size_t lost_lines;
};

static struct {
    char *json_path;
    gboolean benign_races;
} flags;

static const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_FILENAME, &flags.json_path, "Write the findings to a file too",
      "FILE" },
    { "benign-races", 0, 0, G_OPTION_ARG_NONE, &flags.benign_races,
      "Report races that store equal values too", NULL },
    { NULL },
};

static volatile sig_atomic_t child;

static void forward_signal(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    /* What the terminal sends reaches the child by itself. */
    if (child > 0 && info->si_code != SI_KERNEL)
        kill(child, number);
}

/* An OpenCL program that chose another platform would pass unchecked. */
static char **prefer_kiln(char **environment)
{
    /* Without any list, DPC++ hides all platforms but Intel's. */
    environment = g_environ_setenv(environment, "SYCL_DEVICE_ALLOWLIST", "", FALSE);
    g_autofree char *driver = path_in_prefix(KILN_LIBDIR "/libkiln-opencl.so");
    if (!g_file_test(driver, G_FILE_TEST_EXISTS))
        return environment;
    return g_environ_setenv(environment, "OCL_ICD_VENDORS", driver, FALSE);
}

static bool run_program(char **argv, const char *findings_path, int *ret_status, GError **error)
{
    g_auto(GStrv) environment = prefer_kiln(g_get_environ());
    environment = g_environ_setenv(environment, "KILN_CHECK",
                                   flags.benign_races ? "benign-races" : "1", TRUE);
    environment = g_environ_setenv(environment, "KILN_FINDINGS_FILE", findings_path, TRUE);
    GPid pid;
    if (!g_spawn_async(NULL, argv, environment,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                       NULL, NULL, &pid, error))
        return false;

    /* A program that is interrupted still gets its summary. */
    child = pid;
    struct sigaction forward = { .sa_sigaction = forward_signal,
                                 .sa_flags = SA_SIGINFO | SA_RESTART };
    sigaction(SIGINT, &forward, NULL);
    sigaction(SIGTERM, &forward, NULL);
    int status;
    if (waitpid(pid, &status, 0) < 0)
        return refuse(error, "cannot wait for %s: %s", argv[0], g_strerror(errno));
    child = 0;
    *ret_status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS + WTERMSIG(status);
    return true;
}

static void append_location(GString *text, const char *lead, const json_t *owner)
{
    const json_t *location = json_object_get(owner, "location");
    if (json_is_object(location))
        g_string_append_printf(text, "%s %s line %lld column %lld", lead,
                               member_text(location, "file"), member_count(location, "line"),
                               member_count(location, "column"));
}

/* What tells one fault from another. It is not in a compiler's form, or an editor would list each
 * finding twice. */
static char *place_of(const json_t *finding)
{
    const char *kernel = member_text(finding, "kernel");
    g_autoptr(GString) place = g_string_new(member_text(finding, "code"));
    if (kernel)
        g_string_append_printf(place, " in %s", kernel);
    append_location(place, ", at", finding);
    if (member_is(finding, "code", "race"))
        append_location(place, " and", json_array_get(json_object_get(finding, "notes"), 0));
    return plain_text(place->str);
}

static void add_line(struct summary *summary, const char *line)
{
    g_autoptr(json_t) record = json_loads(line, 0, NULL);
    summary->lost_lines += !record;
    summary->kernels_ran |= record != NULL;
    if (!member_text(record, "code"))
        return;
    g_autofree char *place = place_of(record);
    json_t *known = json_object_get(summary->findings, place);
    if (known)
        json_object_set_new(
            known, "count",
            json_integer(member_count(known, "count") + member_count(record, "count")));
    else
        json_object_set(summary->findings, place, record);
}

static void print_summary(const struct summary *summary, int program_status)
{
    size_t count = json_object_size(summary->findings);
    if (count)
        fprintf(stderr, "kctl check: %zu finding%s", count, plural(count));
    else
        fputs(summary->kernels_ran || summary->lost_lines
                  ? "kctl check: no findings"
                  : "kctl check: nothing was checked, as no kernel ran on Kiln",
              stderr);
    if (summary->lost_lines)
        fprintf(stderr, ", and %zu more that could not be read", summary->lost_lines);
    if (program_status)
        fprintf(stderr, "; the program's status was %d", program_status);
    fputc('\n', stderr);

    const char *place;
    json_t *finding;
    json_object_foreach (summary->findings, place, finding) {
        long long times = member_count(finding, "count");
        fprintf(stderr, "  %s (%lld time%s)\n", place, times, plural(times));
    }
}

static bool write_json(const struct summary *summary, int status, const char *path, GError **error)
{
    json_t *list = json_array(), *finding;
    const char *place;
    json_object_foreach (summary->findings, place, finding)
        json_array_append(list, finding);
    g_autoptr(json_t) report = json_pack("{s:i, s:b, s:o}", "program_status", status, "checked",
                                         summary->kernels_ran, "findings", list);
    g_autofree char *json = json_dumps(report, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    return write_file(path, text, strlen(text), error);
}

static int summarise(FILE *lines, int status, const char *json_path)
{
    g_autoptr(json_t) findings = json_object();
    struct summary summary = { .findings = findings };
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, lines) > 0;)
        add_line(&summary, line);
    print_summary(&summary, status);

    g_autoptr(GError) error = NULL;
    if (json_path && !write_json(&summary, status, json_path, &error))
        return complain(EXIT_FAILURE, "%s", error->message);
    return json_object_size(findings) || summary.lost_lines ? EXIT_FAILURE : status;
}

int command_check(char **words)
{
    static const struct usage usage = {
        "-- PROGRAM [ARGUMENT...]",
        "Runs a program, unchanged, with all its kernels and those of its children under the\n"
        "checker: races, accesses out of bounds, uninitialised memory, divergent barriers and\n"
        "divisions by zero.",
        "The exit status is 1 if anything was found, and otherwise the program's.\n",
        .options_first = true,
    };
    g_auto(GStrv) operands = g_strdupv(words);
    if (!parse_options(&operands, &usage, entries))
        return EXIT_USAGE;
    char **program = operands + 1 + (g_strcmp0(operands[1], "--") == 0);
    if (!*program)
        return complain(EXIT_USAGE, "check needs a PROGRAM; see 'kctl check --help'");
    if (g_strcmp0(flags.json_path, "--") == 0)
        return complain(EXIT_USAGE, "--json needs a FILE; see 'kctl check --help'");
    if (!check_output(flags.json_path))
        return EXIT_USAGE;
    if (!put_cuda_first())
        return EXIT_FAILURE;

    g_autoptr(GError) error = NULL;
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("kiln-findings-XXXXXX", &path, &error);
    if (fd < 0)
        return complain(EXIT_FAILURE, "%s", error->message);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    g_autoptr(FILE) lines = fdopen(fd, "r");
    int status = 0;
    bool ran = run_program(program, path, &status, &error);
    unlink(path);
    return ran ? summarise(lines, status, flags.json_path)
               : complain(EXIT_USAGE, "%s", error->message);
}
