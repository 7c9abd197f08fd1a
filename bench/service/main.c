/* How an OpenCL runtime shares the machine between programs. docs/service.md has the results. */
#include "bench/measure.h"
#include "bench/service/clients.h"
#include "bench/service/footprint.h"

#include <signal.h>
#include <stdio.h>

enum { WINDOW_US = 3000000, BUSY_CLIENTS = 8 };

static void print_row(const char *name, double value, const char *unit)
{
    printf("%s\t%.4g\t%s\n", name, value, unit);
    (void)fflush(stdout);
}

/* Gives the launches a second of each of the first `count` clients, and returns their sum. */
static double count_launches(int count, double *rates)
{
    double start = milliseconds_now(), sum = 0;
    for (int i = 0; i < count; i++)
        rates[i] = board->launches[i];
    g_usleep(WINDOW_US);
    for (int i = 0; i < count; i++)
        sum += rates[i] = (board->launches[i] - rates[i]) * 1000 / (milliseconds_now() - start);
    return sum;
}

static void measure_latency(void)
{
    double rates[2];
    client_start(ROLE_BUSY, 100);
    client_start(ROLE_TIMED, 0.1);
    count_launches(2, rates);
    clients_stop();
    print_row("short_p50", median_of(board->samples, board->sample_count), "ms");
    print_row("short_p99", board->samples[board->sample_count * 99 / 100], "ms");
    print_row("short_launches", rates[1], "1/s");
    print_row("long_launches", rates[0], "1/s");
}

static void measure_throughput(void)
{
    double rates[BUSY_CLIENTS];
    client_start(ROLE_BUSY, 10);
    double alone = count_launches(1, rates);
    for (int i = 1; i < BUSY_CLIENTS; i++)
        client_start(ROLE_BUSY, 10);
    double together = count_launches(BUSY_CLIENTS, rates);
    clients_stop();
    median_of(rates, BUSY_CLIENTS);
    print_row("eight_over_one", together / alone, "ratio");
    print_row("largest_over_smallest_share", rates[BUSY_CLIENTS - 1] / rates[0], "ratio");
}

static void measure_crowd(int count)
{
    const char *const names[] = { "service", "kiln-exec", "kilnd" };
    struct footprint before[3], settled[3];
    for (int i = 0; i < 3; i++)
        before[i] = footprint_of(names[i]);
    pid_t clients[MAX_CLIENTS];
    for (int i = 0; i < count; i++)
        clients[i] = client_start(ROLE_IDLE, 0);
    g_usleep(WINDOW_US / 2);
    for (int i = 2; i >= 0; i--)
        settled[i] = footprint_of(names[i]);
    double cpu_ms = 0, proportional = 0;
    g_usleep(WINDOW_US);
    for (int i = 0; i < 3; i++) {
        cpu_ms += footprint_of(names[i]).cpu_ms - settled[i].cpu_ms;
        proportional += settled[i].proportional_mb - before[i].proportional_mb;
    }
    for (int i = 0; i < count; i++)
        kill(clients[i], SIGKILL);
    clients_stop();

    print_row("clients", count, "count");
    print_row("client_resident", (settled[0].resident_mb - before[0].resident_mb) / count, "MB");
    print_row("executor_resident", (settled[1].resident_mb - before[1].resident_mb) / count, "MB");
    print_row("daemon_growth", (settled[2].resident_mb - before[2].resident_mb) / count, "MB");
    print_row("all_proportional", proportional / count, "MB");
    print_row("idle_cpu", cpu_ms * 1e6 / WINDOW_US, "ms/s");
}

/* Only Kiln can do this. The time includes the start of kctl. */
static void measure_cancel(void)
{
    double times[9];
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        client_start(ROLE_DOOMED, 0);
        g_usleep(100000);
        double start = milliseconds_now();
        g_autofree char *said = NULL;
        if (!g_spawn_command_line_sync("kctl cancel --all", &said, NULL, NULL, NULL))
            give_up("kctl is not in the PATH");
        clients_stop();
        times[i] = board->failed_at_ms - start;
    }
    print_row("cancel_p50", median_of(times, G_N_ELEMENTS(times)), "ms");
    print_row("cancel_max", times[G_N_ELEMENTS(times) - 1], "ms");
}

int main(int argc, char **argv)
{
    guint64 crowd = 256;
    const char *what = argc > 1 ? argv[1] : "";
    if (argc > 2 && !g_ascii_string_to_unsigned(argv[2], 10, 1, MAX_CLIENTS, &crowd, NULL))
        what = "";
    if (!g_strv_contains((const char *[]){ "latency", "throughput", "crowd", "cancel", NULL },
                         what))
        give_up("usage: service latency | throughput | crowd [CLIENTS] | cancel");
    clients_calibrate();
    if (strcmp(what, "latency") == 0)
        measure_latency();
    else if (strcmp(what, "throughput") == 0)
        measure_throughput();
    else if (strcmp(what, "crowd") == 0)
        measure_crowd(crowd);
    else
        measure_cancel();
    return 0;
}
