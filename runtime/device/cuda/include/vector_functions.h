/* make_char1() to make_double4(). Also for plain C and C++. */
#pragma once

#include "vector_types.h"

#define __KILN_MAKE(type, parameters, ...)                                                         \
    static __KILN_ANYWHERE type make_##type parameters                                             \
    {                                                                                              \
        return __extension__(type){ __VA_ARGS__ };                                                 \
    }
#define __KILN_VECTOR_FUNCTIONS(name, scalar)                                                      \
    __KILN_MAKE(name##1, (scalar x), x)                                                            \
    __KILN_MAKE(name##2, (scalar x, scalar y), x, y)                                               \
    __KILN_MAKE(name##3, (scalar x, scalar y, scalar z), x, y, z)                                  \
    __KILN_MAKE(name##4, (scalar x, scalar y, scalar z, scalar w), x, y, z, w)
__KILN_FOR_EACH_VECTOR(__KILN_VECTOR_FUNCTIONS)
#undef __KILN_VECTOR_FUNCTIONS
#undef __KILN_MAKE
