/* How the headers share the dialect's collective memory, and work that runs once for a block. */
#pragma once

namespace __kiln
{

constexpr unsigned warp_slot_bytes = 256, result_bytes = 128;

/* For groups of several warps, which must synchronise after reading it. */
template <class Value> __KILN_DEVICE Value &warp_slot(unsigned warp)
{
    static_assert(sizeof(Value) <= warp_slot_bytes, "the value is too large to pass between warps");
    return *(Value *)((char *)__kiln_collective_memory() + result_bytes + warp * warp_slot_bytes);
}

/* First written inside once(), whose barrier waits for the readers of the previous result. */
template <class Value> __KILN_DEVICE Value &block_result()
{
    static_assert(sizeof(Value) <= result_bytes, "the result is too large to give to a block");
    return *(Value *)__kiln_collective_memory();
}

template <class Body> __KILN_DEVICE void once(Body &&body)
{
    if (__kiln_once_begin()) {
        body();
        __kiln_once_end();
    }
}

/* Every unit gets what `body` returned. The bytes are copied since the memory holds values of any
 * type in turn. */
template <class Value, class Body> __KILN_DEVICE Value once_for_all(Body &&body)
{
    Value value;
    once([&]() __KILN_FLAT {
        Value result = body();
        __builtin_memcpy((void *)&block_result<Value>(), &result, sizeof result);
    });
    __builtin_memcpy((void *)&value, &block_result<Value>(), sizeof value);
    return value;
}

/* Keys of __kiln_sync_object() with this bit cannot be an address or a numbered barrier. */
constexpr unsigned long private_key = 1ul << 63;

} // namespace __kiln
