/* Loads and stores with cache hints, which mean nothing on a CPU. But each is one instruction on a
 * GPU, so programs pass a flag and a value together in 8 or 16 bytes, and poll with some.
 * runtime/compiler/variant/whole.c keeps a volatile or non-temporal access in one piece. */
#pragma once

#include "traits.h"

namespace __kiln
{

typedef __UINT32_TYPE__ wide_word __attribute__((vector_size(16)));

template <class _Value>
using word_of =
    either<alignof(_Value) % 16 == 0, wide_word,
           either<alignof(_Value) == 8, __UINT64_TYPE__,
                  either<alignof(_Value) == 4, __UINT32_TYPE__,
                         either<alignof(_Value) == 2, __UINT16_TYPE__, __UINT8_TYPE__>>>>;

/* A value as the widest words that its alignment allows. */
template <class _Value> struct words_of {
    static constexpr size_t count = sizeof(_Value) / sizeof(word_of<_Value>);
    word_of<_Value> words[count];
};

template <bool _Polls, class _Value> __KILN_DEVICE _Value load_whole(const _Value *from)
{
    words_of<_Value> value;
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        value.words[i] = _Polls ? ((const volatile word_of<_Value> *)from)[i]
                                : __builtin_nontemporal_load((const word_of<_Value> *)from + i);
    return __kiln::bits_as<_Value>(value);
}

template <class _Value> __KILN_DEVICE void store_whole(_Value *to, const _Value &whole)
{
    words_of<_Value> value = __kiln::bits_as<words_of<_Value>>(whole);
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        __builtin_nontemporal_store(value.words[i], (word_of<_Value> *)to + i);
}

} // namespace __kiln

template <class _Value> __KILN_DEVICE _Value __ldg(const _Value *from)
{
    return *from;
}

#define __KILN_LOAD(name, polls)                                                                   \
    template <class _Value> __KILN_DEVICE _Value name(const _Value *from)                          \
    {                                                                                              \
        return polls || alignof(_Value) >= 8 ? __kiln::load_whole<polls>(from) : *from;            \
    }
#define __KILN_STORE(name)                                                                         \
    template <class _Value> __KILN_DEVICE void name(_Value *to, __kiln::exactly<_Value> value)     \
    {                                                                                              \
        if (alignof(_Value) >= 8)                                                                  \
            __kiln::store_whole(to, value);                                                        \
        else                                                                                       \
            *to = value;                                                                           \
    }
__KILN_LOAD(__ldca, false)
__KILN_LOAD(__ldcs, false)
__KILN_LOAD(__ldlu, false)
__KILN_LOAD(__ldcg, true)
__KILN_LOAD(__ldcv, true)
__KILN_STORE(__stwb)
__KILN_STORE(__stcg)
__KILN_STORE(__stcs)
__KILN_STORE(__stwt)
#undef __KILN_STORE
#undef __KILN_LOAD
