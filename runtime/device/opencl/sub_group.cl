/* A sub-group is a warp. */
#include "collective.clh"

enum { LANES = 32 };
#define ALL_LANES (~0U)

BUILTIN uint get_sub_group_id(void)
{
    return __kiln_unit_rank() / LANES;
}

BUILTIN uint get_sub_group_local_id(void)
{
    return __kiln_unit_rank() % LANES;
}

BUILTIN uint get_sub_group_size(void)
{
    return MIN(BLOCK_UNITS(__kiln_block_size) - get_sub_group_id() * LANES, LANES);
}

BUILTIN uint get_max_sub_group_size(void)
{
    return MIN(BLOCK_UNITS(__kiln_full_block_size), LANES);
}

BUILTIN uint get_num_sub_groups(void)
{
    return (BLOCK_UNITS(__kiln_block_size) + LANES - 1) / LANES;
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return (BLOCK_UNITS(__kiln_full_block_size) + LANES - 1) / LANES;
}

BUILTIN int sub_group_any(int predicate)
{
    return __kiln_warp_ballot(ALL_LANES, predicate != 0) != 0;
}

BUILTIN int sub_group_all(int predicate)
{
    return !sub_group_any(!predicate);
}

#define SHUFFLES(N, T, S, U)                                                                       \
    BUILTIN T sub_group_shuffle(T x, uint lane)                                                    \
    {                                                                                              \
        ulong bits = AS(U, x), moved = __kiln_warp_shuffle(ALL_LANES, bits, lane);                 \
        if (sizeof(T) > sizeof(uint))                                                              \
            moved |= (ulong)__kiln_warp_shuffle(ALL_LANES, bits >> 32, lane) << 32;                \
        return AS(T, (U)moved);                                                                    \
    }                                                                                              \
    BUILTIN T sub_group_shuffle_xor(T x, uint mask)                                                \
    {                                                                                              \
        return sub_group_shuffle(x, get_sub_group_local_id() ^ mask);                              \
    }                                                                                              \
    BUILTIN T sub_group_shuffle_up(T x, uint delta)                                                \
    {                                                                                              \
        return sub_group_shuffle(x, get_sub_group_local_id() - delta);                             \
    }                                                                                              \
    BUILTIN T sub_group_shuffle_down(T x, uint delta)                                              \
    {                                                                                              \
        return sub_group_shuffle(x, get_sub_group_local_id() + delta);                             \
    }                                                                                              \
    BUILTIN T sub_group_broadcast(T x, uint lane)                                                  \
    {                                                                                              \
        return sub_group_shuffle(x, lane);                                                         \
    }
EACH_TYPE(SCALAR, SHUFFLES)

/* A whole warp takes five steps. One with lanes missing visits those that are there in turn. */
#define FOLD(T, operation, COMBINE, identity)                                                      \
    HELPER T fold_in_turn_##operation(T x, uint present, uint end)                                 \
    {                                                                                              \
        T total = identity;                                                                        \
        for (; present; present &= present - 1) {                                                  \
            uint lane = __builtin_ctz(present);                                                    \
            T next = COMBINE(total, sub_group_shuffle(x, lane));                                   \
            total = lane < end ? next : total;                                                     \
        }                                                                                          \
        return total;                                                                              \
    }                                                                                              \
    HELPER T scan_whole_##operation(T x)                                                           \
    {                                                                                              \
        _Pragma("unroll") for (uint step = 1; step < LANES; step *= 2) {                           \
            T next = COMBINE(sub_group_shuffle_up(x, step), x);                                    \
            x = get_sub_group_local_id() >= step ? next : x;                                       \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    BUILTIN T sub_group_reduce_##operation(T x)                                                    \
    {                                                                                              \
        uint present = __kiln_warp_ballot(ALL_LANES, 1);                                           \
        if (present != ALL_LANES)                                                                  \
            return fold_in_turn_##operation(x, present, LANES);                                    \
        _Pragma("unroll") for (uint step = LANES / 2; step > 0; step /= 2)                         \
            x = COMBINE(x, sub_group_shuffle_xor(x, step));                                        \
        return x;                                                                                  \
    }                                                                                              \
    BUILTIN T sub_group_scan_inclusive_##operation(T x)                                            \
    {                                                                                              \
        uint present = __kiln_warp_ballot(ALL_LANES, 1);                                           \
        if (present != ALL_LANES)                                                                  \
            return fold_in_turn_##operation(x, present, get_sub_group_local_id() + 1);             \
        return scan_whole_##operation(x);                                                          \
    }                                                                                              \
    BUILTIN T sub_group_scan_exclusive_##operation(T x)                                            \
    {                                                                                              \
        uint present = __kiln_warp_ballot(ALL_LANES, 1);                                           \
        if (present != ALL_LANES)                                                                  \
            return fold_in_turn_##operation(x, present, get_sub_group_local_id());                 \
        T before = sub_group_shuffle_up(scan_whole_##operation(x), 1);                             \
        return get_sub_group_local_id() == 0 ? identity : before;                                  \
    }
EACH_FOLD(FOLD)
