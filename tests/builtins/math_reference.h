/* What each math function should give, in long double, and how far Kiln may be from it. */
#pragma once

#include <stddef.h>

struct math_function {
    /* OpenCL C, of the reals x and y, and n, which is y as an int. It may write the real `other`
     * and the int `k`. */
    const char *call;
    long double (*reference)(long double x, long double y, int n);
    double ulps[2];  /* For float and double. */
    double reach[2]; /* The size of x and y around which most happens. */
};

extern const struct math_function math_functions[];
extern const size_t math_function_count;
