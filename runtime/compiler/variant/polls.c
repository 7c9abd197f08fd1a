#include "runtime/compiler/variant/variant.h"

int kiln_yield_in_polls(struct kiln_variant *variant)
{
    (void)variant;
    return 0;
}
