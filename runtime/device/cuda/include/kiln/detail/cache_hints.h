/* Loads and stores with cache hints, which mean nothing on a CPU. But each is one instruction on a
 * GPU, so programs pass a flag and a value together in 8 or 16 bytes, and poll with some. */
#pragma once

#include "traits.h"

/* Relaxed atomic accesses, which clang does not have for 16 bytes. */
KILN_OP unsigned __int128 __kiln_load_whole(const void *);
KILN_OP void __kiln_store_whole(void *, unsigned __int128);

namespace __kiln
{

template <class Value>
using word_of = either<
    alignof(Value) % 16 == 0, unsigned __int128,
    either<alignof(Value) == 8, uint64_t,
           either<alignof(Value) == 4, uint32_t, either<alignof(Value) == 2, uint16_t, uint8_t>>>>;

/* A value as the widest words that its alignment allows. */
template <class Value> struct words_of {
    static constexpr size_t count = sizeof(Value) / sizeof(word_of<Value>);
    word_of<Value> words[count];
};

template <class Word> __KILN_DEVICE Word load_word(const Word *from)
{
    return *(const volatile Word *)from;
}

__KILN_DEVICE unsigned __int128 load_word(const unsigned __int128 *from)
{
    return __kiln_load_whole(from);
}

template <class Word> __KILN_DEVICE void store_word(Word *to, Word word)
{
    __atomic_store_n(to, word, __ATOMIC_RELAXED);
}

__KILN_DEVICE void store_word(unsigned __int128 *to, unsigned __int128 word)
{
    __kiln_store_whole(to, word);
}

/* Reads memory again at each call. */
template <class Value> __KILN_DEVICE Value load_whole(const Value *from)
{
    words_of<Value> value;
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        value.words[i] = load_word((const word_of<Value> *)from + i);
    return __kiln::bits_as<Value>(value);
}

template <class Value> __KILN_DEVICE void store_whole(Value *to, const Value &whole)
{
    words_of<Value> value = __kiln::bits_as<words_of<Value>>(whole);
#pragma unroll
    for (size_t i = 0; i < value.count; i++)
        store_word((word_of<Value> *)to + i, value.words[i]);
}

/* The compiler splits no narrower access, and never that of a double. Units take turns at a whole
 * access of 16 bytes, which would be too slow for data that only streams by. */
template <class Value> __KILN_DEVICE constexpr bool guards(bool streams)
{
    return alignof(Value) == 8 ? !__is_same(Value, double) : alignof(Value) > 8 && !streams;
}

} // namespace __kiln

template <class Value> __KILN_DEVICE Value __ldg(const Value *from)
{
    return *from;
}

#define __KILN_LOAD(name, polls, streams)                                                          \
    template <class Value> __KILN_DEVICE Value name(const Value *from)                             \
    {                                                                                              \
        return polls || __kiln::guards<Value>(streams) ? __kiln::load_whole(from) : *from;         \
    }
#define __KILN_STORE(name, streams)                                                                \
    template <class Value> __KILN_DEVICE void name(Value *to, __kiln::exactly<Value> value)        \
    {                                                                                              \
        if (__kiln::guards<Value>(streams))                                                        \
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
