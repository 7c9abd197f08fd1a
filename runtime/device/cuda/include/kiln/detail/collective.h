/* How the headers share the dialect's collective memory, and work that runs once for a block.
 * The memory holds values of any type in turn, so they are copied as bytes. */
#pragma once

namespace __kiln
{

/* The levels of __kiln_sync_object(). */
constexpr unsigned block_level = 2, cluster_level = 3, grid_level = 4;

/* A key for __kiln_sync_object() that is neither an address nor a numbered barrier. */
__KILN_DEVICE unsigned long private_key(unsigned long kind, unsigned long number)
{
    return ((kind ^ kind >> 31) * 0x9e3779b97f4a7c15 + number) | 1ul << 63;
}

constexpr unsigned result_bytes = 128, warp_slot_bytes = 256;

/* First written inside once(), whose barrier waits for the readers of the previous result. */
__KILN_DEVICE void *block_result()
{
    return __kiln_collective_memory();
}

__KILN_DEVICE void *warp_slot_address(unsigned warp)
{
    return (char *)__kiln_collective_memory() + result_bytes + warp * warp_slot_bytes;
}

/* The end of a slot holds this while the slot is in use, and so shows that its warp came. */
constexpr unsigned long slot_is_filled = 0x6b696c6e736c6f74;

__KILN_DEVICE unsigned long &warp_slot_mark(unsigned warp)
{
    return ((unsigned long *)warp_slot_address(warp + 1))[-1];
}

/* For groups of several warps, which must synchronise before and after reading the slots. */
template <class _Value> __KILN_DEVICE void put_in_warp_slot(const _Value &value)
{
    static_assert(sizeof value <= warp_slot_bytes - sizeof slot_is_filled,
                  "the value is too large to pass between warps");
    __builtin_memcpy(warp_slot_address(__kiln_unit_rank() / 32), &value, sizeof value);
    warp_slot_mark(__kiln_unit_rank() / 32) = slot_is_filled;
}

/* `any` only gives the type, which may have no default constructor. */
template <class _Value> __KILN_DEVICE _Value warp_slot(unsigned warp, _Value any)
{
    __builtin_memcpy((void *)&any, warp_slot_address(warp), sizeof any);
    return any;
}

template <class _Body> __KILN_DEVICE void once(_Body &&body)
{
    if (__kiln_once_begin()) {
        body();
        __kiln_once_end();
    }
}

/* Every unit gets what `body` returned. */
template <class _Value, class _Body> __KILN_DEVICE _Value once_for_all(_Body &&body)
{
    static_assert(sizeof(_Value) <= result_bytes, "the result is too large to give to a block");
    __kiln::once([&]() __KILN_FLAT {
        _Value result = body();
        __builtin_memcpy(block_result(), &result, sizeof result);
    });
    _Value value;
    __builtin_memcpy((void *)&value, block_result(), sizeof value);
    return value;
}

} // namespace __kiln
