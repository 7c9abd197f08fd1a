/* A group's copies. Its first thread makes them at once, so waiting is only a barrier. */
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups
{

template <class Group, class Element, class Bytes>
__KILN_DEVICE void memcpy_async(const Group &group, Element *to, const Element *from,
                                const Bytes &bytes)
{
    if (group.thread_rank() == 0)
        __builtin_memcpy((void *)to, from, (size_t)bytes);
}

template <class Group, class Element, class ToCount, class FromCount>
__KILN_DEVICE void memcpy_async(const Group &group, Element *to, const ToCount &to_count,
                                const Element *from, const FromCount &from_count)
{
    cooperative_groups::memcpy_async(
        group, to, from,
        __builtin_elementwise_min((size_t)to_count, (size_t)from_count) * sizeof(Element));
}

template <class Group> __KILN_DEVICE void wait(const Group &group)
{
    group.sync();
}

template <unsigned Stages, class Group> __KILN_DEVICE void wait_prior(const Group &group)
{
    group.sync();
}

} // namespace cooperative_groups
