/* Two steps cost a further run of the compiler, and few files need them. */
#pragma once

#include "client/cuda/kcc/source.h"

struct survey {
    bool has_managed_variables;
    bool sides_may_differ; /* Something in it means one thing on the host and another in kernels. */
};

/* Preprocesses a .cu file. */
bool survey_source(const struct source *source, struct survey *ret);
