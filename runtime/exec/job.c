#include "runtime/exec/job.h"

struct job jobs[KILN_QUEUES];
