/* How a launch becomes a ring entry: its shared memory, its arguments and its placement. The daemon
 * does this for a launch from the socket; the library and the executor do it for a direct one. */
#pragma once

#include "proto/range.h"
#include "proto/ring.h"

/* A block's shared memory: the static part, the dynamic part, then each SHARED argument. */
struct kiln_shared_layout {
    uint64_t bytes;   /* With padding, and with what Kiln reserves. */
    uint64_t counted; /* Without, which is what the limit is for. Both stop at UINT64_MAX. */
};

struct kiln_shared_layout kiln_shared_begin(uint64_t static_bytes, uint64_t reserved_bytes,
                                            uint64_t dynamic_bytes);
/* Adds an argument, and returns where it starts. */
uint64_t kiln_shared_add(struct kiln_shared_layout *layout, uint64_t bytes);

/* The arguments and, for a checked variant, the size of each SHARED one after them. */
uint32_t kiln_payload_bytes(const Kiln__Manifest *manifest);

/* Gives the address that a pointer argument stands for. */
struct kiln_pointer_resolver {
    int (*resolve)(void *data, size_t index, uint64_t *ret, struct kiln_failure *failure);
    void *data;
};

/* Holds the arguments against the manifest, and writes the payload. */
int kiln_launch_pack(const Kiln__Manifest *manifest, const Kiln__Launch *launch,
                     struct kiln_pointer_resolver pointers, uint8_t *payload,
                     uint32_t *ret_shared_bytes, struct kiln_failure *failure);

int kiln_launch_range(const Kiln__Manifest *manifest, const Kiln__Launch *launch,
                      const struct kiln_pool_facts *pool, struct kiln_range *ret,
                      struct kiln_failure *failure);

/* Holds a range that is not empty against the variant, and decides its placement. It fills in all
 * of the entry but `variant`, `globals` and `shared_bytes`, which must be set. */
int kiln_launch_place(const Kiln__Manifest *manifest, const Kiln__Launch *launch,
                      const struct kiln_range *range, const struct kiln_pool_facts *pool,
                      struct kiln_launch_entry *entry, struct kiln_failure *failure);

/* Whether a client may post launches of this variant, if they turn out to be placed freely. */
bool kiln_launch_may_be_direct(const Kiln__Manifest *manifest);

/* Works out once more an entry that a client has posted, and refuses one that is wrong. */
int kiln_launch_check_posted(const Kiln__Manifest *manifest, const struct kiln_pool_facts *pool,
                             struct kiln_entry *entry, struct kiln_failure *failure);

/* Whether the variant's code keeps offsets in 32 bits. */
static inline bool kiln_key_is_narrow(const Kiln__VariantKey *key)
{
    return key->engine == KILN__ENGINE__ENGINE_SIMD && !key->wide_range;
}
