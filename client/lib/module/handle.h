/* The inside of a kiln_module. */
#pragma once

#include "client/lib/module.h"

#include <xxhash.h>

struct kiln_module {
    _Atomic unsigned references;
    Kiln__Module *message;
    XXH128_hash_t digest; /* Of its bytes. */
    kiln_module_info info;
};

/* Takes `message` over, even on failure. */
kiln_code kiln_module_adopt(Kiln__Module *message, const char *log, kiln_module **ret);
