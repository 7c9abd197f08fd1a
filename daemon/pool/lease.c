#include "daemon/pool/lease.h"

#include "daemon/base/loop.h"
#include "daemon/base/priority.h"
#include "proto/futex.h"

/* Parking takes a moment, and loading code needs no lease: a sixteenth of a core is free. */
#define FREE_FRACTION 16
#define TOLERATED_NS (40 * NS_PER_MS)
#define MAX_OVERDRAFT_NS (1000 * NS_PER_MS)

void lease_init(struct lease *lease, const struct machine *machine, struct kiln_control *control,
                pid_t pid)
{
    lease->machine = machine;
    lease->control = control;
    lease->pid = pid;
    lease->changed_at = lease->audited_at = uv_hrtime();
    clock_getcpuclockid(pid, &lease->cpu_clock);
    machine_pin(machine, pid, 0, machine->workers);
}

void lease_wake_for_work(struct lease *lease)
{
    wake_for_work(lease->control, lease->machine->workers);
}

void lease_wake_all(struct lease *lease)
{
    FOR_EACH_CORE (worker, &lease->cores)
        wake_worker(lease->control, worker);
}

bool lease_enrol(struct lease *lease, uint32_t worker, uint32_t thread)
{
    if (worker >= lease->machine->workers || lease->threads[worker])
        return false;
    /* The executor may have died since it wrote, and then its exit tells why. */
    if (tgkill(lease->pid, thread, 0) < 0)
        return true;
    lease->threads[worker] = thread;
    /* If the CPU has gone offline, the worker runs on any other. */
    machine_pin(lease->machine, thread, worker, 1);
    priority_mark_worker(thread);
    lease->control->pinned.words[worker / 64] |= UINT64_C(1) << worker % 64;
    wake_worker(lease->control, worker);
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
            lease->control->leased.words[i] = cores.words[i];
    lease->cores = cores;
}

void lease_shrink(struct lease *lease, const struct core_set *cores, uint64_t now)
{
    struct core_set lost = cores_without(lease->cores, *cores);
    if (cores_count(&lost) == 0)
        return;
    set_cores(lease, cores_common(lease->cores, *cores), now);
    FOR_EACH_CORE (worker, &lost)
        if (lease->threads[worker] && kiln_set_has(&lease->control->awake, worker))
            tgkill(lease->pid, lease->threads[worker], KILN_SIGNAL_PARK);
    /* One that has lost its core may have been the one to look. */
    lease_wake_for_work(lease);
}

void lease_extend(struct lease *lease, const struct core_set *cores, uint64_t now)
{
    struct core_set gained = cores_without(*cores, lease->cores);
    set_cores(lease, *cores, now);
    bool unstarted = false;
    FOR_EACH_CORE (worker, &gained) {
        unstarted |= !lease->threads[worker];
        if (lease->threads[worker])
            wake_worker(lease->control, worker);
    }
    if (unstarted) {
        lease->control->doorbells[KILN_STARTER].rings++;
        futex_wake(&lease->control->doorbells[KILN_STARTER].rings);
    }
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
