/* The little of <type_traits> that the headers need, at a hundredth of its parsing time. */
#pragma once

namespace __kiln
{

template <class Type> struct identity {
    using type = Type;
};
/* A parameter of this type takes no part in deduction. */
template <class Type> using exactly = typename identity<Type>::type;

template <bool Condition, class Type> struct enable_if {
};
template <class Type> struct enable_if<true, Type> : identity<Type> {
};
template <bool Condition, class Type> using only_if = typename enable_if<Condition, Type>::type;

template <bool Condition, class Then, class Else> struct conditional : identity<Then> {
};
template <class Then, class Else> struct conditional<false, Then, Else> : identity<Else> {
};
template <bool Condition, class Then, class Else>
using either = typename conditional<Condition, Then, Else>::type;

template <class Type, class = void> struct is_number {
    static constexpr bool value = false;
};
template <class Type>
struct is_number<Type, only_if<!__is_class(Type), decltype((void)(+Type() * 1.0f))>> {
    static constexpr bool value = true;
};

template <class To, class From> __KILN_ANYWHERE To bits_as(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "the sizes differ");
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

} // namespace __kiln
