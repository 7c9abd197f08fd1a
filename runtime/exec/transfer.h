#pragma once

#include "runtime/exec/job.h"

void transfer_plan(struct job *job);
