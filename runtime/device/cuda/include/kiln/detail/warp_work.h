/* Work that runs once for a warp, as vector code. Its lanes put their registers side by side in the
 * warp's memory, one of them calls a function on that, and each takes its part of the result. */
#pragma once

namespace __kiln
{

template <class _Type, int _Count> using several = _Type __attribute__((ext_vector_type(_Count)));

template <class _Value>
struct __attribute__((packed, may_alias, aligned(sizeof(_Value) < 16 ? sizeof(_Value) : 16))) cell {
    _Value value;
};

/* Element `index` of an array of such values, whatever the memory's own type. */
template <class _Value> __KILN_DEVICE _Value read_as(const void *array, long index = 0)
{
    return ((const cell<_Value> *)array)[index].value;
}

template <class _Value> __KILN_DEVICE void write_as(void *array, long index, _Value value)
{
    ((cell<_Value> *)array)[index].value = value;
}

template <class _Index, _Index... _Indices> struct picker {
    template <int _Run, int _Outer, int _Inner, int _First, class _Element, int _Length>
    static __KILN_DEVICE several<_Element, sizeof...(_Indices)> from(several<_Element, _Length> a,
                                                                     several<_Element, _Length> b)
    {
        return __builtin_shufflevector(
            a, b, (_First + _Indices / _Run * _Outer + _Indices % _Run * _Inner)...);
    }

    template <int _Second, class _Vector> static __KILN_DEVICE _Vector zip(_Vector a, _Vector b)
    {
        constexpr int length = sizeof...(_Indices), half = length / 2;
        return __builtin_shufflevector(a, b,
                                       (_Indices / half * half + _Second * half / 2 +
                                        _Indices % half / 2 + _Indices % 2 * length)...);
    }
};

/* _Count elements of a and then b, in runs of _Run. Those of a run are _Inner apart, and the runs
 * begin _Outer apart. */
template <int _Count, int _Run, int _Outer, int _Inner, int _First = 0, class _Element, int _Length>
__KILN_DEVICE several<_Element, _Count> picked(several<_Element, _Length> a,
                                               several<_Element, _Length> b)
{
    return __make_integer_seq<picker, int, _Count>::template from<_Run, _Outer, _Inner, _First>(a,
                                                                                                b);
}

/* Each half has elements of a and b in turns, from the first or second part of their same half.
 * For 32 bytes, that is one quick instruction. */
template <int _Second, class _Element, int _Length>
__KILN_DEVICE several<_Element, _Length> zipped(several<_Element, _Length> a,
                                                several<_Element, _Length> b)
{
    return __make_integer_seq<picker, int, _Length>::template zip<_Second>(a, b);
}

typedef several<unsigned short, 16> row_halves;

/* Of four vectors with two rows of eight, column 2 _Pair of their first rows and then the next
 * column; and the same of their second rows. Without AVX-512, LLVM does not find these steps in a
 * transposition, and takes three times as many. */
template <int _Pair> __KILN_DEVICE row_halves two_columns(const row_halves (&rows)[4])
{
    typedef several<unsigned, 8> pairs;
    return (row_halves)zipped<_Pair % 2>((pairs)zipped<_Pair / 2>(rows[0], rows[1]),
                                         (pairs)zipped<_Pair / 2>(rows[2], rows[3]));
}

constexpr unsigned warp_memory_bytes = 5120; /* As the dialect promises. */

__KILN_DEVICE void require_whole_warp()
{
    if (__kiln_warp_ballot(all_lanes, 1) != all_lanes)
        __kiln_assert_failed("all 32 lanes of a warp take part in a matrix operation");
}

/* Waits until no lane needs the result of earlier work, and gives the warp's memory. */
__KILN_DEVICE char *begin_warp_work()
{
    require_whole_warp();
    if (__kiln_is_checked()) /* To the checker, a vote orders nothing. */
        __kiln_warp_sync(all_lanes);
    return (char *)__kiln_warp_memory() + __kiln_unit_rank() / 32 * warp_memory_bytes;
}

/* Each lane has _Run registers in a row, and its next ones come after those of all lanes. */
template <class _Word, int _Count, int _Run = 1>
__KILN_DEVICE void put_registers(void *memory, several<_Word, _Count> registers)
{
#pragma unroll
    for (int i = 0; i < _Count; i++)
        write_as<_Word>((_Word *)memory + lane() * _Run, 32 * (i - i % _Run) + i % _Run,
                        registers[i]);
}

template <class _Word, int _Count, int _Run = 1>
__KILN_DEVICE several<_Word, _Count> get_registers(const void *memory)
{
    several<_Word, _Count> registers = {};
#pragma unroll
    for (int i = 0; i < _Count; i++)
        registers[i] =
            read_as<_Word>((const _Word *)memory + lane() * _Run, 32 * (i - i % _Run) + i % _Run);
    return registers;
}

/* Whether a fragment already lies as put_registers() would put it. */
template <class _Word> __KILN_DEVICE bool is_in_place(const void *fragment)
{
    return __kiln_interleaved_bytes(fragment) == sizeof(_Word);
}

/* It stays a call, so that a kernel holds one copy, which is not widened. */
template <class _Work, class... _Arguments>
__device__ __attribute__((noinline, nodebug)) void run_apart(_Arguments... arguments)
{
    _Work::run(arguments...);
}

/* _Work::run() sees what the lanes wrote before, and they see what it writes. */
template <class _Work, class... _Arguments>
__KILN_DEVICE void once_for_warp(_Arguments... arguments)
{
    __kiln_warp_sync(all_lanes);
    if (lane() == 0)
        __kiln::run_apart<_Work>(arguments...);
    __kiln_warp_sync(all_lanes);
}

} // namespace __kiln
