/* The scalar math functions in double precision. */
#define SINGLE_PRECISION 0
#include "functions.clh"
