/* Barriers in shared memory at which arriving and waiting are apart, and the bulk copies that they
 * count the bytes of. A unit that waits is one that polls. */
#include "ptx.h"

/* The word has, from its lowest bit: the arrivals that the phase still waits for; the bytes that it
 * waits for, which may be negative and so count from a middle; the arrivals of a whole phase; and
 * the phase's parity. A token is the word before an arrival. */
constexpr int field_bits = 21;
constexpr u64 one_byte = 1ull << field_bits, one_expected = one_byte << field_bits;
constexpr u64 complete = one_byte << (field_bits - 1), parity = one_expected << field_bits;

static __device__ u64 change(u64 *barrier, u64 by)
{
    u64 before = __atomic_fetch_add(barrier, by, __ATOMIC_ACQ_REL), after = before + by;
    if (after % one_expected == complete)
        __atomic_fetch_add(barrier, parity + after % parity / one_expected, __ATOMIC_ACQ_REL);
    return before;
}

static __device__ bool has_passed(u64 *barrier, bool odd)
{
    return (__atomic_load_n(barrier, __ATOMIC_ACQUIRE) >= parity) != odd;
}

PTX("mbarrier.init.b64", void, (u64 * barrier, u32 count),
    (void)(*barrier = count * one_expected + complete + count))
PTX("mbarrier.inval.b64", void, (u64 *), (void)0)
PTX("mbarrier.pending_count.b64", u32, (u64 token), token % one_byte)
PTX("mbarrier.expect_tx.b64", void, (u64 * barrier, u32 bytes),
    (void)change(barrier, bytes *one_byte))
PTX("mbarrier.complete_tx.b64", void, (u64 * barrier, u32 bytes),
    (void)change(barrier, -(bytes *one_byte)))

#define ARRIVALS(name, each)                                                                       \
    PTX("mbarrier." name ".b64/2", u64, (u64 * barrier), change(barrier, -(each)))                 \
    PTX("mbarrier." name ".b64/3", u64, (u64 * barrier, u32 count),                                \
        change(barrier, -(each) * count))                                                          \
    PTX("mbarrier." name ".noComplete.b64", u64, (u64 * barrier, u32 count),                       \
        change(barrier, -(each) * count))                                                          \
    PTX("mbarrier." name ".expect_tx.b64", u64, (u64 * barrier, u32 bytes),                        \
        change(barrier, bytes *one_byte - (each)))
ARRIVALS("arrive", 1ull)
ARRIVALS("arrive_drop", one_expected + 1)

#define WAITS(name, type, odd)                                                                     \
    PTX("mbarrier.test_wait" name "/3", pred, (u64 * barrier, type a), has_passed(barrier, odd))   \
    PTX("mbarrier.try_wait" name "/3", pred, (u64 * barrier, type a), has_passed(barrier, odd))    \
    PTX("mbarrier.try_wait" name "/4", pred, (u64 * barrier, type a, u32), has_passed(barrier, odd))
WAITS(".b64", u64, a >= parity)
WAITS(".parity.b64", u32, a % 2)

/* Copies are complete at once. The first form expects one more arrival, and makes it. */
PTX("cp.async.mbarrier.arrive.b64", void, (u64 *), (void)0)
PTX("cp.async.mbarrier.arrive.noinc.b64", void, (u64 * barrier), (void)change(barrier, -1ull))

static __device__ u64 *in_shared(const void *address)
{
    return (u64 *)__cvta_shared_to_generic((size_t)address);
}

#define COUNTED_COPY(space, source)                                                                \
    PTX("cp.async.bulk.shared." space ".mbarrier::complete_tx::bytes", void,                       \
        (void *to, const void *from, u32 bytes, void *barrier),                                    \
        memcpy(in_shared(to), source, bytes),                                                      \
        (void)change(in_shared(barrier), -(bytes * one_byte)))
COUNTED_COPY("global", from)
COUNTED_COPY("shared", in_shared(from))
PTX("cp.async.bulk.global.shared.bulk_group", void, (void *to, const void *from, u32 bytes),
    (void)memcpy(to, in_shared(from), bytes))
PTX("cp.async.bulk.commit_group", void, (), (void)0)
PTX("cp.async.bulk.wait_group", void, (u32), (void)0)
PTX("cp.async.bulk.wait_group.read", void, (u32), (void)0)
