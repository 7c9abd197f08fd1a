/* Loads and stores with cache hints, which mean nothing on a CPU. But each is one instruction on a
 * GPU, so programs pass a flag and a value together in 8 or 16 bytes, and poll with some. */
#pragma once

#include "traits.h"

/* Relaxed atomic accesses, which clang does not have for 16 bytes. */
KILN_OP unsigned __int128 __kiln_load_whole(const void *);
KILN_OP void __kiln_store_whole(void *, unsigned __int128);

namespace __kiln
{

template <class _Value>
using word_of = either<alignof(_Value) % 16 == 0, unsigned __int128,
                       either<alignof(_Value) == 8, uint64_t,
                              either<alignof(_Value) == 4, uint32_t,
                                     either<alignof(_Value) == 2, uint16_t, uint8_t>>>>;

/* A value as the widest words that its alignment allows. */
template <class _Value> struct words_of {
    static constexpr size_t count = sizeof(_Value) / sizeof(word_of<_Value>);
    word_of<_Value> words[count];
};

template <class _Word> __KILN_DEVICE _Word load_word(const _Word *from)
{
    return *(const volatile _Word *)from;
}

__KILN_DEVICE unsigned __int128 load_word(const unsigned __int128 *from)
{
    return __kiln_load_whole(from);
}

template <class _Word> __KILN_DEVICE void store_word(_Word *to, _Word word)
{
    __atomic_store_n(to, word, __ATOMIC_RELAXED);
}

__KILN_DEVICE void store_word(unsigned __int128 *to, unsigned __int128 word)
{
    __kiln_store_whole(to, word);
}

/* Reads memory again at each call. */
template <class _Value> __KILN_DEVICE _Value load_whole(const _Value *from)
{
    words_of<_Value> value;
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        value.words[i] = load_word((const word_of<_Value> *)from + i);
    return __kiln::bits_as<_Value>(value);
}

template <class _Value> __KILN_DEVICE void store_whole(_Value *to, const _Value &whole)
{
    words_of<_Value> value = __kiln::bits_as<words_of<_Value>>(whole);
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        store_word((word_of<_Value> *)to + i, value.words[i]);
}

/* The compiler splits no narrower access, and never that of a double. Units take turns at a whole
 * access of 16 bytes, which would be too slow for data that only streams by. */
template <class _Value> __KILN_DEVICE constexpr bool guards(bool streams)
{
    return alignof(_Value) == 8 ? !__is_same(_Value, double) : alignof(_Value) > 8 && !streams;
}

} // namespace __kiln

template <class _Value> __KILN_DEVICE _Value __ldg(const _Value *from)
{
    return *from;
}

#define __KILN_LOAD(name, polls, streams)                                                          \
    template <class _Value> __KILN_DEVICE _Value name(const _Value *from)                          \
    {                                                                                              \
        return polls || __kiln::guards<_Value>(streams) ? __kiln::load_whole(from) : *from;        \
    }
#define __KILN_STORE(name, streams)                                                                \
    template <class _Value> __KILN_DEVICE void name(_Value *to, __kiln::exactly<_Value> value)     \
    {                                                                                              \
        if (__kiln::guards<_Value>(streams))                                                       \
            __kiln::store_whole(to, value);                                                        \
        else                                                                                       \
            *to = value;                                                                           \
    }
__KILN_LOAD(__ldca, false, false)
__KILN_LOAD(__ldcs, false, true)
__KILN_LOAD(__ldlu, false, true)
__KILN_LOAD(__ldcg, true, false)
__KILN_LOAD(__ldcv, true, false)
__KILN_STORE(__stwb, false)
__KILN_STORE(__stcg, false)
__KILN_STORE(__stcs, true)
__KILN_STORE(__stwt, false)
#undef __KILN_STORE
#undef __KILN_LOAD
