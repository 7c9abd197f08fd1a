#include "daemon/pool/machine.h"

#include "proto/cleanup.h"

#include <glib.h>
#include <hwloc.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <systemd/sd-login.h>
#include <uv.h>

enum { MAX_CPUS = 8192 };

KILN_DEFINE_AUTO(bitmap, struct hwloc_bitmap_s, hwloc_bitmap_free)

/* The lowest limit in a file of our cgroup and those above it. "A B" stands for A / B. */
static uint64_t cgroup_limit(const char *file)
{
    uint64_t limit = UINT64_MAX;
    KILN_AUTO_FREE char *group = NULL;
    if (sd_pid_get_cgroup(0, &group) < 0)
        return limit;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename("/sys/fs/cgroup", group, file, NULL), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, NULL))
            continue;
        char *rest;
        uint64_t amount = g_ascii_strtoull(text, &rest, 10);
        uint64_t unit = g_ascii_strtoull(rest, NULL, 10) ?: 1;
        if (amount > 0)
            limit = MIN(limit, (amount - 1) / unit + 1);
    }
    return limit;
}

uint64_t machine_memory_bytes(void)
{
    uint64_t total = uv_get_total_memory(), inherited = cgroup_limit("memory.max");
    uint64_t own = uv_get_constrained_memory() ?: total; /* Also knows the first cgroup version. */
    return MIN(total, MIN(inherited, own));
}

static int choose_cpus(hwloc_topology_t topology, const char *list, hwloc_bitmap_t chosen,
                       struct kiln_failure *failure)
{
    KILN_AUTO(bitmap) hwloc_bitmap_t allowed = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(allowed, allowed, hwloc_topology_get_allowed_cpuset(topology));
    if (!list) {
        hwloc_bitmap_copy(chosen, allowed);
        return 0;
    }
    if (!g_regex_match_simple("^((0|[1-9]\\d{0,3})(-[1-9]\\d{0,3}|-0)?)(,(?1))*$", list, 0, 0) ||
        hwloc_bitmap_list_sscanf(chosen, list) < 0 || hwloc_bitmap_iszero(chosen))
        return KILN_FAIL(failure, INVALID, "--cpus needs a list such as 2-7,10, not '%s'", list);
    if (!hwloc_bitmap_isincluded(chosen, allowed)) {
        char text[256];
        hwloc_bitmap_list_snprintf(text, sizeof text, allowed);
        return KILN_FAIL(failure, INVALID, "--cpus names %s, but kilnd may only run on %s", list,
                         text);
    }
    return 0;
}

/* Each round takes one more CPU from every physical core. Returns how many it found. */
static unsigned order_cpus(hwloc_topology_t topology, hwloc_bitmap_t left, unsigned *cpus)
{
    unsigned count = 0;
    for (unsigned before = UINT_MAX; count != before;) {
        before = count;
        hwloc_obj_t last_core = NULL;
        for (hwloc_obj_t cpu = NULL;
             (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu));) {
            hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu) ?: cpu;
            if (core == last_core || !hwloc_bitmap_isset(left, cpu->os_index) ||
                count == KILN_MAX_WORKERS)
                continue;
            hwloc_bitmap_clr(left, cpu->os_index);
            cpus[count++] = cpu->os_index;
            last_core = core;
        }
    }
    return count;
}

static double number_after(const char *path, const char *label)
{
    g_autofree char *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, label) : NULL;
    return found ? g_ascii_strtod(found + strlen(label), NULL) : 0;
}

static void describe_cpu(struct machine *machine, hwloc_topology_t topology)
{
    const char *model = "unknown";
    hwloc_obj_t part = hwloc_get_pu_obj_by_os_index(topology, machine->cpus[0]);
    for (; part; part = part->parent) {
        if (hwloc_obj_type_is_dcache(part->type))
            machine->cache_bytes = part->attr->cache.size;
        model = hwloc_obj_get_info_by_name(part, "CPUModel") ?: model;
    }
    g_strlcpy(machine->cpu_model, model, sizeof machine->cpu_model);
    g_strstrip(machine->cpu_model);

    /* A virtual machine has no cpufreq. */
    double khz = number_after("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    machine->clock_mhz = khz > 0 ? khz / 1000 : number_after("/proc/cpuinfo", "cpu MHz\t\t:");
}

static int fill_pool(struct machine *machine, hwloc_topology_t topology, const char *cpus,
                     unsigned workers, struct kiln_failure *failure)
{
    KILN_AUTO(bitmap) hwloc_bitmap_t chosen = hwloc_bitmap_alloc();
    if (choose_cpus(topology, cpus, chosen, failure))
        return failure->code;
    unsigned count = order_cpus(topology, chosen, machine->cpus);
    if (count == 0)
        return KILN_FAIL(failure, SYSTEM, "hwloc finds no CPU that kilnd may run on");

    uint64_t bandwidth = hwloc_topology_is_thissystem(topology) ? cgroup_limit("cpu.max") : count;
    machine->workers = workers ?: MIN(count, bandwidth);
    machine->shares_cpus = machine->workers > count;
    for (unsigned worker = count; worker < machine->workers; worker++)
        machine->cpus[worker] = machine->cpus[worker - count];
    describe_cpu(machine, topology);
    return 0;
}

int machine_survey(struct machine *machine, const char *cpus, unsigned workers,
                   struct kiln_failure *failure)
{
    *machine = (struct machine){
        .can_sandbox =
            syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0 &&
            prctl(PR_GET_SECCOMP) >= 0,
    };
    /* The plug-ins look for GPUs, and the x86 back end waits for its turn on every CPU. */
    g_setenv("HWLOC_PLUGINS_PATH", "", false);
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) < 0)
        return KILN_FAIL(failure, SYSTEM, "hwloc cannot start: %m");
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    int code = hwloc_topology_load(topology) < 0
                   ? KILN_FAIL(failure, SYSTEM, "hwloc cannot read the machine's topology: %m")
                   : fill_pool(machine, topology, cpus, workers, failure);
    hwloc_topology_destroy(topology);
    return code;
}

bool machine_pin(const struct machine *machine, pid_t thread, unsigned first, unsigned count)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = { 0 };
    for (unsigned worker = first; worker < first + count; worker++)
        CPU_SET_S(machine->cpus[worker], sizeof set, set);
    return sched_setaffinity(thread, sizeof set, set) == 0;
}
