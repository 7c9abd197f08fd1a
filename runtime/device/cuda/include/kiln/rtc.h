/* What a source sees under NVRTC, after kiln_device.h. There is no host and no C library, so
 * programs declare int64_t and the like themselves, and not always as libc does. */
#pragma once
#pragma clang system_header

#define NULL __null
#define CUDART_VERSION 12050

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __kiln_assert_failed(#__VA_ARGS__))
#endif

typedef __builtin_va_list va_list;
#define va_start __builtin_va_start
#define va_arg __builtin_va_arg
#define va_copy __builtin_va_copy
#define va_end __builtin_va_end

__KILN_DEVICE void *operator new(size_t, void *place) noexcept
{
    return place;
}
__KILN_DEVICE void *operator new[](size_t, void *place) noexcept
{
    return place;
}
__KILN_DEVICE void operator delete(void *, void *) noexcept
{
}
__KILN_DEVICE void operator delete[](void *, void *) noexcept
{
}

namespace std
{

#ifdef __NV_BUILTIN_MOVE_FORWARD
template <class _Type>
__KILN_ANYWHERE constexpr __remove_reference_t(_Type) &&move(_Type &&value) noexcept
{
    return static_cast<__remove_reference_t(_Type) &&>(value);
}
template <class _Type>
__KILN_ANYWHERE constexpr _Type &&forward(__remove_reference_t(_Type) &value) noexcept
{
    return static_cast<_Type &&>(value);
}
template <class _Type>
__KILN_ANYWHERE constexpr _Type &&forward(__remove_reference_t(_Type) &&value) noexcept
{
    return static_cast<_Type &&>(value);
}
#endif

#ifdef __NV_BUILTIN_INITIALIZER_LIST
/* The compiler fills the two members. */
template <class _Element> class initializer_list
{
    const _Element *_first = nullptr;
    size_t _count = 0;

  public:
    typedef _Element value_type;
    typedef const _Element &reference, &const_reference, *iterator, *const_iterator;
    typedef size_t size_type;

    __KILN_ANYWHERE constexpr initializer_list() noexcept
    {
    }
    __KILN_ANYWHERE constexpr size_t size() const noexcept
    {
        return _count;
    }
    __KILN_ANYWHERE constexpr const _Element *begin() const noexcept
    {
        return _first;
    }
    __KILN_ANYWHERE constexpr const _Element *end() const noexcept
    {
        return _first + _count;
    }
};
#endif

} // namespace std

#if !__CUDACC_RTC_MINIMAL__
#include <driver_types.h>
#endif

/* Libraries that see these would take the compiler for a host's, and look for its headers. */
#undef __clang__
#undef __GNUC__
#undef __GNUG__
#undef __linux__
#undef __linux
#undef __unix__
#undef __unix
#undef __x86_64__
#undef __x86_64
#undef __aarch64__

#ifdef __KILN_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
