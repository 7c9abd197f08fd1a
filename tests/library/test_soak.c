/* Clients compute while they, their executors and the daemon are killed at random.
 * $KILN_SOAK_SECONDS and $KILN_SOAK_SEED make it a longer or another run. */
#include "tests/library/common.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { CLIENTS = 3, WORDS = 16384, HANG_SECONDS = 30 };

/* Shared by all processes. Times are those of g_get_monotonic_time(). */
struct board {
    atomic_bool stop;
    _Atomic int64_t last_loss, slowest_notice;
    _Atomic uint64_t wrong, losses;
    struct seat {
        struct board *board;
        uint32_t seed;
        pid_t pid;
        _Atomic uint64_t rounds;
    } seats[CLIENTS];
};

struct client {
    struct board *board;
    GRand *random;
    kiln_context *context;
    kiln_stream *stream, *beside; /* The second only launches, and so posts if it may. */
    kiln_kernel *add;
    kiln_buffer *kept; /* Written once. */
    kiln_buffer *count;
};

static bool holds_ramp(const uint32_t *words, uint32_t first)
{
    for (uint32_t i = 0; i < WORDS; i++)
        if (words[i] != first + i)
            return false;
    return true;
}

static kiln_code make_ramp(struct client *client, uint32_t first, kiln_buffer **ret)
{
    uint32_t words[WORDS];
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = first + i;
    return kiln_buffer_create(client->context, sizeof words, ret)
               ?: kiln_write(client->stream, *ret, 0, words, sizeof words);
}

static kiln_code check_ramp(struct client *client, kiln_buffer *buffer, uint32_t first)
{
    uint32_t words[WORDS];
    kiln_code code = kiln_read(client->stream, buffer, 0, words, sizeof words);
    client->board->wrong += !code && !holds_ramp(words, first);
    return code;
}

static kiln_code check_count(struct client *client, uint32_t expected)
{
    uint32_t count;
    kiln_code code = kiln_read(client->beside, client->count, 0, &count, sizeof count);
    client->board->wrong += !code && expected && count != expected;
    return kiln_write(client->beside, client->count, 0, &(uint32_t){ 0 }, sizeof count) ?: code;
}

static kiln_code play_round(struct client *client)
{
    uint32_t first = g_rand_int(client->random);
    kiln_buffer *buffer = NULL;
    kiln_code code = make_ramp(client, first, &buffer);
    int launches = g_rand_int_range(client->random, 1, 60);
    for (int left = launches; left > 0 && !code; left--) {
        uint32_t amount = g_rand_int(client->random);
        code = submit_add(client->stream, client->add, buffer, WORDS, amount);
        first += amount;
        code = code ?: submit_add(client->beside, client->add, client->count, 1, 1);
    }
    kiln_code beside = check_count(client, code ? 0 : launches);
    code = code ?: check_ramp(client, buffer, first) ?: check_ramp(client, client->kept, 1) ?: beside;
    kiln_buffer_free(buffer);
    return code;
}

static void note_failure(struct board *board, kiln_code code)
{
    if (code != KILN_ERROR_DISCONNECTED && code != KILN_ERROR_EXECUTOR_LOST) {
        (void)fputs(kiln_last_report()->text, stderr);
        board->wrong++;
    }
    board->losses++;
    int64_t delay = g_get_monotonic_time() - board->last_loss;
    if (delay > board->slowest_notice)
        board->slowest_notice = delay;
}

static void use_one_context(struct client *client, struct seat *seat)
{
    kiln_code code = kiln_stream_open(client->context, &client->stream)
                         ?: load_test_kernel(client->context, "add", &client->add)
                         ?: kiln_stream_open(client->context, &client->beside)
 ?: kiln_buffer_create(client->context, sizeof(uint32_t), &client->count)
                         ?: make_ramp(client, 1, &client->kept);
    for (bool usable = !code; usable && !seat->board->stop;) {
        if ((code = play_round(client)))
            note_failure(seat->board, code);
        seat->rounds += !code;
        usable = !code || code == KILN_ERROR_EXECUTOR_LOST;
        usleep(1000);
    }
}

static int run_client(void *data)
{
    struct seat *seat = data;
    struct client client = { seat->board, g_rand_new_with_seed(seat->seed) };
    size_t descriptors = count_descriptors(getpid());
    for (; !seat->board->stop; usleep(1000)) {
        if (kiln_context_open(NULL, &client.context) != KILN_OK)
            continue;
        use_one_context(&client, seat);
        kiln_context_close(client.context);
    }
    return count_descriptors(getpid()) != descriptors;
}

static void seat_client(struct seat *seat, GRand *random)
{
    seat->seed = g_rand_int(random);
    seat->pid = spawn_child(run_client, seat);
}

static void kill_an_executor(struct board *board, int index)
{
    json_auto_t *status = daemon_status();
    json_t *client = json_array_get(json_at(status, "clients"), index);
    pid_t executor = json_integer_value(json_object_get(client, "executor_pid"));
    board->last_loss = g_get_monotonic_time();
    if (executor > 0)
        kill(executor, SIGKILL);
}

static void kill_something(struct board *board, GRand *random, bool spare_daemon)
{
    int victim = g_rand_int_range(random, spare_daemon, 5);
    int index = g_rand_int_range(random, 0, CLIENTS);
    if (victim == 0) {
        board->last_loss = g_get_monotonic_time();
        fixture_kill_daemon(SIGKILL);
        fixture_start_daemon(NULL);
    } else if (victim < 3) {
        kill_an_executor(board, index);
    } else {
        kill(board->seats[index].pid, SIGKILL);
        cr_assert_eq(wait_for_exit(board->seats[index].pid), 128 + SIGKILL, "a client crashed");
        seat_client(&board->seats[index], random);
    }
}

/* A round that was under way may still end, so the second shows that the client has recovered. */
static void await_recovery(struct board *board)
{
    int64_t deadline = g_get_monotonic_time() + HANG_SECONDS * G_USEC_PER_SEC;
    for (struct seat *seat = board->seats; seat < board->seats + CLIENTS; seat++)
        for (uint64_t goal = seat->rounds + 2; seat->rounds < goal; usleep(2000))
            if (g_get_monotonic_time() > deadline)
                cr_assert_fail("client %d hangs:\n%s", seat->pid, fixture_daemon_log());
}

/* The executors of a daemon that was killed come to this process. */
static size_t reap_orphans(const struct board *board)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", gettid()), *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL));
    size_t alive = 0;
    char *next = text;
    for (pid_t child; (child = strtol(next, &next, 10)) > 0;) {
        bool known = child == fixture.daemon;
        for (int i = 0; i < CLIENTS; i++)
            known |= child == board->seats[i].pid;
        alive += !known && waitpid(child, NULL, WNOHANG) == 0;
    }
    return alive;
}

static char *read_daemon_file(const char *name)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/task/%d/%s", fixture.daemon, fixture.daemon, name);
    char *text;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static long daemon_kib(void)
{
    g_autofree char *status = read_daemon_file("status");
    return strtol(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

static bool is_tidy(const struct board *board, size_t descriptors)
{
    g_autofree char *children = read_daemon_file("children");
    return reap_orphans(board) == 0 && !*children &&
           count_descriptors(fixture.daemon) <= descriptors;
}

/* What a daemon holds once it has served a client. */
static size_t count_idle_descriptors(void)
{
    fixture_open(NULL);
    kiln_buffer *buffer = make_buffer(NULL, WORDS * sizeof(uint32_t));
    assert_ok(submit_add(fixture.stream, test_kernel("add"), buffer, WORDS, 1));
    fixture.stream = NULL;
    assert_ok(kiln_context_close(g_steal_pointer(&fixture.context)));
    for (bool reaped = false; !reaped; usleep(20000)) {
        g_autofree char *children = read_daemon_file("children");
        reaped = !*children;
    }
    return count_descriptors(fixture.daemon);
}

static uint64_t kill_for(struct board *board, GRand *random, double seconds, bool spare_daemon)
{
    uint64_t kills = 0;
    int64_t end = g_get_monotonic_time() + seconds * G_USEC_PER_SEC;
    for (; g_get_monotonic_time() < end || kills < 10; kills++) {
        await_recovery(board);
        usleep(g_rand_int_range(random, 0, 20000));
        kill_something(board, random, spare_daemon);
        reap_orphans(board);
    }
    await_recovery(board);
    return kills;
}

Test(soak, loses_nothing_and_leaks_nothing, .fini = fixture_stop, .timeout = 3600)
{
    double seconds = g_ascii_strtod(g_getenv("KILN_SOAK_SECONDS") ?: "2", NULL);
    g_autoptr(GRand) random =
        g_rand_new_with_seed(strtoul(g_getenv("KILN_SOAK_SEED") ?: "1", NULL, 10));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    fixture_start_daemon(NULL);
    size_t descriptors = count_idle_descriptors();
    struct board *board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < CLIENTS; i++) {
        board->seats[i].board = board;
        seat_client(&board->seats[i], random);
    }

    /* One daemon serves the second half, so that what it leaks can add up. */
    uint64_t kills = kill_for(board, random, seconds / 2, false), rounds = 0;
    long kib_before = daemon_kib();
    kills += kill_for(board, random, seconds / 2, true);
    board->stop = true;
    for (int i = 0; i < CLIENTS; i++) {
        cr_expect_eq(wait_for_exit(board->seats[i].pid), 0, "a client crashed or leaked");
        rounds += board->seats[i].rounds;
    }
    for (int tries = 0; !is_tidy(board, descriptors); usleep(10000))
        cr_assert_lt(++tries, HANG_SECONDS * 100, "a process or a descriptor is left");
    cr_assert(board->wrong == 0 && board->losses > 0, "%" PRIu64 " wrong", board->wrong);
    cr_log_info("%" PRIu64 " kills, %" PRIu64 " rounds, %" PRIu64 " losses, the slowest noticed "
                "in %" PRId64 " ms; kilnd went from %ld to %ld KiB",
                kills, rounds, board->losses, board->slowest_notice / 1000, kib_before,
                daemon_kib());
}
