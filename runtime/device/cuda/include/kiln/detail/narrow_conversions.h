/* Conversions and moves of the type that narrow_type.h is defining. */

__KILN_ANYWHERE float __KILN_WIDEN(__KILN_ONE x)
{
    return __KILN_FORMAT::widen(__KILN_ONE_RAW(x).x);
}

#define __KILN_FROM(function, type, mode)                                                          \
    __KILN_ANYWHERE __KILN_ONE function(type x)                                                    \
    {                                                                                              \
        return __KILN_ONE_RAW{ __kiln::narrow<__KILN_FORMAT, __kiln::rounding::mode>(x) };         \
    }
#define __KILN_TO(function, type, mode)                                                            \
    __KILN_ANYWHERE type function(__KILN_ONE x)                                                    \
    {                                                                                              \
        return __kiln::to_integer<__kiln::rounding::mode, type>(__KILN_WIDEN(x));                  \
    }
#define __KILN_FROM_FLOAT(mode, type) __KILN_FROM(__KILN_NAMED(__float2, _##mode), type, mode)
#define __KILN_INTEGER(mode, name, type)                                                           \
    __KILN_FROM(__KILN_NAMED(__##name##2, _##mode), type, mode)                                    \
    __KILN_TO(__KILN_NAMED(__, 2##name##_##mode), type, mode)
__KILN_FROM(__KILN_NARROW, float, rn)
__KILN_FROM(__KILN_NAMED(__double2, ), double, rn)
__KILN_FOR_EACH_ROUNDING(__KILN_FROM_FLOAT, float)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, short, short)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, ushort, unsigned short)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, int, int)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, uint, unsigned)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, ll, long long)
__KILN_FOR_EACH_ROUNDING(__KILN_INTEGER, ull, unsigned long long)
__KILN_TO(__KILN_NAMED(__, 2char_rz), signed char, rz)
__KILN_TO(__KILN_NAMED(__, 2uchar_rz), unsigned char, rz)
#undef __KILN_INTEGER
#undef __KILN_FROM_FLOAT
#undef __KILN_TO
#undef __KILN_FROM

#define __KILN_GIVES(result, function, parameters, ...)                                            \
    __KILN_ANYWHERE result function parameters                                                     \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
__KILN_GIVES(short, __KILN_NAMED(__, _as_short), (__KILN_ONE x), (short)__KILN_ONE_RAW(x).x)
__KILN_GIVES(unsigned short, __KILN_NAMED(__, _as_ushort), (__KILN_ONE x), __KILN_ONE_RAW(x).x)
__KILN_GIVES(__KILN_ONE, __KILN_NAMED(__short_as_, ), (short x),
             __KILN_ONE_RAW{ (unsigned short)x })
__KILN_GIVES(__KILN_ONE, __KILN_NAMED(__ushort_as_, ), (unsigned short x), __KILN_ONE_RAW{ x })

__KILN_GIVES(__KILN_TWO, __KILN_NAMED(make_, 2), (__KILN_ONE x, __KILN_ONE y), { x, y })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__halves2, 2), (__KILN_ONE x, __KILN_ONE y), { x, y })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__floats2, 2_rn), (float x, float y),
             { __KILN_NARROW(x), __KILN_NARROW(y) })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__float2, 2_rn), (float x),
             { __KILN_NARROW(x), __KILN_NARROW(x) })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__float22, 2_rn), (float2 a),
             { __KILN_NARROW(a.x), __KILN_NARROW(a.y) })
__KILN_GIVES(float2, __KILN_NAMED(__, 22float2), (__KILN_TWO a),
             { __KILN_WIDEN(a.x), __KILN_WIDEN(a.y) })
__KILN_GIVES(float, __low2float, (__KILN_TWO a), __KILN_WIDEN(a.x))
__KILN_GIVES(float, __high2float, (__KILN_TWO a), __KILN_WIDEN(a.y))
__KILN_GIVES(__KILN_ONE, __KILN_NAMED(__low2, ), (__KILN_TWO a), a.x)
__KILN_GIVES(__KILN_ONE, __KILN_NAMED(__high2, ), (__KILN_TWO a), a.y)
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__low2, 2), (__KILN_TWO a), { a.x, a.x })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__high2, 2), (__KILN_TWO a), { a.y, a.y })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__lows2, 2), (__KILN_TWO a, __KILN_TWO b), { a.x, b.x })
__KILN_GIVES(__KILN_TWO, __KILN_NAMED(__highs2, 2), (__KILN_TWO a, __KILN_TWO b), { a.y, b.y })
__KILN_GIVES(__KILN_TWO, __lowhigh2highlow, (__KILN_TWO a), { a.y, a.x })
#undef __KILN_GIVES

#ifdef __CUDA__
__KILN_DEFINE_SHUFFLES(__KILN_DEVICE, __KILN_ONE, int width = 32)
__KILN_DEFINE_SHUFFLES(__KILN_DEVICE, __KILN_TWO, int width = 32)
#endif
