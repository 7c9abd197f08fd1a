/* The scalar math functions in single precision. */
#define SINGLE_PRECISION 1
#include "functions.clh"
#include "native.clh"
