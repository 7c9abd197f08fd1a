#include "runtime/exec/job.h"

struct job jobs[KILN_QUEUES];

void jobs_init(void)
{
    for (uint32_t i = 0; i < KILN_QUEUES; i++) {
        jobs[i].index = i;
        jobs[i].queue = &executor.ring->queues[i];
    }
}
