#include "client/cuda/core/capability.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LOWEST = 60, HIGHEST = 90 };

static int required, settled;

void capability_require(int architecture)
{
    required = MAX(required, architecture);
}

static int number_of(const char *text)
{
    bool is_well_formed = isdigit(text[0]) && text[1] == '.' && isdigit(text[2]) && !text[3];
    return is_well_formed ? (text[0] - '0') * 10 + text[2] - '0' : 0;
}

cudaError_t capability_settle(void)
{
    const char *text = secure_getenv("KILN_COMPUTE_CAPABILITY");
    int asked = text && *text ? number_of(text) : HIGHEST;
    if (asked < LOWEST || asked > HIGHEST) {
        (void)fputs("kiln: KILN_COMPUTE_CAPABILITY must be from 6.0 to 9.0, such as 8.9\n", stderr);
        return cudaErrorInitializationError;
    }
    settled = MAX(asked, required);
    return cudaSuccess;
}

int device_capability(void)
{
    return settled;
}
