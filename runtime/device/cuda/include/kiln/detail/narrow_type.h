/* A 16-bit floating-point type and its pair. cuda_fp16.h and cuda_bf16.h each include this once,
 * after saying what the types and functions are called and which format they have. */

struct __align__(2) __KILN_ONE_RAW {
    unsigned short x;
};

struct __align__(4) __KILN_TWO_RAW {
    unsigned short x, y;
};

struct __align__(2) __KILN_ONE {
    __KILN_ONE() = default;

    __KILN_ANYWHERE constexpr __KILN_ONE(const __KILN_ONE_RAW &raw) : __x(raw.x)
    {
    }

    /* Only a volatile object may be read as one: a loop that ends on such a read counts as a poll.
     */
    __KILN_ANYWHERE constexpr operator __KILN_ONE_RAW() const
    {
        return { __x };
    }

    __KILN_ANYWHERE operator __KILN_ONE_RAW() const volatile
    {
        return { __x };
    }

    /* Templates, so that the ordinary assignment wins a tie. */
    template <int = 0> __KILN_ANYWHERE __KILN_ONE &operator=(__KILN_ONE_RAW raw)
    {
        __x = raw.x;
        return *this;
    }

    template <int = 0> __KILN_ANYWHERE void operator=(__KILN_ONE_RAW raw) volatile
    {
        __x = raw.x;
    }

#ifdef __KILN_IMPLICIT_CONVERSIONS
    template <class _Number, class = __kiln::only_if<__kiln::is_number<_Number>::value, void>>
    __KILN_ANYWHERE __KILN_ONE(_Number value)
        : __x(__kiln::narrow<__KILN_FORMAT, __kiln::rounding::rn>(+value))
    {
    }

    __KILN_ANYWHERE operator float() const
    {
        return __KILN_FORMAT::widen(__x);
    }

    __KILN_ANYWHERE operator float() const volatile
    {
        return __KILN_FORMAT::widen(__x);
    }

#define __KILN_TO_INTEGER(type)                                                                    \
    __KILN_ANYWHERE operator type() const                                                          \
    {                                                                                              \
        return __kiln::cast_to_integer<type>(__KILN_FORMAT::widen(__x));                           \
    }                                                                                              \
    __KILN_ANYWHERE operator type() const volatile                                                 \
    {                                                                                              \
        return __kiln::cast_to_integer<type>(__KILN_FORMAT::widen(__x));                           \
    }
    __KILN_FOR_EACH_INTEGER(__KILN_TO_INTEGER)
#undef __KILN_TO_INTEGER
#endif

    /* From the other 16-bit type. */
    template <class _Other,
              class = __kiln::only_if<!__is_same(typename _Other::__format, __KILN_FORMAT), void>>
    __KILN_ANYWHERE explicit __KILN_ONE(const _Other &other)
        : __x(__KILN_FORMAT::nearest(
              _Other::__format::widen(__kiln::bits_as<unsigned short>(other))))
    {
    }

    using __format = __KILN_FORMAT;

  protected:
    unsigned short __x;
};

struct __align__(4) __KILN_TWO {
    __KILN_ONE x, y;

    __KILN_TWO() = default;

    __KILN_ANYWHERE constexpr __KILN_TWO(const __KILN_ONE &low, const __KILN_ONE &high)
        : x(low), y(high)
    {
    }

    __KILN_ANYWHERE __KILN_TWO(const __KILN_TWO_RAW &raw)
        : x(__KILN_ONE_RAW{ raw.x }), y(__KILN_ONE_RAW{ raw.y })
    {
    }

    __KILN_ANYWHERE operator __KILN_TWO_RAW() const
    {
        return __kiln::bits_as<__KILN_TWO_RAW>(*this);
    }
};

#define __KILN_WIDEN __KILN_NAMED(__, 2float)
#define __KILN_NARROW __KILN_NAMED(__float2, )

#include "narrow_conversions.h"

#include "narrow_arithmetic.h"

#undef __KILN_NARROW
#undef __KILN_WIDEN
#undef __KILN_OPERATORS_OF_TWO
#undef __KILN_OPERATORS_OF_ONE
#undef __KILN_IMPLICIT_CONVERSIONS
#undef __KILN_FORMAT
#undef __KILN_NAMED
#undef __KILN_TWO_RAW
#undef __KILN_ONE_RAW
#undef __KILN_TWO
#undef __KILN_ONE
