#pragma once

#include "daemon/work/executor.h"

void executor_hear(struct executor *executor, const Kiln__Report *report);
