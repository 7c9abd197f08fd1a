/* Arithmetic, comparisons, math and atomics of the type that narrow_type.h is defining.
 * An `expression` is written in the floats a, b and c. */

#define __KILN_UNARY(where, one, two, expression)                                                  \
    where __KILN_ONE one(__KILN_ONE x)                                                             \
    {                                                                                              \
        float a = __KILN_WIDEN(x);                                                                 \
        return __KILN_NARROW(expression);                                                          \
    }                                                                                              \
    where __KILN_TWO two(__KILN_TWO x)                                                             \
    {                                                                                              \
        return { one(x.x), one(x.y) };                                                             \
    }
#define __KILN_BINARY(one, two, expression)                                                        \
    __KILN_ANYWHERE __KILN_ONE one(__KILN_ONE x, __KILN_ONE y)                                     \
    {                                                                                              \
        float a = __KILN_WIDEN(x), b = __KILN_WIDEN(y);                                            \
        return __KILN_NARROW(expression);                                                          \
    }                                                                                              \
    __KILN_ANYWHERE __KILN_TWO two(__KILN_TWO x, __KILN_TWO y)                                     \
    {                                                                                              \
        return { one(x.x, y.x), one(x.y, y.y) };                                                   \
    }
#define __KILN_ARITHMETIC(name, expression)                                                        \
    __KILN_BINARY(__h##name, __h##name##2, expression)                                             \
    __KILN_BINARY(__h##name##_rn, __h##name##2_rn, expression)                                     \
    __KILN_BINARY(__h##name##_sat, __h##name##2_sat, __kiln::saturate(expression))
#define __KILN_FUSED(suffix, expression)                                                           \
    __KILN_ANYWHERE __KILN_ONE __hfma##suffix(__KILN_ONE x, __KILN_ONE y, __KILN_ONE z)            \
    {                                                                                              \
        float a = __kiln::fused_to_odd(__KILN_WIDEN(x), __KILN_WIDEN(y), __KILN_WIDEN(z));         \
        return __KILN_NARROW(expression);                                                          \
    }                                                                                              \
    __KILN_ANYWHERE __KILN_TWO __hfma2##suffix(__KILN_TWO x, __KILN_TWO y, __KILN_TWO z)           \
    {                                                                                              \
        return { __hfma##suffix(x.x, y.x, z.x), __hfma##suffix(x.y, y.y, z.y) };                   \
    }
__KILN_UNARY(__KILN_ANYWHERE, __habs, __habs2, __builtin_fabsf(a))
__KILN_UNARY(__KILN_ANYWHERE, __hneg, __hneg2, -a)
__KILN_ARITHMETIC(add, a + b)
__KILN_ARITHMETIC(sub, a - b)
__KILN_ARITHMETIC(mul, (a * b))
__KILN_BINARY(__hdiv, __h2div, a / b)
__KILN_BINARY(__hmin, __hmin2, b != b || __kiln::is_before(a, b) ? a : b)
__KILN_BINARY(__hmax, __hmax2, b != b || __kiln::is_before(b, a) ? a : b)
__KILN_BINARY(__hmin_nan, __hmin2_nan, a != a || __kiln::is_before(a, b) ? a : b)
__KILN_BINARY(__hmax_nan, __hmax2_nan, a != a || __kiln::is_before(b, a) ? a : b)
__KILN_FUSED(, a)
__KILN_FUSED(_sat, __kiln::saturate(a))
__KILN_FUSED(_relu, a < 0 ? 0 : a)
#undef __KILN_FUSED
#undef __KILN_ARITHMETIC
#undef __KILN_BINARY

/* x y + z, for complex numbers. */
__KILN_ANYWHERE __KILN_TWO __hcmadd(__KILN_TWO x, __KILN_TWO y, __KILN_TWO z)
{
    return __hfma2({ __hneg(x.y), x.y }, { y.y, y.x }, __hfma2({ x.x, x.x }, y, z));
}

#define __KILN_TEST(name, expression)                                                              \
    __KILN_ANYWHERE bool __h##name(__KILN_ONE x, __KILN_ONE y)                                     \
    {                                                                                              \
        float a = __KILN_WIDEN(x), b = __KILN_WIDEN(y);                                            \
        return expression;                                                                         \
    }                                                                                              \
    __KILN_ANYWHERE bool __hb##name##2(__KILN_TWO x, __KILN_TWO y)                                 \
    {                                                                                              \
        return __h##name(x.x, y.x) && __h##name(x.y, y.y);                                         \
    }                                                                                              \
    __KILN_ANYWHERE __KILN_TWO __h##name##2(__KILN_TWO x, __KILN_TWO y)                            \
    {                                                                                              \
        return { __KILN_NARROW(__h##name(x.x, y.x)), __KILN_NARROW(__h##name(x.y, y.y)) };         \
    }                                                                                              \
    __KILN_ANYWHERE unsigned __h##name##2_mask(__KILN_TWO x, __KILN_TWO y)                         \
    {                                                                                              \
        return __h##name(x.x, y.x) * 0xffffu | __h##name(x.y, y.y) * 0xffff0000u;                  \
    }
/* The form that ends in u also holds if either side is a NaN. */
#define __KILN_TESTS(name, expression)                                                             \
    __KILN_TEST(name, expression) __KILN_TEST(name##u, a != a || b != b || (expression))
__KILN_TESTS(eq, a == b)
__KILN_TESTS(ne, a < b || b < a)
__KILN_TESTS(lt, a < b)
__KILN_TESTS(le, a <= b)
__KILN_TESTS(gt, a > b)
__KILN_TESTS(ge, a >= b)
#undef __KILN_TESTS
#undef __KILN_TEST

__KILN_ANYWHERE bool __hisnan(__KILN_ONE x)
{
    return __hneu(x, x);
}

__KILN_ANYWHERE __KILN_TWO __hisnan2(__KILN_TWO x)
{
    return __hneu2(x, x);
}

__KILN_ANYWHERE int __hisinf(__KILN_ONE x)
{
    return __builtin_isinf_sign(__KILN_WIDEN(x));
}

#define __KILN_OPERATOR(type, sign, function)                                                      \
    __KILN_ANYWHERE type operator sign(const type &x, const type &y)                               \
    {                                                                                              \
        return function(x, y);                                                                     \
    }                                                                                              \
    __KILN_ANYWHERE type &operator sign##=(type & x, const type & y)                               \
    {                                                                                              \
        return x = function(x, y);                                                                 \
    }
#define __KILN_STEP(type, sign, one)                                                               \
    __KILN_ANYWHERE type &operator sign##sign(type & x)                                            \
    {                                                                                              \
        return x = x sign one;                                                                     \
    }                                                                                              \
    __KILN_ANYWHERE type operator sign##sign(type &x, int)                                         \
    {                                                                                              \
        type old = x;                                                                              \
        sign##sign x;                                                                              \
        return old;                                                                                \
    }
#define __KILN_RELATION(type, sign, function)                                                      \
    __KILN_ANYWHERE bool operator sign(const type &x, const type &y)                               \
    {                                                                                              \
        return function(x, y);                                                                     \
    }
#define __KILN_OPERATORS(type, two, both, one)                                                     \
    __KILN_ANYWHERE type operator+(const type &x)                                                  \
    {                                                                                              \
        return x;                                                                                  \
    }                                                                                              \
    __KILN_ANYWHERE type operator-(const type &x)                                                  \
    {                                                                                              \
        return __hneg##two(x);                                                                     \
    }                                                                                              \
    __KILN_OPERATOR(type, +, __hadd##two)                                                          \
    __KILN_OPERATOR(type, -, __hsub##two)                                                          \
    __KILN_OPERATOR(type, *, __hmul##two)                                                          \
    __KILN_OPERATOR(type, /, __h##two##div)                                                        \
    __KILN_STEP(type, +, one)                                                                      \
    __KILN_STEP(type, -, one)                                                                      \
    __KILN_RELATION(type, ==, __h##both##eq##two)                                                  \
    __KILN_RELATION(type, !=, __h##both##neu##two)                                                 \
    __KILN_RELATION(type, <, __h##both##lt##two)                                                   \
    __KILN_RELATION(type, <=, __h##both##le##two)                                                  \
    __KILN_RELATION(type, >, __h##both##gt##two)                                                   \
    __KILN_RELATION(type, >=, __h##both##ge##two)
#ifdef __KILN_OPERATORS_OF_ONE
__KILN_OPERATORS(__KILN_ONE, , , __KILN_NARROW(1))
#endif
#ifdef __KILN_OPERATORS_OF_TWO
__KILN_OPERATORS(__KILN_TWO, 2, b, __KILN_NAMED(__float2, 2_rn)(1))
#endif
#undef __KILN_OPERATORS
#undef __KILN_RELATION
#undef __KILN_STEP
#undef __KILN_OPERATOR

#ifdef __CUDA__
#define __KILN_MATH(name, length)                                                                  \
    __KILN_UNARY(__KILN_DEVICE, h##name, h2##name, __kiln::exact_##name(a))
__KILN_FOR_EACH_NARROW_FUNCTION(__KILN_MATH)
__KILN_UNARY(__KILN_DEVICE, hrcp, h2rcp, 1 / a)
#undef __KILN_MATH

#define __KILN_ATOMIC_ADD(type, word, add)                                                         \
    __KILN_REPLACEABLE __KILN_DEVICE type atomicAdd(type *address, type value)                     \
    {                                                                                              \
        return __kiln::bits_as<type>(                                                              \
            __kiln::atomic_update((word *)address, [=](word old) __KILN_FLAT {                     \
                return __kiln::bits_as<word>(add(__kiln::bits_as<type>(old), value));              \
            }));                                                                                   \
    }
__KILN_ATOMIC_ADD(__KILN_ONE, unsigned short, __hadd)
__KILN_ATOMIC_ADD(__KILN_TWO, unsigned, __hadd2)
#undef __KILN_ATOMIC_ADD
#endif
#undef __KILN_UNARY
