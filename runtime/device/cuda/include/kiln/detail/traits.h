/* The little of <type_traits> that the headers need, at a hundredth of its parsing time. */
#pragma once

namespace __kiln
{

template <class _Type> struct identity {
    using type = _Type;
};
/* A parameter of this type takes no part in deduction. */
template <class _Type> using exactly = typename identity<_Type>::type;

template <bool _Condition, class _Type> struct enable_if {
};
template <class _Type> struct enable_if<true, _Type> : identity<_Type> {
};
template <bool _Condition, class _Type> using only_if = typename enable_if<_Condition, _Type>::type;

template <bool _Condition, class _Then, class _Else> struct conditional : identity<_Then> {
};
template <class _Then, class _Else> struct conditional<false, _Then, _Else> : identity<_Else> {
};
template <bool _Condition, class _Then, class _Else>
using either = typename conditional<_Condition, _Then, _Else>::type;

template <class _Type, class = void> struct is_number {
    static constexpr bool value = false;
};
template <class _Type>
struct is_number<_Type, only_if<!__is_class(_Type), decltype((void)(+_Type() * 1.0f))>> {
    static constexpr bool value = true;
};

template <class _To, class _From> __KILN_ANYWHERE _To bits_as(const _From &from)
{
    static_assert(sizeof(_To) == sizeof(_From), "the sizes differ");
    _To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

} // namespace __kiln
