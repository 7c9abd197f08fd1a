#include "runtime/exec/check/check.h"

#include "runtime/exec/check/access.h"
#include "runtime/exec/check/buffers.h"
#include "runtime/exec/check/findings.h"
#include "runtime/exec/check/meetings.h"
#include "runtime/exec/check/objects.h"
#include "runtime/exec/check/order.h"
#include "runtime/exec/services.h"
#include "runtime/exec/team.h"

struct checker checker;

static struct job unchecked; /* The plan that is being wrapped. */
static struct kiln_services services;

static void begin(const struct kiln_check_tables *tables)
{
    checker.tables = *tables;
    checker.state->has_begun = true;
    objects_begin();
    order_begin();
}

static void divided_by_zero(uint32_t site)
{
    findings_add((struct finding){ KILN__CODE__DIVISION_BY_ZERO, .site = site });
}

static const struct kiln_check_services check_services = {
    .begin = begin,
    .read = access_read,
    .write = access_write,
    .atomic = access_atomic,
    .copy = access_copy,
    .set = access_set,
    .fence = order_fence,
    .used_undefined = findings_add_undefined,
    .divided_by_zero = divided_by_zero,
};

static bool equip(struct worker *worker)
{
    worker->check_memory = check_memory_renew(worker->check_memory);
    return worker->check_memory && unchecked.equip(worker);
}

/* As one item, the launch is never shared with another worker. */
static void run(struct worker *worker, uint64_t first, uint64_t count)
{
    (void)first;
    (void)count;
    unchecked.run(worker, 0, unchecked.items);
}

void check_plan(void)
{
    buffers_catch_up(job.entry->orders);
    checker.state = job.variant->check;
    *checker.state = (struct kiln_check){ .services = &check_services };
    if (job.grid.services == &team_services) {
        services = team_services;
        meetings_watch(&services);
        job.grid.services = &services;
    } else {
        team_lay_out(); /* Blocks that run by direct call count as teams too. */
    }

    unchecked = job;
    job.enter = meetings_enter;
    job.items = 1;
    job.equip = equip;
    job.run = run;
}

void check_end(void)
{
    findings_report();
}
