#include "proto/failure.h"

#include <stdarg.h>
#include <stdio.h>

int kiln_fail(struct kiln_failure *failure, Kiln__Code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->sentence, sizeof failure->sentence, format, arguments);
    va_end(arguments);
    failure->code = code;
    return code;
}
