/* Knows the files of CCCL: Thrust, CUB and libcu++. */
#pragma once

#include <stdbool.h>

/* CCCL keeps its own types and kernels the same for host and device. With these macros of it, a
 * program can make its own differ. */
#define CCCL_SIDES                                                                                 \
    "NV_(IF_|DISPATCH_|IS_|TARGET_)|_PTX_ARCH|_CCCL_(HOST|DEVICE)_COMPILATION|"                    \
    "(CUB|THRUST)_(IS|INCLUDE)_(HOST|DEVICE)_CODE"

bool is_cccl_file(const char *path);

/* Says how to get CCCL, if a compiler's messages show that it is missed. */
void advise_on_cccl(const char *messages);
