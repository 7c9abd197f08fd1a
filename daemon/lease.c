#include "daemon/lease.h"

#include "daemon/loop.h"
#include "daemon/priority.h"
#include "proto/futex.h"

#define STARTER KILN_MAX_WORKERS

/* Parking takes a moment, and loading code needs no lease: a sixteenth of a core is free. */
#define FREE_FRACTION 16
#define TOLERATED_NS (40 * NS_PER_MS)
#define MAX_OVERDRAFT_NS (1000 * NS_PER_MS)

void lease_init(struct lease *lease, const struct machine *machine, struct kiln_ring *ring,
                pid_t pid)
{
    lease->machine = machine;
    lease->ring = ring;
    lease->pid = pid;
    lease->changed_at = lease->audited_at = uv_hrtime();
    clock_getcpuclockid(pid, &lease->cpu_clock);
    machine_pin(machine, pid, 0, machine->workers);
}

static bool is_awake(const struct lease *lease, unsigned worker)
{
    return lease->ring->awake.words[worker / 64] >> worker % 64 & 1;
}

static void ring(struct lease *lease, unsigned worker)
{
    _Atomic uint32_t *doorbell = &lease->ring->doorbells[worker].rings;
    ++*doorbell;
    if (worker == STARTER || !is_awake(lease, worker))
        futex_wake(doorbell);
}

void lease_ring_first(struct lease *lease)
{
    unsigned first = cores_next(&lease->cores, 0);
    if (first < KILN_MAX_WORKERS)
        ring(lease, first);
}

bool lease_enrol(struct lease *lease, uint32_t worker, uint32_t thread)
{
    if (worker >= lease->machine->workers || lease->threads[worker] ||
        tgkill(lease->pid, thread, 0) < 0)
        return false;
    lease->threads[worker] = thread;
    /* If the CPU has gone offline, the worker runs on any other. */
    machine_pin(lease->machine, thread, worker, 1);
    priority_mark_worker(thread);
    lease->ring->pinned.words[worker / 64] |= UINT64_C(1) << worker % 64;
    ring(lease, worker);
    return true;
}

static void add_lent_time(struct lease *lease, uint64_t now)
{
    lease->lent_ns += (now - lease->changed_at) * cores_count(&lease->cores);
    lease->changed_at = now;
}

static void set_cores(struct lease *lease, struct core_set cores, uint64_t now)
{
    add_lent_time(lease, now);
    for (int i = 0; i < CORE_SET_WORDS; i++)
        if (cores.words[i] != lease->cores.words[i])
            lease->ring->leased.words[i] = cores.words[i];
    lease->cores = cores;
}

void lease_shrink(struct lease *lease, const struct core_set *cores, uint64_t now)
{
    struct core_set lost = cores_without(lease->cores, *cores);
    if (cores_count(&lost) == 0)
        return;
    unsigned first = cores_next(&lease->cores, 0);
    set_cores(lease, cores_common(lease->cores, *cores), now);
    FOR_EACH_CORE (worker, &lost)
        if (lease->threads[worker] && is_awake(lease, worker))
            tgkill(lease->pid, lease->threads[worker], KILN_SIGNAL_PARK);
    if (cores_have(&lost, first))
        lease_ring_first(lease);
}

void lease_extend(struct lease *lease, const struct core_set *cores, uint64_t now)
{
    struct core_set gained = cores_without(*cores, lease->cores);
    set_cores(lease, *cores, now);
    bool unstarted = false;
    FOR_EACH_CORE (worker, &gained) {
        unstarted |= !lease->threads[worker];
        if (lease->threads[worker])
            ring(lease, worker);
    }
    if (unstarted)
        ring(lease, STARTER);
}

bool lease_audit(struct lease *lease, uint64_t now)
{
    uint64_t cpu_ns = clock_ns(lease->cpu_clock);
    if (cpu_ns < lease->cpu_ns)
        return false;
    add_lent_time(lease, now);
    uint64_t taken = lease->overdraft_ns + cpu_ns - lease->cpu_ns;
    uint64_t allowed = lease->lent_ns + (now - lease->audited_at) / FREE_FRACTION;
    lease->overdraft_ns = taken > allowed ? MIN(taken - allowed, MAX_OVERDRAFT_NS) : 0;
    lease->cpu_ns = cpu_ns;
    lease->lent_ns = 0;
    lease->audited_at = now;

    bool stop = lease->overdraft_ns > (lease->stopped ? 0 : TOLERATED_NS);
    if (stop == lease->stopped)
        return false;
    kill(lease->pid, stop ? SIGSTOP : SIGCONT);
    return lease->stopped = stop;
}
